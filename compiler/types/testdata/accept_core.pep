# Correct uses of numbers, statements, functions and text.
import math;

const LIMIT = 10;
const TAG = "tag";
const LATER = EARLIER + 1;
const EARLIER = 2;
const double: shared (int) => int = (x) => x * 2;
type Id = long;
type Pair<A, B = A> = (A, B);

numbers() {
    var small: byte = 300;
    long wide = small + 1;
    var big: ulong = 18446744073709551615;
    var least = -9223372036854775808;
    var mixed: double = wide * 1.5 + (true as int) ** 2;
    small += 200;
    small++;
    wide <<= small;
    var before = wide--;
    mixed++;
    var flag: bool = wide & 1;
    var id: Id = wide = 3;
    var size = sizeof<(byte, long)>();
    var root: double = math.PI.square_root();
    var parsed = int.parse("12").value_or(double(2));
    var named = 2147483647 + EARLIER;
}

loops(items: int[]): int {
    outer: for (var i in 0..items.count) {
        for int j in 0..>LIMIT {
            if (j == 3) { continue outer; } else if (j > 5 and i != 2) { break outer; }
        }
    }
    for (var b in (0 as byte)..>(255 as byte)) { var same: byte = b; }
    var top: byte = 255;
    var narrow: Range<byte> = 250..>top;
    var wide: Range<long> = 0..4294967296;
    var source: Iterable<int> = items;
    for (var n in source) {}
    var stored = 1..4;
    for (var n in stored) { break; }
    for (var (key, value) in ["a": 1]) { print("{0}={1:>3}", key, value); }
    while (items.count) { items.pop(); }
}

split(): (low: int, high: long) { return (low: 1, high: 2); }
swapped(): (high: int, low: long) { return (1, 2); }

tuples() {
    var (a, (b, _)) = (1, ("x", 2.0));
    var c = 2;
    (a, c) = (c, a);
    var high: long = split().high;
    var low: long = swapped().low;
    var p: Pair<long> = (1, 2);
    print($"{p} {p == (1, 2)} {hash(p)} {p.0}");
}

collections() {
    var empty: String[] = [];
    var nested: long[][] = [[1], []];
    var set: HashSet<long> = [1, 2];
    var map: HashMap<String, int> = [:];
    map["k"] += 1;
    map[TAG]++;
    nested[0][0] *= 2;
    empty.append(TAG);
    empty[0] += "x";
    var sum = nested[0].iterate().map((n) => n * 2).filter((n) => n > 0).fold(0.0, (total, n) => total + n);
    nested.sort((a, b) => a.count.compare(b.count));
    for (var (i, s) in empty.iterate().enumerate().zip(1..3)) { print(i.0 + s); }
}

pad(text: String, width: int = LIMIT, fill: String = " ") { return text + fill.repeat(width); }
pick(n: int): int { return 0; }
pick(n: long): long { return 0; }
pick(n: double): double { return 0; }
pick(text: String): String { return text; }
pick<T>(items: T[]): T { return items[0]; }
apply<T, U>(x: T, f: (T) => U): U { return f(x); }
count_down(n: int) {
    if (n == 0) { return 0; }
    return count_down(n - 1);
}

[Alias("amount", "n")]
spend(n: int) {}

functions() {
    var padded: String = pad("a", fill = "-", width = 2);
    var s: short = 1;
    var results: (int, long, double, String, bool) = (pick(s), pick(1 as uint), pick(1.0 as float), pick("x"), pick([true]));
    var chosen: (long) => long = pick;
    var generic: (bool[]) => bool = pick;
    var text: String = apply(1, (n) => $"{n:04x} {2.5:+.1} {TAG:*^9}");
    var length = apply(3, count_down);
    var curried = (a: int) => (b: int) => a + b + s;
    var dropped: () => void = () => curried(1)(2);
    if (dropped) { dropped(); }
    spend(amount = 1);
    var either = s > 0 ? __null : text;
    print(String.format("{{{1}{0}}}", TAG, "x" == TAG));
}
