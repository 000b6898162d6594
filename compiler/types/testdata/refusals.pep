# What looks harmless, but the official compiler refuses.

expect_true(holds: bool) {} # error: the prelude has a function with these parameters
expect_true(holds: bool, why: String) {}
to_string<T>(thing: T): String { return ""; } # error: the prelude has a function with these parameters

generic_default(numbers: Iterator<int>) {
    numbers.filter((n) => n > 0);
    numbers.map((n) => n + 1); # error: 'map' cannot be called through a value of trait 'Iterator<int>'
}

enum Edge { Across(from: int, to: int), Loop(at: int) }

alternatives(edge: Edge): int {
    match (edge) { Across(n, _), Loop(n) => { print(n); } }
    return match (edge) { Across(_, n), Loop(n) => n }; # error: 'n' is bound at a different position
}

trait Weighed { grams(): int; }
struct Brick { grams(): int { return 900; } }
extend Brick with Weighed;

weigh<W: Weighed>(thing: W): int { return thing.grams(); }
weigh_all<W: Weighed>(things: W[]): int { return 0; }
size<W: Weighed>(thing: W): int { return 1; }
size(n: long): int { return 2; }

loose<T>(one: T, many: T[]) {
    weigh(one); # error: 'T' does not conform to 'Weighed', required by 'W' in 'weigh' # note: add the constraint
    weigh_all(many); # error: 'T' does not conform to 'Weighed', required by 'W' in 'weigh_all'
    size(one);
}

tight<T: Weighed>(one: T) { weigh(one); }

struct Crate<T> {
    var content: T;
    total(): int { return weigh(content); } # error: 'T' does not conform to 'Weighed'
}

forwarding() {
    loose(Brick(), [Brick()]);
    tight(Brick());
    Crate<Brick>().total();
}

struct Clock {
    static var zone: int { get { return 0; } }
}

statics(clock: Clock) {
    print(clock.zone); # error: 'zone' is static: write 'Clock.zone'
    Clock.zone = 1; # error: it has no 'set' accessor
}

negated(): uint { return -1 as uint; } # error: integer overflow in 'uint' negation

unordered() {
    print((1, Clock()) < (2, Clock())); # error: invalid operands to '<'
}

labels(sizes: (width: int, height: int)[], cells: (row: int, column: int)[]) {
    print(sizes[0].row); # error: no member named 'row' in '(int, int)'
}

arms(early: bool) {
    var step: (int) => int = early ? (n) => n : (a, b) => a; # error: this arm has type '(_, _) => _'
    var unknown = early ? (n) => n : (n) => -n; # error: cannot infer the type of parameter 'n'
}
