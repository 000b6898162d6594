# Correct uses of structs, enums, traits, generics and their protocols.

struct Tank {
    var level = 0;
    var spare = level + 1;
    const label: String;
    var id: int { get; } = 7;
    var rate: int { get; set { field = value.max(0); } } = 5;
    var twice: int { get { return rate * 2; } }
    var spot: Point { get { return field; } set; }
    var next: Tank;

    construct(this.level = 0, this.rate = 1, label: String = "") { this.label = label; }
    destruct { print(label); }
    static dry(): Tank { return Tank(); }
    renumber() { id++; }
    fill(n: int) { level += n; }
    print(a: int, b: int) { print(a + b); }
    +(other: Tank): Tank { return Tank(level + other.level); }
    -(): Tank { return dry(); }
    [](i: int): int { return level + i; }
    [](i: int, value: int): int { return level = value; }
    !!(): bool { return level > 0; }
}

extend int { *(tank: Tank): Tank { return Tank(this * tank.level); } }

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
    var tank = 2 * (Tank(label = "a") + -Tank.dry());
    tank.rate += tank.twice;
    var old = tank.rate++;
    var stored = tank.rate = 3;
    tank[1] -= 2;
    tank.spot += 3;
    if (!tank || tank.next === __null) { tank.next = tank; }
    var bound = tank.fill;
    var unbound: (Tank, int) => void = Tank.fill;
    var make: (int) => Point = Point;
    var p: Point = 4;
    p.shift();
    var keyed = [p: "p"];
    assert(p != make(2), "points compare by their fields");
    with (var strong = Weak<Tank>(tank)) { strong.renumber(); } else { return; }
}

enum Gear: u8 { Park = 1, Low = 4, High, to_string(): String { return name(); } }

[Equatable]
enum Tree<T> {
    Leaf,
    Fork(left: Tree<T>, item: T, right: Tree<T>),

    is_leaf(): bool { return this is Leaf; }
}

enum Json { Null, String(text: String), static of(text: String): Json { return String(text); } }

const TOP = 9;

enums(tree: Tree<int>, n: byte, text: String): int {
    var gear: Gear;
    print($"{gear} {Gear.from_value(4).value() as int} {hash(gear)} {hash(tree)} {tree == Tree<int>.Leaf}");
    match (gear) { Park, Gear.Low => {} High => {} }
    match ((gear, n > 1)) { (Park, _), (_, true) => {} (Low, false) => {} (High, false) => {} }
    match (n) { 0 => {} 1..'a' => {} 'a'..256 => {} }
    match (text) { "a", "b" => {} else => {} }
    while (tree is Fork(left, _, _)) { tree = left; }
    var fork = Tree<int>.Fork;
    var named = Tree<int>.Fork(item = 1, left = tree, right = tree);
    var get: () => int = match (tree) { Fork(_, x, _) => () => x, Leaf => () => 0 };
    return match (tree) { Fork(Leaf, TOP, _) => 1.5, Fork(_, x, _) if x > 0 => x, else => 0 };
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
