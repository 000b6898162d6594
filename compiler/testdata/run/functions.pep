# Functions, overloading, function values and closures.

struct Meter {
    var total: int;

    construct(this.total = 0) {}

    add(n: int): int { return total += n; }
    reader(): () => int { return () => total; }
    static origin(): int { return 100; }
}

int square(int n) { return n * n; }
inferred(n: int) { return n + 0.5; }
unfinished(n: int): int { if (n > 0) { return n; } }
pad(text: String, width: int = 3, fill: String = "."): String { return text + fill.repeat(width); }
factorial(n: long): long { return n < 2 ? 1 : n * factorial(n - 1); }

kind(n: int): String { return "int"; }
kind(n: long): String { return "long"; }
kind(n: double): String { return "double"; }
kind<T>(n: T[]): String { return "array"; }

change(n: int, meter: Meter) {
    n = 0;
    meter.total = 1;
    meter = Meter(2);
}

twice(f: (int) => int): (int) => int { return (n) => f(f(n)); }
same<T>(value: T): T { return value; }
run(f: () => void) { f(); }

main() {
    print(square(4));             # out: 16
    print(inferred(1));           # out: 1.5
    print(unfinished(0));         # out: 0
    print(pad("a", fill = "-"));  # out: a---
    print(factorial(20));         # out: 2432902008176640000
    var small: short = 1;
    var single: float = 1;
    print($"{kind(small)} {kind(5000000000)} {kind(single)} {kind([1])}"); # out: int long double array

    var n = 5;
    var meter = Meter();
    change(n, meter);
    print($"{n} {meter.total}");  # out: 5 1

    print(twice(square)(3));      # out: 81
    var bound = meter.add;
    var unbound = Meter.add;
    var make: (int) => Meter = Meter;
    var origin = Meter.origin;
    var identity = same<int>;
    print($"{bound(1)} {unbound(make(7), 1)} {origin()} {identity(3)}"); # out: 2 8 100 3

    var read = meter.reader();
    run(() => bound(8));
    print(read());                # out: 10

    var thunks = Array<() => int>();
    for (var i in 0..3) { thunks.append(() => i * 10); }
    print(thunks[0]() + thunks[2]()); # out: 20

    const base = 1;
    var curried = (a: int) => (b: int) => base + a + b;
    print(curried(2)(3));         # out: 6

    var safe: shared () => int = () => base;
    var plain: () => int = safe;
    var unset: () => int;
    if (plain && !unset) { print(plain()); } # out: 1
}
