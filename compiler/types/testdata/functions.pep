# Calls, overloading, function values and closures.

add(a: int, b: int): int { return a + b; }
add(x: i32, y: i32): int { return 0; } # error: redefinition of 'add'
scale(n: int, by: int = 2): int { return; } # error: 'return' needs a value of type 'int'
wrong(): int { return "x"; } # error: cannot return a value of type 'String' from a function that returns 'int'
endless(n: int) { return endless(n); } # error: 'endless' is used before its return type is inferred
circular(n: int = circular()): int { return n; } # error: the default of 'n' depends on itself
wide(n: long) {}
wide(n: ulong) {}
make<T>(): T { return __default<T>(); }

[Deprecated("use scale")]
old() {}

[Rename("amount", "n")]
spend(n: int) {}

[Pure] # error: unknown attribute 'Pure'
calls() {
    scale(); # error: too few arguments to 'scale': expected 1, have 0
    scale(1, 2, 3); # error: too many arguments to 'scale': expected 2, have 3
    scale("x"); # error: cannot pass a value of type 'String' as argument 1 of 'scale', which has type 'int'
    scale(1, n = 2); # error: parameter 'n' is given twice
    scale(1, factor = 2); # error: 'scale' has no parameter named 'factor'
    scale(by = 2); # error: missing argument for parameter 'n'
    scale(by = 2, 1); # error: a positional argument cannot follow a named one
    wide(1); # error: call to 'wide' is ambiguous
    wide("x"); # error: no matching function for call to 'wide' # note: 'wide(n: long)' # note: 'wide(n: ulong)'
    var n: int = make(); # error: cannot infer the type arguments of 'make' from its arguments; write them: make<T>(...)
    n(); # error: a value of type 'int' cannot be called
    circular();
    old(); # warning: 'old' is deprecated: use scale [deprecated]
    spend(amount = 1); # warning: parameter 'amount' has been renamed to 'n'
}

struct Button {
    var action: () => void;
    wire() { action = () => { wire(); }; } # error: storing a closure that captures 'this' in field 'action' of 'this' creates a reference cycle
}

closures() {
    var any = wide; # error: 'wide' is overloaded or generic
    var f = (x) => x; # error: cannot infer the type of parameter 'x'; write it: (x: Type) => ...
    var g: (int) => int = (x: long) => 1; # error: with a value of type '(long) => _'
    g(x = 1); # error: a function value takes no named arguments
    var before = 0;
    before++; # error: cannot assign to 'before' because a closure captures it
    var after = 0;
    var inside = 0;
    var h = () => { inside = before + after; }; # error: cannot assign to 'inside' because a closure captures it
    after = 1; # error: cannot assign to 'after' because a closure captures it
}

enum Gear { Park }

text() {
    print($"{Gear.Park}"); # error: a value of type 'Gear' has no text form
    print([1]); # error: a value of type 'Array<int>' has no text form
    print($"{1.5:x}"); # error: format type 'x' needs an integer
    print($"{1:.2}"); # error: a precision needs a floating-point value
    print($"{1.5:+}"); # error: '+' and '0' need an integer
    print("{0}", 1, 2); # error: the format does not use argument 1
    print("{2}", 1); # error: the format has no argument "2"
    String.format("{0", 1); # error: unmatched '{'
}

[Test]
takes(n: int) {} # error: a test takes no parameters and returns nothing
