# Members, their attributes, and emitted code that recurses.
[Attribute] struct Key { const text: String; const weight: int = 2; }
[Attribute] struct Skip {}
[Attribute] struct Short { var letter: byte; construct(c: byte = 'x') { this.letter = c; } }

struct Point {
    [Key("ex" + "!")] var x: int;
    [Short('q')] const y: double = 1.5;
    [Skip] var ignored: int;
    var _hidden: int;
    var twice: int { get { return x * 2; } }
}
struct Line { [Key(text = "start", weight = -1)] var from: Point = Point(); var label: String = "l"; }

show<T>(value: T): String {
    var out = String();
    static (out, value) {
        if (!reflect.is_struct<T>() || reflect.is_same<T, String>()) {
            out += $"{value}";
        } else {
            out += reflect.name<T>() + "(";
            for (var field in reflect.properties<T>()) {
                if (field.has_attribute<Skip>()) { continue; }
                var key = field.name;
                if (field.has_attribute<Key>()) { key = $"{field.attribute<Key>().text}*{field.attribute<Key>().weight}"; }
                var held: field.Type = field.get(value);
                out += key.upper() + "=" + show<field.Type>(held) + (field.is_last ? ")" : " ");
            }
        }
    }
    return out;
}

main() {
    var line = Line();
    line.from.x = 4;
    print(show(line)); # out: Line(START*-1=Point(EX!*2=4 Y=1.5 TWICE=8) LABEL=l)
    var point = Point();
    static (point) {
        var n = 0;
        for (var field in reflect.fields<Point>()) {
            if (field.type_name == "int" && !field.is_const) { n += 10; field.set(point, n + field.index); }
        }
        print($"{point.x} {point.ignored} {point._hidden} {reflect.fields<Point>()[1].attribute<Short>().letter}"); # out: 10 22 33 113
    }
}
---
# Cases.
enum Shape { Dot, Circle(radius: int), Box(width: int, height: int) }
enum Level { Low = -2, High = 7 }

describe(shape: Shape): String {
    var out = "";
    static (out, shape) {
        for (var case in reflect.cases<Shape>()) {
            if (case.matches(shape)) {
                out = case.name;
                for (var item in case.values) { out += $" {item.name}={item.get(shape)}"; }
            }
        }
    }
    return out;
}

level(name: String): Level {
    static (name) {
        for (var case in reflect.cases<Level>()) {
            if (name == $"{case.name}{case.value}") { return case.get(); }
        }
    }
    panic("no such level");
}

main() {
    print(describe(Shape.Box(2, 3))); # out: Box width=2 height=3
    print(level("Low-2").name());     # out: Low
    var shape = Shape.Dot;
    static (shape) {
        var circle = reflect.cases<Shape>()[1];
        shape = circle.get(5);
        print(describe(shape)); # out: Circle radius=5
        shape = reflect.cases<Shape>()[0].get();
        print(circle.values[0].get(shape)); # panic: the value does not hold the case 'Circle'
    }
}
---
# Loops, functions, build options and module scope.
[Attribute] struct Step { const order: int; }
[Step(2)] second(n: int) { print(n * 2); }
[Step(1)] [Deprecated("old")] first(n: int) { print(n); }

static {
    var total = 0;
    var n = 0;
    outer: while (true) {
        n++;
        while (true) {
            if (n > 4) { break outer; }
            total += n;
            continue outer;
        }
    }
    const TOTAL = total;
    const HALF: double = total / 4.0;
}

main() {
    print($"{TOTAL} {HALF}"); # out: 10 2.5
    var n = 3;
    static (n) {
        for (var f in reflect.functions_with<Step>()) {
            if (f.has_attribute<Deprecated>()) { print($"{n} {f.attribute<Deprecated>().message}"); } else { f.call(n); } # out: 6 # out: 3 old
        }
        while (n > 0) { n--; if (n == 1) { break; } }
        print($"{n} {reflect.has_build_option("NONE")} {reflect.build_option("NONE", "default")}"); # out: 1 false default
    }
}
---
# Builtins, and strings of any bytes.
[Value] struct Pair { var a: int; var b: bool; }
main() {
    print($"{__wrapping_add(2147483647, 1)} {__wrapping_mul(200 as u8, 2)} {__sub_overflows(0 as uint, 1)}"); # out: -2147483648 144 true
    print($"{__is_pod<Pair>()} {__is_pod<(int, String)>()} {_pep_hex_digit('F')} {_pep_hex_digit('g')}");     # out: true false 15 -1
    print("\xFE\x81".byte_at(1)); # out: 129
}
