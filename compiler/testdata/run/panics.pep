# Each way in which the language ends a program.

main() {
    var n = 2147483647;
    print("before"); # out: before
    print(n + 1);    # panic: integer overflow in 'int' addition
}
---
main() { print(Array<int>().count - 1); } # panic: integer overflow in 'ulong' subtraction
---
main() {
    var n: long = -9223372036854775808;
    n--; # panic: integer overflow in 'long' decrement
}
---
main() {
    var n = -2147483647 - 1;
    var divisor = -1;
    print(n % divisor); # panic: integer overflow in 'int' remainder
}
---
main() {
    var n = 0;
    n /= n; # panic: division by zero
}
---
main() {
    var n: long = 64;
    print(n << n); # panic: shift count out of range for 'long': must be from 0 to 63
}
---
struct Loud { destruct { print("no destructor runs"); } }

main() {
    var loud = Loud();
    panic("gave " + "up"); # panic: gave up
}
---
next(): int {
    print("evaluated");
    return 4;
}

main() {
    var n = 1;
    assert(n == 1, $"passes {next()}");     # out: evaluated
    assert(++n == 3, $"{n} and {next()}");  # out: evaluated # assertion: 2 and 4
}
---
main() {
    var name: String;
    assert(true, $"hello {name}"); # panic: member access through a null reference
}
---
main() {
    var message: String;
    assert(false, message); # assertion: Assertion failed with no additional information
}
---
main() {
    var check = assert;
    check(false, "through a value"); # assertion: through a value
}
---
trait Thing {}
struct Owner { destruct {} }
extend Owner with Thing;

main() {
    var thing: Thing = Owner();
    copy(thing); # panic: cannot copy the 'Owner' behind a trait value, which is not trivially copyable
}
---
main() {
    expect_true(true);
    expect_equal(1 + 1, 3); # assertion: expect_equal failed\n  actual:   2\n  expected: 3
}
---
main() {
    var f: () => int;
    f(); # panic: called a null function value
}
---
enum Tree { Leaf, Fork(left: Tree) }

main() {
    var tree: Tree;
    match (tree) { Leaf => {} else => {} } # panic: match on a null 'Tree'
}
---
trait Named { name(): String; }

main() {
    var named: Named;
    named.name(); # panic: called a method on a null 'Named'
}
---
struct Box { var n: int; }

main() {
    var box: Box;
    print(box.n); # panic: member access through a null reference
}
---
main() {
    var list = [1];
    print(list[1]); # panic: Array index read out of bounds
}
---
main() {
    var list = [1, 2];
    for (var n in list) { list.append(n); } # panic: Array modified during iteration
}
---
main() { print(Optional<int>.Empty.value()); } # panic: Optional.value on an Empty optional
---
main() {
    set_panic_hook((message: String, location: String) => { print("hook: " + message); });
    panic("down"); # out: hook: down # panic: down
}
---
main(args: String[]): int {
    return args.count + 2; # exit: 3
}
---
import process;

struct Loud { destruct { print("no destructor runs"); } }

main() {
    var loud = Loud();
    process.exit(7); # exit: 7
}
