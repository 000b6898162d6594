# The arms of `?:` and match take the type that their use expects.
import async;

apply<R>(n: int, step: (int) => R): R { return step(n); }
halve(n: int): int { return n / 2; }
halve(n: double): double { return n / 2; }

scaler(by: int?): (int) => int {
    return match (by) {
        Value(factor) => factor > 0 ? (n) => n * factor : halve,
        Empty => (n) => n,
    };
}

main() {
    var up = true;
    var step: (int) => int = up ? (n) => n + 1 : (n) => n - 1;
    print(step(1));                                     # out: 2
    print(apply(4, up ? (n) => $"<{n}>" : (n) => ""));  # out: <4>
    print(scaler(Optional<int>.Value(3))(5));           # out: 15
    print(scaler(Optional<int>.Value(0))(8));           # out: 4
    var wide: long[] = up ? [] : [1];
    print(wide.count);                                  # out: 0
    async.Thread.spawn(up ? () => { print("up"); } : () => {}).join(); # out: up
}
---
# Labels follow the static type, though these tuple types are one and the same.
import async;

type Flipped = (high: int, low: int);
struct Shelf<T> {
    var top: T;
    var rows = Array<T>();
    var below: T { get { return top; } }
}
pass<T>(value: T): T { return value; }

main() {
    var plain = [(low: 1, high: 2)];
    var flipped: Flipped[] = [(3, 4)];
    print($"{plain[0].low} {flipped[0].low} {pass(flipped).last().high}"); # out: 1 4 3
    for (var item in flipped) { print(item.low); }                         # out: 4
    for (var (_, item) in plain.iterate().enumerate()) { print(item.high); } # out: 2
    print(flipped.iterate().filter((item) => item.low > 3).map((item) => item.high).sum()); # out: 3

    var named = HashMap<String, Flipped>();
    named["a"] = (5, 6);
    if (named.try_get("a") is Value(found)) { print(found.low); }          # out: 6
    for (var (_, item) in named) { print(item.high); }                     # out: 5

    var shelf = Shelf<(low: int, high: int)>();
    shelf.top = (7, 8);
    print($"{shelf.top.high} {shelf.below.low}");                          # out: 8 7
    var guarded = async.Mutex<Flipped[]>([(9, 10)]);
    with (var items = guarded.lock()) { print(items[0].low); }             # out: 10
}
