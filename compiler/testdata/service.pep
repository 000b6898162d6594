# An order service. The benchmark of `check` repeats it, with a number for each _N.
import async;

enum Order_N {
    Buy(item: int, amount: int),
    Restock(item: int, amount: int),
    Audit,
}

trait Pricing_N {
    price(item: int, amount: int): long;
}

struct Flat_N {
    var each: long;

    construct(this.each = 10) {}
}

extend Flat_N with Pricing_N {
    price(item: int, amount: int): long {
        return each * amount;
    }
}

struct Stock_N {
    var levels = HashMap<int, int>();
    var log = Array<String>();
    var takings: long;

    # Takes goods out, unless there are too few.
    remove(item: int, amount: int): Result<int> {
        var level = levels[item];
        if (level < amount) {
            return Result<int>.err($"only {level} of item {item}");
        }
        levels[item] = level - amount;
        return Result<int>.ok(level - amount);
    }

    total(): long {
        var sum: long = 0;
        for (var (_, level) in levels) {
            sum += level;
        }
        return sum;
    }
}

[Shared]
struct Shop_N {
    const stock = async.Mutex<Stock_N>(Stock_N());
    const orders = async.Channel<Order_N>(4);
    const served = async.Atomic<int>(0);

    buy(item: int, amount: int, pricing: Pricing_N): Result<void> {
        var cost = pricing.price(item, amount);
        with (var s = stock.lock()) {
            if (s.remove(item, amount).is_err()) {
                return Result<void>.err("sold out");
            }
            s.takings += cost;
            s.log.append($"sold {amount} of {item}");
        }
        return Result<void>.ok();
    }

    work() {
        var pricing = Flat_N(each = 12);
        for (var order in orders) {
            match (order) {
                Buy(item, amount) => {
                    if (buy(item, amount, pricing).is_ok()) {
                        served.fetch_add(1);
                    }
                }
                Restock(item, amount) => {
                    with (var s = stock.lock()) {
                        s.levels[item] += amount;
                    }
                }
                Audit => {
                    with (var s = stock.lock()) {
                        assert(s.total() >= 0, "stock is never negative");
                    }
                }
            }
        }
    }
}

serve_N() {
    var shop = Shop_N();
    var workers = Array<async.Thread>();
    for (var _ in 0..2) {
        workers.append(async.Thread.spawn(() => shop.work()));
    }
    for (var item in [1, 2, 3].iterate().filter((n) => n != 2)) {
        shop.orders.send(Order_N.Restock(item, 5));
        shop.orders.send(Order_N.Buy(item, 2));
    }
    shop.orders.send(Order_N.Audit);
    shop.orders.close();
    for (var worker in workers) {
        worker.join();
    }
    print($"served {shop.served.load()}");
}
