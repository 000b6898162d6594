import async;
struct Order {
    var total: int;
    settle(sent: bool) { for (var i in 0..3) { total = i % 7; } total = 100; }
}
const orders = async.Channel<Order>();
main(): int {
    var clerk = async.Thread.spawn(() => {
        var order = orders.receive().value();
        assert(order.total == 100, "saw the order while main was still changing it");
    });
    var order = Order();
    order.settle(orders.send(move(order)));
    clerk.join();
    return 0;
}
