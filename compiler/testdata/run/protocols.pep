# Iteration, with, ?, equality and ordering.

struct Countdown {
    var left: int;

    construct(this.left = 0) {}
    destruct { print("~countdown"); }

    next(): bool { return --left >= 0; }
    current(): int { return left; }
}

struct Key { destruct { print("~key"); } }

struct Door {
    var open: bool;

    construct(this.open = true) {}
    destruct { print("~door"); }

    enter(): Key {
        if (open) { return Key(); }
        return __null;
    }
    exit() { print("the compiler never calls exit"); }
}

struct Failure {
    var text: String;

    [Implicit]
    construct(error: Error) { text = "failure: " + error.message; }
}

[Equatable]
struct Cell {
    var row: int;
    [Equatable(exclude = true)]
    var note: String;

    construct(this.row = 0, this.note = "") {}
}

struct Rank {
    var n: int;

    construct(this.n = 0) {}
    compare(other: Rank): int { return n - other.n; }
}

extend Rank with Comparable;

half(n: int): Result<int> { return n % 2 == 0 ? Result<int>.Ok(n / 2) : Result<int>.err($"{n} is odd"); }
check(n: int): Result<void> {
    half(n)?;
    return Result<void>.ok();
}
quarter(n: int): Result<int, Failure> {
    var key = Key();
    check(n)?;
    return Result<int, Failure>.Ok(half(half(n)?)?);
}
sum(a: int?, b: int?): int? { return Optional<int>.Value(a? + b?); }

leave_early(): int {
    with (var key = Door()) { return 1; }
    return 0;
}

iteration() {
    for (var n in Countdown(5)) {
        if (n == 3) { break; }
        print(n);                          # out: 4
    }                                      # out: ~countdown
    var range = 0..4;
    for (var n in range) { if (n == 1) { break; } }
    for (var n in range) { print(n); }     # out: 2 # out: 3
    for (var n in 3..1) { print("never"); }
    for (var n in 2147483646..>2147483647) { print(n); } # out: 2147483646 # out: 2147483647
    for (var (i, word) in ["a", "b"].iterate().enumerate()) { print($"{i}{word}"); } # out: 0a # out: 1b
    for (double n in [1]) { print(n); }    # out: 1.0
}

scopes() {
    with (var key = Door()) { print("inside"); } # out: inside # out: ~key # out: ~door
    with (Door(false)) { print("inside"); } else { print("shut"); } # out: shut # out: ~door
    print(leave_early());                  # out: ~key # out: ~door # out: 1
    var door = Door();
    with (door) {}                         # out: ~key
    print("still open");                   # out: still open
}                                          # out: ~door

propagation() {
    print(quarter(8).value());             # out: ~key # out: 2
    print(quarter(6).error().text);        # out: ~key # out: failure: 3 is odd
    var one = Optional<int>.Value(1);
    print($"{sum(one, one).value()} {sum(one, Optional<int>.Empty).value_or(-1)}"); # out: 2 -1
    var unset: Result<int>;
    print($"{unset.is_ok()} {check(1) is Ok}"); # out: true false
}

equality() {
    var cells = HashSet<Cell>();
    cells.insert(Cell(1, "a"));
    print($"{cells.contains(Cell(1, "b"))} {Cell(1) == Cell(2)} {Rank(1) == Rank(1)} {[1, 2] == [1, 2]}"); # out: true false false true
    var grid = [(1, "a"): true];
    print(grid.contains((1, "a")));        # out: true
    print($"{Rank(1) < Rank(2)} {Rank(7).clamp(Rank(0), Rank(5)).n} {(0.0).compare(-0.0)}"); # out: true 5 0
}

main() {
    iteration();
    scopes();
    propagation();
    equality();
}
