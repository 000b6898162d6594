# Enums and every kind of pattern.

enum Flame: u8 {
    Out, Low = 4, High,

    is_lit(): bool { return !(this is Out); }
}

enum Rope<T> {
    Tip,
    Knot(left: Rope<T>, item: T, right: Rope<T>),

    size(): int { return match (this) { Tip => 0, Knot(left, _, right) => left.size() + 1 + right.size() }; }
}

[Value]
enum Shape { Dot, Circle(radius: int), Box(width: int, height: int), Ring(radius: int) }

const LIMIT = 100;

classify(n: int): String {
    return match (n) { -1, 0 => "small", 1..10 => "digit", 10..>99 if n % 2 == 0 => "even", LIMIT => "limit", else => "other" };
}

measure(shape: Shape): double {
    return match (shape) { Circle(r), Ring(r) => r, Box(w, h) if w == h => 0.5, Box(_, 0) => -1, Box, Dot => 0 };
}

main() {
    print($"{Flame.High as int} {Flame.Low.name()} {Flame.Out.is_lit()}");   # out: 5 Low false
    print($"{Flame.from_value(4).value() == Flame.Low} {Flame.from_value(1).is_err()}"); # out: true true

    const tip = Rope<int>.Tip;
    var rope = Rope<int>.Knot(Rope<int>.Knot(tip, 1, tip), 2, tip);
    print($"{rope.size()} {rope.name()} {tip === Rope<int>.Tip}");          # out: 2 Knot true
    match (rope) {
        Knot(Tip, _, _) => { print("shallow"); }
        Knot(Knot(_, inner, Tip), outer, _) => { print(inner * 10 + outer); } # out: 12
        else => { print("other"); }
    }
    while (rope is Knot(left, item, _)) {
        print(item); # out: 2 # out: 1
        rope = left;
    }

    print(" ".join([0, 9, 10, 11, 100].iterate().map(classify).to_array()));  # out: small digit even other limit
    var unset: Shape;
    print($"{measure(unset)} {measure(Shape.Ring(3))} {measure(Shape.Box(2, 2))} {measure(Shape.Box(2, 0))}"); # out: 0.0 3.0 0.5 -1.0
    print($"{Shape.Circle(1) == Shape.Circle(1)} {Shape.Circle(1) == Shape.Ring(1)}"); # out: true false

    print(match (("b", 'q', true)) { ("a", _, _) => 1, (_, 'a'..>'z', false) => 2, ("b", letter, true) => letter, else => 4 }); # out: 113
    for (var n in 0..9) {
        match (n) {
            0 => { continue; }
            2 => { break; }
            else => {}
        }
        print(n); # out: 1
    }
}
