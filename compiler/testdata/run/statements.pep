# Variables, default values, loops, tuples and collection literals.

enum Level { Low = 3, High }

[Value]
struct Setting {
    var level: Level;
    var on: bool;
}

struct Panel {
    var level: Level;
    var setting: Setting;
    var text: String;
}

const TAG = "tag";

split(n: int): (whole: int, rest: int) { return (n / 10, n % 10); }

main() {
    long typed = 1;
    var level: Level;
    var setting: Setting;
    var maybe: int?;
    var panel = Panel();
    print($"{typed} {level.name()} {setting.level.name()} {setting.on} {maybe.is_empty()}"); # out: 1 Low Low false true
    print($"{panel.level.name()} {panel.setting.level.name()} {panel.text === __null}");     # out: Low Low true
    {
        var typed = "inner";
        print(typed); # out: inner
    }
    var tag: String = TAG;
    tag.append("!");
    print(tag + TAG); # out: tag!tag

    var trail = "";
    outer: for (var row in 0..4) {
        var column = 0;
        while (true) {
            var fresh: int;
            fresh += column++;
            if (fresh > row) { continue outer; }
            if (fresh == 1) { continue; }
            if (row == 3) { break outer; }
            trail += $"{row}{fresh} ";
        }
    }
    print(trail.trim()); # out: 00 10 20 22

    for (var n in [1, 2, 3]) {
        if (n == 1) { print("one"); } else if (n == 2 && !(n > 5 || n < 0)) { print("two"); } else { print("many"); }
    } # out: one # out: two # out: many

    var parts = split(42);
    print(parts.whole + parts.1);   # out: 6
    var (x, (_, z)) = (1, ("skipped", 2.5));
    print((x, z));                  # out: (1, 2.5)
    print((1, "a") == (1, "a"));    # out: true

    print([1, 2.5][1]);             # out: 2
    var longs: long[] = [];
    print(longs.is_empty);          # out: true
    print(["a": 1, "a": 2]["a"]);   # out: 2
    var unique: Set<int> = [2, 1, 2];
    print(unique.count);            # out: 2
}
---
# What the sources leave open about ranges, inference and negative literals.
struct Span { var steps = 0..2; }
first<T>(a: T, b: T): T { return a; }

main() {
    var span = Span();
    var passes = 0;
    for (var _ in span.steps) { passes++; }
    for (var _ in span.steps) { passes++; }
    print(passes);                         # out: 4
    var top: byte = 2;
    for (var i in 1..top) { print(i.wrapping_sub(2)); } # out: 255
    print(first(300, top));                # out: 44
    print((-1) as uint);                   # out: 4294967295
}
