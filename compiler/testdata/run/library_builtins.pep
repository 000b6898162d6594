# The built-in functions, the prelude's traits, Result and Optional.
import process;

struct Version {
    var number: int;
    construct(this.number = 0) {}
    compare(other: Version): int { return number - other.number; }
    to_string(): String { return $"v{number}"; }
}

extend Version with Comparable, ToString;

halve(n: int): Result<int> {
    if (n % 2 == 1) { return Result<int>.err("odd"); }
    return Result<int>.ok(n / 2);
}

quarter(n: int): Result<int> { return halve(halve(n)?); }

main(): int {
    print("{plain}"); # out: {plain}
    print('a'); # out: 97
    print((4, "ab", true, -2.0)); # out: (4, ab, true, -2.0)
    print($"{1e16} {2.5e-7} {0.1 as float} {-9223372036854775808}"); # out: 1e+16 2.5e-07 0.1 -9223372036854775808
    print($"{255:x} {255:X} {-31:x} {5:b} {8:o} {7:+} {-7:05} {1.005:+.1}"); # out: ff FF -1f 101 10 +7 -0007 +1.0
    print($"[{"é":*^4}] [{42:5}] [{"ab":4}] [{"long":>2}]"); # out: [*é**] [   42] [ab  ] [long]
    print($"{compare(1, 2)} {compare("b", "a") > 0} {compare(2.0, 2.0)} {compare(1.0 as float, 0.5 as float)}"); # out: -1 true 0 1
    print($"{hash(7) == hash(7)} {hash(7) == hash(8)} {hash(0.0) == hash(-0.0)} {hash(true) == hash(false)}"); # out: true false true false
    const TAG = "tag";
    print($"{hash(TAG) == hash("ta" + "g")} {hash([1, 2]) == hash([1, 2])} {hash([1, 2]) == hash([2, 1])}"); # out: true true false
    print(hash(1.5 as float) == hash(2.5 as float)); # out: false

    var low = Version(1);
    var high = Version(5);
    print($"{low < high} {low <= high} {low > high} {low >= high}"); # out: true true false false
    print($"{low.min(high)} {low.max(high)} {Version(9).clamp(low, high)} {Version(3).clamp(low, high)}"); # out: v1 v5 v5 v3

    print($"{quarter(8).value()} {quarter(6).error().message} {halve(1).ok_or(9)} {halve(2).ok_or(9)}"); # out: 2 odd 9 1
    print($"{halve(2).is_ok()} {halve(2).is_err()} [{Error().message}]"); # out: true false []
    var done = Result<void>.ok();
    done.value();
    print(done.is_ok()); # out: true

    var some = Optional<int>.Value(3);
    var none = Optional<int>.Empty;
    print($"{some.is_value()} {some.is_empty()} {!none} {some.value()} {none.value_or(4)}"); # out: true false true 3 4
    print($"{none.compare(some)} {some.compare(Optional<int>.Value(2))} {none.compare(none)}"); # out: -1 1 0

    expect_equal(1 + 1, 2);
    expect_not_equal("a", "b");
    expect_true(true);
    expect_false(false);
    print(process.arguments().count); # out: 1
    process.exit(0);
    print("after the exit");
    return 1;
}
---
# The deprecated spellings still work.
import hint;

main() {
    print($"{Optional<int>.some(1).is_some()} {Optional<int>.none().is_none()} {"a".clone()}"); # out: true true a
    print($"{hint.likely(true)} {hint.unlikely(false)} {arguments().count}"); # out: true false 1
    exit(3); # exit: 3
}
