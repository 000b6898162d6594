# Generics, traits and extensions.

trait Sized {
    size(): int;
    is_big(): bool { return size() > 9; }
}

trait Named { var name: String { get; } }
trait Unit { static unit(): this; }
trait Counter { step(): int; }

struct Disk {
    var name = "disk";
    size(): int { return 3; }
}

struct Tape {}

enum Reel { Spent, Wound(length: int) }

[Value]
struct Clicks {
    var n: int;
    step(): int { return ++n; }
}

extend Disk with Sized, Named;
extend Tape with Sized, Unit {
    size(): int { return 50; }
    static unit(): Tape { return Tape(); }
}
extend Reel with Sized {
    size(): int { return match (this) { Spent => 0, Wound(length) => length }; }
}
extend Clicks with Counter;
extend int with Sized { size(): int { return this; } }

struct Box<T = int> {
    var item: T;
    var uses: int;

    construct(item: T) { this.item = item; }

    map<U>(f: (T) => U): Box<U> { return Box<U>(f(item)); }
}

extend Box<T: Sized> with Sized { size(): int { return item.size() + 1; } }
extend Box<int> { doubled(): int { return item * 2; } }

total<A: Sized, B: Sized>(a: A, b: B): int { return a.size() + b.size(); }
fresh<T: Unit & Sized>(): int { return T.unit().size(); }
duck<T>(value: T): String { return value.name; }
describe<T>(value: T): String { return "anything"; }
describe<Disk>(value: Disk): String { return "a disk"; }
apply<R>(f: () => R): R { return f(); }

main() {
    print(total(Disk(), 4) + fresh<Tape>());            # out: 57
    print($"{duck(Disk())}, {describe(1)}, {describe(Disk())}"); # out: disk, anything, a disk
    print(Box<String>("four").map((text) => text.size as int).doubled()); # out: 8
    apply(() => { print("void result"); });             # out: void result
    print(Box<int>(1).map((n) => { print(n); }).uses);  # out: 1 # out: 0

    var all: Sized[] = [Disk(), Tape(), Reel.Wound(10), Reel.Spent, Box<Disk>(Disk())];
    for (var item in all) {
        var kind = match (item) { Named(named) => named.name, Box<Disk>(box) => "boxed " + box.item.name, Tape => "tape", else => "reel" };
        print($"{kind} {item.size()} {item.is_big()}");
    }
    # out: disk 3 false
    # out: tape 50 true
    # out: reel 10 true
    # out: reel 0 false
    # out: boxed disk 4 false
    var unset: Sized;
    print($"{all[0] is Disk} {(all[1] as? Disk).is_empty()} {(unset as? Disk).is_empty()} {all[0] == all[0]}"); # out: true true true true

    var clicks = Clicks();
    var counter: Counter = clicks;
    var alias = counter;
    counter.step();
    print($"{alias.step()} {clicks.n} {(counter as? Clicks).value().n}"); # out: 2 0 2
}
