import async;

# No two calls conflict.
[Shared]
struct Idle {
    const level: async.Atomic<int> = async.Atomic<int>(0);

    read(): int { return level.load(); }
}

main() {
    var idle = Idle();
    var twins = Array<async.Thread>();
    for (var i in 0..2) { twins.append(async.Thread.spawn(() => { for (var j in 0..2) { idle.read(); } })); }
    for (var twin in twins) { twin.join(); }
}
