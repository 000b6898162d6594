# Interpolation, the text of numbers, and String.

struct Point {
    var x = 1;
    to_string(): String { return $"<{x}>"; }
}

greeting(): String { return "hi"; }

main() {
    var n = 31;
    print($"{{{n + 1}}} {Point()} {$"{true}"}");    # out: {32} <1> true
    print($"{2.5e-7} {3e20} {0.0001} {1e15}");      # out: 2.5e-07 3e+20 0.0001 1000000000000000.0
    print($"[{n:5}] [{n:<5}] [{"é":*^4}] [{n:+05}]"); # out: [   31] [31   ] [*é**] [+0031]
    print($"{-n:x} {n:X} {n:b} {n:o}");             # out: -1f 1F 11111 37
    print($"{3.14159:*>7.2} {2.5:.0}");             # out: ***3.14 2
    print(String.format("{1}{0:>3}", 1, "a"));      # out: a  1
    print("{0} and {1}", n, 0.5);                   # out: 31 and 0.5
    print("{0}");                                   # out: {0}

    var text = greeting();
    var alias = text;
    var other = text.copy();
    text += "!";
    other.append("?");
    print($"{alias} {other} {greeting()}");         # out: hi! hi? hi
    print($"{text == "hi!"} {text === alias} {text < other}"); # out: true true true

    var word = "naïve";
    print($"{word.length} {word.size} {word[2]} {word[-1]} {word.find("v")} {word.substr(1, 99)}"); # out: 5 6 ï e 4 aïve
    print("|".join("a,,b".split(",")));             # out: a||b
    print(" Ab ".trim().upper().replace("B", "bb")); # out: Abb
    print("k=v=w".split_once("=").value());         # out: (k, v=w)
    print($"{"a\r\nb\n".lines().count} {"".contains("")}"); # out: 2 false
    var builder = StringBuilder();
    for (var letter in word) { builder.append(letter).append("."); }
    print(builder.to_string());                     # out: n.a.ï.v.e.
}
