# The order of evaluation.

struct Counter {
    var n: int;
    var inner: Counter;

    bump(): int {
        n += 10;
        return 1;
    }
}

[Value]
struct Tally {
    var n: int;

    add(more: int): int {
        n += more;
        return n;
    }
    plus(more: int): int { return n + more; }
}

say(n: int): int {
    print(n);
    return n;
}

pair(a: int, b: int = say(9)): String { return $"{a} {b}"; }

traced(counter: Counter): Counter {
    print("target");
    return counter;
}

const first = say(1);         # out: 1
const second = say(first + 1); # out: 2

main() {
    say(3) + say(4);                      # out: 3 # out: 4
    say(0) && say(5);                     # out: 0
    say(6) || say(7);                     # out: 6
    print(pair(b = say(1), a = say(2)));  # out: 1 # out: 2 # out: 2 1
    print(pair(say(8)));                  # out: 8 # out: 9 # out: 8 9

    var i = 1;
    print(pair(i, i++));                  # out: 1 1
    print(i + (i = 10) + i);              # out: 22
    print(i++ + ++i);                     # out: 22

    var counter = Counter();
    traced(counter).n = say(5);           # out: 5 # out: target
    counter.n += counter.bump();
    print(counter.n);                     # out: 16
    print(counter.n + counter.bump());    # out: 17
    traced(counter).n++;                  # out: target

    var tally = Tally();
    print(tally.n + tally.add(2) + tally.n); # out: 4
    print(tally.add(tally.add(1)));       # out: 6
    print(tally.plus(tally.add(1)));      # out: 14

    var a = 1;
    var b = 2;
    (a, b) = (b, a);
    print(pair(a, b));                    # out: 2 1
    a = b = 7;
    print(a + b);                         # out: 14
    match (say(2)) { 1 => {} 2 => {} else => {} } # out: 2
}
