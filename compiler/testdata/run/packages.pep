# What published packages rely on, beyond the book's examples.
import "modules/table" as table;

# Neither attribute is imported by name, and only table imports the file of Hidden.
struct Row {
    [Column("id")] var number: int = 7;
    [Hidden] var secret: int;
}

# A statement that is emitted may use variables that the block does not list.
scaled(factor: int): int {
    var total = 0;
    static (total) {
        for (var field in reflect.properties<Row>()) {
            var part = total + factor;
            if (part > factor) { total += factor; }
            total += part;
        }
    }
    return total;
}

struct Sample { var level: i16 = 0; }

name_of<T>(): String {
    var name = "";
    static (name) { name = reflect.name<T>(); }
    return name;
}

main() {
    print($"{name_of<i16>()} {name_of<int>()}"); # out: i16 int
    print(table.header<Row>()); # out: id
    print(scaled(2)); # out: 8

    var text = "héllo";
    var constant = StringConstant(text.c_str(), 3, 2);
    print($"{constant} {constant.size} {constant.length} {StringConstant().is_empty}"); # out: hé 3 2 true
    var keys = HashMap<int, _NoValue>();
    print(keys.insert(1, _NoValue())); # out: true

    print(Uri.encode("é /+~")); # out: %C3%A9%20%2F%2B~
    var form = Uri.encode_form([("a b", "1+1=2"), ("c", "%20")]);
    print(form); # out: a+b=1%2B1%3D2&c=%2520
    for (var (name, value) in Uri.decode_form(form + "&&d").value()) { print($"[{name}] [{value}]"); }
    # out: [a b] [1+1=2]
    # out: [c] [%20]
    # out: [d] []
    print(Uri.decode_form("a=%z").is_err()); # out: true
}
