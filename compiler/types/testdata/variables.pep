# Variables, statements, tuples and collection literals.

const CAP = 4;
const LOOP = LOOP + 1; # error: the type of 'LOOP' depends on itself
type Cycle = Cycle[]; # error: type 'Cycle' is defined in terms of itself
struct Twice {}
struct Twice {} # error: redefinition of 'Twice'

struct long {} # error: redefinition of the built-in type 'long'
type List<T> = T[];
extend List<T> {} # error: the generic alias 'List' cannot be extended

nothing() {}

names(count: int) {
    var count = 1; # error: redefinition of 'count'
    const cap = 4;
    cap = 9; # error: cannot assign to const variable 'cap' # note: 'cap' declared const here
    CAP++; # error: cannot assign to const variable 'CAP'
    { var cap = 1; cap = 2; var inner = 0; }
    print(inner); # error: use of undeclared identifier 'inner'
    print(coutn); # error: use of undeclared identifier 'coutn' # note: did you mean 'count'?
    nothng(); # error: call to undeclared function 'nothng' # note: did you mean 'nothing'?
    var s: Strng; # error: unknown type name 'Strng' # note: did you mean 'String'?
    s.anything(s + 1)[0] = 2;
    var v = nothing(); # error: cannot use the result of a 'void' call as a value
    print([nothing()]); # error: cannot use the result of a 'void' call as a value
    var none = __null; # error: cannot infer a type for '__null'
    var t = int; # error: 'int' is a type, not a value
    1 = 2; # error: cannot assign to this expression
    this.x = 1; # error: 'this' can be used only in an instance method
    async.Thread.sleep(1); # error: use of undeclared identifier 'async' # note: import async
}

control() {
    break; # error: 'break' is not inside a loop
    outer: while (true) {
        continue inner; # error: no enclosing loop is labelled 'inner'
        var f = () => { break outer; }; # error: no enclosing loop is labelled 'outer'
    }
    for (var x in 3) {} # error: type 'int' is not iterable
    const fixed = 0..3;
    for (var x in fixed) {} # error: 'next' changes its receiver, so it cannot be called on const variable 'fixed'
    with (3) {} # error: 'with' needs a value that has an 'enter()' method
    with (var n = Scope()) { n = 2; } # error: cannot assign to const variable 'n'
    with (Scope()) {} else {} # error: 'with' cannot have an 'else'
}

struct Scope { enter(): int { return 1; } }

tuples() {
    var t: (x: int, y: int) = (y: 1, x: 2); # error: tuple label 'y' does not match the expected label 'x'
    t.0 = 1; # error: cannot assign to an element of a tuple
    print(t.2); # error: no element 2 in '(int, int)'
    print(t.z); # error: no member named 'z' in '(int, int)'
    var (a, b, c) = t; # error: cannot destructure a value of type '(int, int)' into 3 parts
    var empty = []; # error: empty array literal has no element type
    var mixed = [1, "two"]; # error: cannot use a value of type 'String' as an element of type 'int'
    print([1].count()); # error: 'count' is a field or property of type 'ulong', not a method
    print([1].cont); # error: no member named 'cont' in 'Array<int>' # note: did you mean 'count'?
    print("a"._text); # error: no member named '_text' in 'String'
}
