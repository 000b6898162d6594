# Enums, patterns and `?`.

enum Gear: u8 { Park, Low, High }
enum Small: u8 { Last = 255, Over } # error: the value of 'Over' does not fit in 'byte'
enum Same { A = 1, B = 1 } # error: 'B' has the same value as 'A'
enum Odd { A, name(): String { return ""; } } # error: 'name' is a built-in method
enum Equal { A, ==(other: Equal): bool { return true; } } # error: a plain enum cannot declare this operator
enum Tree { Leaf, Fork(left: Tree, item: int) }
extend Gear { low(): bool { return true; } } # error: must name a trait
const TOP = 255;

matches(gear: Gear, tree: Tree, n: byte, text: String) {
    var made = Tree(); # error: 'Tree' is an enum
    match (gear) { Park => {} } # error: match on 'Gear' is not exhaustive: it does not cover 'Low', 'High'
    match (gear) { Park, Low, High => {} else => {} } # warning: this 'else' is never reached
    match (gear) { Park, Low, High => {} Low => {} } # error: this pattern is already covered
    match (gear) { Prak => {} } # error: no case named 'Prak' in 'Gear'
    match (tree) { Leaf => {} Fork(Leaf, _) => {} } # error: it does not cover every 'Fork'
    match (tree) { Leaf => {} Fork(_, x) if x > 0 => {} } # error: it does not cover 'Fork'
    match (tree) { Fork(x) => { print(x); } else => {} } # error: case 'Fork' has 2 values, but the pattern lists 1
    match (tree) { Fork(_, x), Leaf => {} } # error: every alternative of an arm must bind the same names
    match (tree) { Fork(_, x) => { x = 1; } else => {} } # error: cannot assign to const variable 'x'
    match (n) { 0..100 => {} 101..>255 => {} } # error: add an 'else' arm
    match (n) { 0..>TOP => {} } # error: add an 'else' arm
    match (n) { 0..10 => {} 5..20 => {} 3..15 => {} else => {} } # error: already covered
    match (n) { 256 => {} else => {} } # error: 256 is out of range for 'byte'
    match (n) { 5..5 => {} else => {} } # error: this range is empty
    match (n) { "x" => {} else => {} } # error: a pattern of type 'String' cannot match a value of type 'byte'
    match (text) { "a" => {} "a" => {} else => {} } # error: already covered
    match (1.5) { 1 => {} else => {} } # error: a floating-point value cannot be matched
    match ((true, true)) { (true, _) => {} (_, true) => {} } # error: is not exhaustive
    if (tree is Fork(_, x) && true) {} # error: 'is' can bind 'x' only as the whole condition
    if (tree is Fork(_, y)) {} else { print(y); } # error: use of undeclared identifier 'y'
}

one(): Result<int> { return Result<int>.ok(1); }
two(): int { return 2; }
const EARLY = one()?; # error: '?' cannot be used outside a function body

tries(maybe: int?, coded: Result<int, Gear>): Result<int> {
    var a = two() + one()?; # error: '?' cannot follow a call in the same statement
    var b = true && one()? > 0; # error: '?' cannot be used on the right of '&&' or '||'
    var c = true ? (one()?) : 0; # error: '?' cannot be used in a branch of '?:'
    var d = maybe?; # error: '?' on 'Optional<int>' cannot return from a function that returns 'Result<int, Error>'
    var e = coded?; # error: '?' cannot convert the error type 'Gear' to 'Error'
    var f = two()?; # error: '?' needs a Result or an Optional, not 'int'
    var g = () => { one()?; }; # error: '?' needs the enclosing function to declare
}

struct Marker {}
type_test(n: int): bool { return n is Marker; } # error: pattern 'Marker' cannot match a value of type 'int'
