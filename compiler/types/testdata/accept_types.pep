# Correct uses of structs, enums, traits, generics and their protocols.

struct Kettle {
    var level = 0;
    var spare = level + 1;
    const label: String;
    var id: int { get; } = 7;
    var volume: int { get; set { field = value < 0 ? 0 : value; } } = 5;
    var stereo: int { get { return volume + volume; } }
    var spot: Point { get { return field; } set; }
    var next: Kettle;

    construct(this.level = 0, this.volume = 1, label: String = "") { this.label = label; }
    destruct { print(label); }
    static cold(): Kettle { return Kettle(); }
    renumber() { id++; }
    fill(n: int) { level += n; }
    print(a: int, b: int) { print(a + b); }
    +(other: Kettle): Kettle { return Kettle(level + other.level); }
    -(): Kettle { return cold(); }
    [](i: int): int { return level + i; }
    [](i: int, value: int): int { return level = value; }
    !!(): bool { return level > 0; }
}

extend int { *(kettle: Kettle): Kettle { return Kettle(this * kettle.level); } }

[Value]
struct Point {
    var x: int;
    var name: String;
    [Implicit] construct(this.x = 0) {}
    shift() { nudge(); }
    nudge() { x++; }
    +=(other: Point) { x += other.x; }
}

structs() {
    var kettle = 2 * (Kettle(label = "a") + -Kettle.cold());
    kettle.volume += kettle.stereo;
    var old = kettle.volume++;
    var stored = kettle.volume = 3;
    kettle[1] -= 2;
    kettle.spot += 3;
    if (!kettle || kettle.next === __null) { kettle.next = kettle; }
    var bound = kettle.fill;
    var unbound: (Kettle, int) => void = Kettle.fill;
    var make: (int) => Point = Point;
    var p: Point = 4;
    p.shift();
    var keyed = [p: "p"];
    assert(p != make(2), "points compare by their fields");
    with (var strong = Weak<Kettle>(kettle)) { strong.renumber(); } else { return; }
}

enum Flame: u8 { Out = 1, Low = 4, High, to_string(): String { return name(); } }

[Equatable]
enum Rope<T> {
    Tip,
    Knot(left: Rope<T>, item: T, right: Rope<T>),

    is_tip(): bool { return this is Tip; }
}

enum Json { Null, String(text: String), static of(text: String): Json { return String(text); } }

const TOP = 9;

enums(rope: Rope<int>, n: byte, text: String): int {
    var flame: Flame;
    print($"{flame} {Flame.from_value(4).value() as int} {hash(flame)} {hash(rope)} {rope == Rope<int>.Tip}");
    match (flame) { Out, Flame.Low => {} High => {} }
    match ((flame, n > 1)) { (Out, _), (_, true) => {} (Low, false) => {} (High, false) => {} }
    match (n) { 0 => {} 1..'a' => {} 'a'..256 => {} }
    match (text) { "a", "b" => {} else => {} }
    while (rope is Knot(left, _, _)) { rope = left; }
    var knot = Rope<int>.Knot;
    var named = Rope<int>.Knot(item = 1, left = rope, right = rope);
    var get: () => int = match (rope) { Knot(_, x, _) => () => x, Tip => () => 0 };
    return match (rope) { Knot(Tip, TOP, _) => 1.5, Knot(_, x, _) if x > 0 => x, else => 0 };
}

trait Sized {
    size(): int;
    twin(): Sized;
    var tag: int { get; set; }
    is_big(): bool { return size() > tag; }
}

trait Made { static unit(): this; }
trait Named { name(): String; }

struct Disk { var tag: int; size(): int { return 3; } twin(): Disk { return this; } }
extend Disk with Sized, Named, Made {
    name(): String { return "disk"; }
    static unit(): Disk { return Disk(); }
}

struct Box<T> { var item: T; construct(item: T) { this.item = item; } }
extend Box<T: Named> with Named { name(): String { return item.name(); } }
extend Box<int> { doubled(): int { return item * 2; } }

fresh<T: Made & Sized>(): T {
    var made = T.unit();
    assert(made.is_big() && made == made, "constraints offer their members");
    var erased: Sized = made;
    return made;
}

first<T, I: Iterator<T>>(items: I): T { return items.next() ? items.current() : __default<T>(); }

struct Version { var n: int; ==(other: Version): bool { return n == other.n; } }
extend Version with Comparable { compare(other: Version): int { return n - other.n; } }
hash<Version>(value: Version): u64 { return value.n; }
to_string<Version>(value: Version): String { return "v"; }

traits() {
    var sized: Sized = fresh<Disk>();
    sized.tag += sized.twin().size();
    if (sized is Disk(disk)) { print(Box<Disk>(disk).name()); }
    print((sized as? Named).value().name());
    print(match (sized) { Named(n) => n.name(), else => "" });
    print(Box<int>(first(1..3)).doubled());
    var v = Version();
    var maker: () => Disk = fresh;
    var list: int[] = Array<int>;
    print($"{v.max(v)} {v <= v} {[v: 1].count} {copy(sized).is_big()}");
    var all = [v];
    all.sort();
}

half(n: int): Result<int> { return n % 2 == 0 ? Result<int>.Ok(n / 2) : Result<int>.err("odd"); }
nothing(): Result<void> { return Result<void>.Ok; }

ignore<T>(value: T) {}

results(maybe: int?): Result<void> {
    ignore<void>();
    nothing()?;
    var sum = half(half(4)?)? + 1;
    while (half(sum)? > 1) { sum--; }
    if (sum > 2) {} else if (half(2)? == 1) {}
    var inner = (): int? => Optional<int>.Value(maybe? + 1);
    match (nothing()) { Ok => {} Err(e) => { print(e.message); } }
    return Result<void>.ok();
}

ordered_pairs(): bool { return (1, "a") < (1, "b"); }
