# Collections past the lengths at which they change their layout.
import async;

# Keys that all hash alike, so that their tags do too.
[Value]
struct Clashing {
    var number: int;
    construct(number: int) { this.number = number; }
    ==(other: Clashing): bool { return number == other.number; }
}

hash<Clashing>(value: Clashing): u64 { return 7; }

# Holds a map to a list of its keys, while it grows and shrinks.
churn<K>(key: (int) => K): bool {
    var map = HashMap<K, int>();
    var order = Array<int>();
    var seed: long = 1;
    for (var round in 0..1500) {
        seed = seed * 48271 % 2147483647;
        var number = (seed % 150 - 75) as int;
        var at = order.find(number);
        if (seed % 7 < (round / 300 % 2 == 0 ? 6 : 0)) {
            if (map.insert(key(number), number) != at.is_empty()) { return false; }
            if (at.is_empty()) { order.append(number); }
        } else {
            if (map.remove(key(number)) == at.is_empty()) { return false; }
            if (!at.is_empty()) { order.remove_at(at.value()); }
        }
    }
    var values = Array<int>();
    for (var entry in map) { values.append(map[entry.0]); }
    return values == order;
}

maps() {
    print(churn<int>((n) => n));                 # out: true
    print(churn<long>((n) => (n as long) << 40)); # out: true
    print(churn<String>((n) => $"key{n}"));      # out: true
    print(churn<Clashing>((n) => Clashing(n)));  # out: true
}

arrays() {
    var filled = [1];
    filled.resize(12, 5);
    filled.append_all(filled);
    var line = "";
    for (var item in filled) { line += to_string(item); }
    print(line);                                 # out: 155555555555155555555555
}

# On OS threads, the later rounds reuse the nodes of the first.
channel() {
    var texts = async.Channel<String>();
    var wrong = 0;
    for (var length in [1100, 3, 40]) {
        for (var i in 0..length) { texts.send(to_string(i)); }
        for (var i in 0..length) { wrong += (texts.receive().value() != to_string(i)) as int; }
    }
    print($"{wrong} {texts.count}");             # out: 0 0
}

main() {
    maps();
    arrays();
    channel();
}
