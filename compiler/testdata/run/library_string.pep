# String, StringConstant and StringBuilder.
const GREETING = "héllo";

show(parts: String[]): String { return $"{parts.count}:{"|".join(parts)}"; }

main(): int {
    var s = "héllo";
    print($"{s.length} {s.size} {s.is_empty} {String().is_empty} {s[1]} {s[-1]} {s[-6]} {s.byte_at(1)} {s.bytes().count}"); # out: 5 6 false true é o o 195 6

    # Appending shows through an alias, and never through a copy.
    s.append(" w");
    var alias = s;
    var separate = s.copy();
    s += "orld";
    separate.append("!");
    print($"{alias} {separate} {s.to_string() === s} {s + "?"}"); # out: héllo world héllo w! true héllo world?
    s.append(s);
    print(s); # out: héllo worldhéllo world

    var text = "abcabc";
    print($"{text == "abcabc"} {text != separate} {text < "abd"} {text >= "b"} {text.compare("abc") > 0}"); # out: true true true false true
    print($"{text.find("bc")} {text.find("bc", 2)} {text.find("x")} {text.find("")} {"".find("")}"); # out: 1 4 -1 0 -1
    print($"{text.rfind("bc")} {text.rfind("")} {text.rfind("x")} {text.contains("ca")} {"".contains("")}"); # out: 4 6 -1 true false
    print($"{text.starts_with("ab")} {text.starts_with("")} {text.ends_with("bc")} {"c".ends_with("bc")}"); # out: true true true false
    print($"{"añob".substr(1, 2)} [{"ab".substr(5, 1)}] {"ab".substr(1, 9)} {"añob".substr_bytes(1, 2)}"); # out: ño [] b ñ
    print($"{show(",a,,b,".split(","))} {show("".split(","))} {"k=v=w".split_once("=").value()} {"k".split_once("=").is_empty()}"); # out: 5:|a||b| 1: (k, v=w) true
    print($"{"aaa".replace("aa", "b")} {show("a\r\n\nb\n".lines())} {show("".lines())} {show("a\nb".lines())}"); # out: ba 3:a||b 0: 2:a|b
    print($"[{" \t a b\r\n".trim()}] [{" a ".trim_start()}] [{" a ".trim_end()}] [{"  ".trim()}]"); # out: [a b] [a ] [ a] []
    print($"{"ÉaZ".lower()} {"éaZ".upper()} {"ab".repeat(3)} {show("añb".iterate().to_array())}"); # out: Éaz éAZ ababab 3:a|ñ|b

    var owned: String = GREETING;
    owned.append("!");
    print($"{GREETING} {owned} {GREETING.length} {GREETING.size} {GREETING.is_empty} {GREETING[1]} {GREETING + "?"}"); # out: héllo héllo! 5 6 false é héllo?
    print($"{GREETING == owned} {owned == GREETING} {GREETING == "héllo"} {GREETING.upper()} {GREETING.iterate().count()}"); # out: false false true HéLLO 5
    print($"{GREETING < owned} {GREETING <= owned} {GREETING > owned} {GREETING >= owned} {owned > GREETING}"); # out: true true false false true
    print($"{GREETING < "z"} {GREETING <= "z"} {GREETING > "z"} {GREETING >= "z"}"); # out: true true false false
    print(GREETING); # out: héllo

    var builder = StringBuilder(4);
    var before = builder.append("é").append("b").to_string();
    var twin = copy(builder);
    builder.append("c");
    twin.append("d");
    print($"{before} {builder} {twin} {builder.size} {builder.length}"); # out: éb ébc ébd 4 3
    builder.clear();
    print(builder.is_empty); # out: true
    return 0;
}
---
main() {
    var line = " größe: 12, 7 ";
    var (name, rest) = line.slice(1, 13).split_once(":").value();
    print($"{name}|{name.length}|{name.size}|{rest.trim()}|"); # out: größe|5|7|12, 7|
    print(rest.split(",")[1].trim_start() == "7");             # out: true
    print($"{name.view(2, 2)} {name.slice(3, 5)} {name.find("e")} {name.upper()}"); # out: ö ße 6 GRößE
    print($"{name < rest} {name == "größe".view(0, 7)} {hash(name) == hash("größe" + "")}"); # out: false true true
    print($"{StringView().is_empty} {ArrayView<int>().count}");  # out: true 0
    line += "!";
    print(name.size); # panic: String modified while a view of it is in use
}
---
main() { "größe".view(0, 3); } # panic: String view splits a code point
---
main() { "größe".slice(2, 6); } # panic: String slice out of bounds
