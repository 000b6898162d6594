# Structs, operators, properties and [Value] structs.

say(n: int): int {
    print(n);
    return n;
}

struct Staged {
    var a = say(1);
    var b: int;

    construct(this.b = 0) {
        say(a + b);
        if (b > 0) { return; }
        b = -1;
    }
}

struct Money {
    var cents: long;

    [Implicit]
    construct(cents: long) { this.cents = cents; }

    +(other: Money): Money { return cents + other.cents; }
    -(): Money { return -cents; }
    +=(other: Money): Money {
        cents += other.cents;
        return this;
    }
    ==(other: Money): bool { return cents == other.cents; }
    !!(): bool { return cents != 0; }
    [](digit: int): int { return cents / 10 ** digit % 10; }
    [](digit: int, value: int): int {
        cents += (value - this[digit]) * 10 ** digit;
        return value;
    }
}

extend int {
    *(money: Money): Money { return this * money.cents; }
}

struct Dial {
    var id: int { get; }
    var volume: int { get; set { field = value < 0 ? 0 : value; } } = -5;
    var stereo: int { get { return volume + volume; } }

    construct() { id = 9; }
}

[Value]
struct Span {
    var low: int;
    var high: int;

    construct(this.low = 0, this.high = 0) {}

    grow() { high++; }
    grow_twice() {
        grow();
        grow();
    }
    width(): () => int { return () => high - low; }
}

[Value]
struct Frame { var span: Span; }

struct Window { var frame: Frame; }

widen(span: Span) { span.grow(); }

main() {
    print(Staged(5).b);            # out: 1 # out: 6 # out: 5

    var money: Money = 120;
    money += 3;
    money[1] += 2;
    print((-(2 * money + 1)).cents); # out: -287
    print($"{money != 143} {money === Money(143)} {!Money(0)}"); # out: false false true

    var dial = Dial();
    print(dial.stereo);             # out: -10
    dial.volume++;
    dial.volume += 4;
    print(dial.id + dial.stereo);   # out: 17

    var span = Span(1, 2);
    var kept = span;
    var width = span.width();
    span.grow_twice();
    widen(span);
    print($"{span.high} {kept.high} {width()} {kept == Span(1, 2)}"); # out: 4 2 1 true

    const window = Window();
    window.frame.span.grow();
    window.frame.span.low = 7;
    print((window.frame.span.low, window.frame.span.high)); # out: (7, 1)
}
---
import math;

[ThreadLocal] var level: int = 0;

struct Volume {
    static var percent: int { get { return level; } set { level = value.min(100); } }
    shown(): String { return $"{percent}%"; }
}
extend Volume { static var unit: String { get { return "d\xC3\xA9cibel"; } } }

[Value] enum Mark { Dot(x: int), Dash(from: short, to: long) }

main() {
    Volume.percent = 70;
    Volume.percent += 50;
    Volume.percent--;
    print(Volume().shown());             # out: 99%
    print(Volume.unit);                  # out: décibel
    print(sizeof<Mark>());               # out: 24
    print(math.parse_int("-ff", 16).value()); # out: -255
}
