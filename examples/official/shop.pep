# A shop on the official http, json and log modules, so it needs an installed Pepper library.
# An order locks the stock and then the ledger, and a refund does it the other way round.
#
#   pepcheck explore examples/official/shop.pep
#   pepcheck run examples/official/shop.pep -- 8080
#   curl -d '{"customer": "ann", "item": "pear", "quantity": 2}' http://127.0.0.1:8080/orders
import async;
import http;
import io;
import json;
import log;

struct Order {
    [Required] var customer: String;
    [Required] var item: String;
    var quantity: int = 1;
}

struct Receipt {
    [Name("in-stock")] var in_stock: int;
    var owed: int;
}

struct Counts {
    var of: HashMap<String, int> = HashMap<String, int>();

    add(key: String, change: int): int { return of[key.copy()] = of.get(key) + change; }
}

const PRICE = 3;
const stock = async.Mutex<Counts>(Counts());
const ledger = async.Mutex<Counts>(Counts());

place(order: Order): http.Response {
    var receipt = Receipt();
    with (var shelves = stock.lock()) {
        if (shelves.of.get(order.item) < order.quantity) { return refuse(409, "out of stock"); }
        with (var accounts = ledger.lock()) {
            receipt.in_stock = shelves.add(order.item, -order.quantity);
            receipt.owed = accounts.add(order.customer, order.quantity * PRICE);
        }
    }
    return confirm("order placed", order, receipt);
}

refund(order: Order): http.Response {
    var receipt = Receipt();
    with (var accounts = ledger.lock()) {
        if (accounts.of.get(order.customer) < order.quantity * PRICE) { return refuse(409, "nothing to refund"); }
        with (var shelves = stock.lock()) {
            receipt.in_stock = shelves.add(order.item, order.quantity);
            receipt.owed = accounts.add(order.customer, -order.quantity * PRICE);
        }
    }
    return confirm("order refunded", order, receipt);
}

confirm(what: String, order: Order, receipt: Receipt): http.Response {
    log.info(what, [log.field("order", order)], target = "shop");
    var response = http.Response(200).set_text(json.encode(receipt));
    response.headers["Content-Type"] = "application/json";
    return response;
}

refuse(status: int, why: String): http.Response { return http.Response(status).set_text(why); }

route(request: http.Request): http.Response {
    var order = json.decode<Order>(request.text());
    if (order.is_err()) { return refuse(400, order.error().to_string()); }
    return match ($"{request.method} {request.path()}") {
        "POST /orders" => place(order.value()),
        "POST /refunds" => refund(order.value()),
        else => refuse(404, "no such route"),
    };
}

post(url: String, customer: String) {
    var order = Order();
    (order.customer, order.item) = (customer, "pear");
    var response = http.Client().post(url, "application/json", json.encode(order)).value();
    assert(json.decode<Receipt>(response.text()).value().in_stock >= 0, "nothing is oversold");
}

# Given a port it serves for ever. Without one it is its own two customers.
main(args: String[]) {
    with (var shelves = stock.lock()) { shelves.add("pear", 10); }
    var port = args.count > 1 ? u16.parse(args[1]).value() : 0;
    async.run(() => {
        var server = http.Server.bind(io.SocketAddress(io.IpAddress.loopback_v4(), port)).value();
        var base = $"http://{server.local_address().value()}";
        log.info("listening", [log.field("url", base)]);
        var serving = async.spawn<void>(() => { server.serve(route); });
        if (port != 0) { serving.join(); }

        post(base + "/orders", "ann");
        var (orders, refunds) = (base + "/orders", base + "/refunds");
        var bob = async.Task<void>.spawn_local(() => { post(orders, "bob"); });
        post(refunds, "ann");
        bob.join();
    });
}
