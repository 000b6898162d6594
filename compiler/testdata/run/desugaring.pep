# Corners of the constructs that the type checker expands into simpler ones.

[Value]
struct Point {
    var x: int;
    construct(this.x = 0) {}
    +=(other: Point) { x += other.x; }
}

struct Grid {
    var cells = [Point(1), Point(2)];
    var hits: int { get; set { field = value.min(5); } }
    var inner: Point { get { return field; } set; }
}

noisy<T>(value: T): T {
    print("once");
    return value;
}

main(): int {
    var grid = Grid();
    noisy(grid).cells[noisy(1)] += Point(5); # out: once # out: once
    grid.inner += Point(3);
    print($"{grid.cells[1].x} {grid.inner.x}"); # out: 7 3
    print(noisy(grid).hits++); # out: once # out: 0
    grid.hits += 9;
    print(grid.hits); # out: 5

    var small: byte = 255;
    small++;
    var passes = 0;
    for (var i in 2147483646..>2147483647) { i = 0; passes++; continue; }
    for (var b in (254 as byte)..>(255 as byte)) { passes += b; }
    for (var i in 3..>2) { passes = 0; }
    print($"{small} {passes}"); # out: 0 511

    var stored = 0..5;
    for (var i in stored) { if (i == 2) { break; } }
    for (var i in stored) { print(i); } # out: 3 # out: 4

    var (a, b) = (1, 2);
    (a, b) = (b, a + b);
    print((a, b)); # out: (2, 3)

    var text = "x";
    text.append("y");
    var twin = $"{text}";
    text.append("1");
    twin.append("2");
    print("{1}{0:>4}", text, twin); # out: xy2 xy1
    return 0;
}
---
enum List { End, Link(head: int, tail: List) }

rest(list: List): Result<List> {
    return match (list) { Link(-1, _) => Result<List>.err("negative"), else => Result<List>.ok(list) };
}

total(list: List): Result<int> {
    var sum = 0;
    while (rest(list)? is Link(head, tail)) {
        list = tail;
        if (head == 0) { continue; }
        sum += head;
    }
    return Result<int>.ok(sum);
}

[Equatable]
struct Key {
    var name: String;
    var next: Key;
    [Equatable(exclude = true)] var uses: int;
}

enum Level: u8 { Low = 3, High = 200 }
struct Gauge { var level: Level; }

trait Counter { var count: int { get; set; } bump() { count++; } }
[Value] struct Tally { var count: int; }
extend Tally with Counter;

main(): int {
    print(total(List.Link(1, List.Link(0, List.Link(2, List.End)))).value()); # out: 3
    print(total(List.Link(1, List.Link(-1, List.End))).error().message); # out: negative

    var (one, two) = (Key(), Key());
    two.uses = 9;
    print(one == two && hash(one) == hash(two)); # out: true
    two.next = one;
    print(one == two); # out: false

    print($"{Gauge().level.name()} {Level.from_value(200).value().name()} {Level.from_value(4).is_err()}"); # out: Low High true

    var tally = Tally();
    var boxed: Counter = tally;
    boxed.bump();
    boxed.count += 2;
    print($"{tally.count} {(boxed as? Tally).value().count}"); # out: 0 3

    var pick: (int) => int = match (List.Link(4, List.End)) { Link(n, _) => (m: int) => n * m, End => (m) => 0 };
    print(pick(2)); # out: 8
    return 0;
}
