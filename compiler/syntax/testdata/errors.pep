# Each mistake gets one message, and parsing goes on after it.
const A = 1 # error: expected ';'
import late; # error: imports must come before
struct S {
    count: int; # error: expected 'var' or 'const' before 'count'
    var __hidden: int; # error: member names beginning with '__' are reserved
    [__Fresh] make() {} # error: attribute names beginning with '__'
    construct(this.n) {} # error: expected '='
    var p: int { set; } # error: needs a 'get'
    fine(): int { return 1; }
}
extend S { var n: int; } # error: only a struct can declare fields
f(a, b) {} # error: expected ':' and the parameter's type
g() {
    int n # error: expected ';'
    call(1, ); # error: expected an expression
    if (n) return; # error: expected '{'
    // comment; # error: comments start with '#'
    var type = 1; # error: 'type' is a reserved word
    if (n +) { skipped(); } else { skipped(); } # error: expected an expression
    run(() => { inner(; }); # error: expected an expression
    match (n) { else => {} 1 => {} } # error: 'else' must be the last arm
    struct Inner {} # error: cannot be used inside a block
}
