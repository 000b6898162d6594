# The facts inferred for the library: what only looks at its argument, or builds
# a new value, crosses a lock freely.
import async;

struct Store {
    var names = Array<String>();
    var numbers = Array<int>();
    var by_name = HashMap<String, String>();
    var counts = HashMap<String, int>();
    var by_id = HashMap<int, String>();
    var sorted = Map<String, int>();
    var seen = HashSet<String>();
    var ids = HashSet<int>();
    var ranks = Set<int>();
    var line = Deque<String>();
    var text = "";
    var builder = StringBuilder();
    var last: String?;
}

const store = async.Mutex<Store>(Store());
const texts = async.Channel<String>();
const lists = async.Channel<int[]>();

looking(key: String, keys: String[], numbers: int[], ids: HashSet<int>) {
    with (var s = store.lock()) {
        s.names.contains(key);
        s.names.find(key);
        s.names == keys;
        s.names.sort();
        s.names.sort((a: String, b: String) => a.compare(b));
        s.names.remove_if((name: String) => name == key);
        s.numbers.append_all(numbers);
        numbers.append_all(s.numbers);
        s.by_name.contains(key);
        s.by_name.get(key);
        s.by_name[key];
        s.by_name.remove(key);
        s.counts.try_get(key).value_or(0);
        s.sorted.contains(key);
        s.sorted.get(key);
        s.sorted.remove(key);
        s.seen.contains(key);
        s.seen.remove(key);
        for (var id in ids) { s.ids.insert(id); }
        s.ranks.lower_bound(1);
        s.sorted.lower_bound(key);
        s.sorted.upper_bound(key);
        s.names.binary_search(key);
        s.names.compare(keys);
        s.names.slice(0, 1).contains(key);
        s.names.iterate().any((name: String) => name == key);
        s.numbers.extend_from(numbers.slice(0, 1));
        s.text.append(key);
        s.text += key;
        key.append(s.text);
        s.text.starts_with(key);
        s.text < key;
        s.builder.append(key);
        expect_equal(s.text, key);
        assert(s.text != key, key);
        print("{0} {1}", s.text, key);
        for (var k in keys) { s.names.append(k.copy()); }
        for (var n in numbers) { s.numbers.append(n); }
        for (var (k, n) in s.counts) { numbers.append(n); }
    }
}

building(key: String, keys: String[], numbers: int[]) {
    var text: String;
    var copied: int[];
    with (var s = store.lock()) {
        text = s.text.substr(0, 1);
        text = s.text.upper();
        text = s.text.trim();
        text = s.text.replace(key, key);
        text = s.text[0];
        text = s.builder.to_string();
        text = key.join(s.names);
        text = $"{s.text:>9}";
        text = String.format("{0}", s.text);
        text = s.names.count.to_string();
        keys = s.text.split(key);
        keys = s.text.lines();
        text = s.text.split_once(key).value().0;
        text = s.text.repeat(1);
        keys = s.names.copy();
        copied = s.numbers.slice(0, 1).to_array();
        s.ids = HashSet<int>(numbers);
        s.ranks = Set<int>(numbers);
        for (var letter in key) { s.names.append(letter); }
        for (var word in key.split(" ")) { s.counts[word] += 1; }
        copied = copy(s.numbers);
        copied = s.numbers.drain(0, 1);
        copied = s.numbers.iterate().to_array();
        s.counts[key.copy()] = 1;
        s.by_id[1] = key + "";
        s.last = Optional<String>.Value(copy(key));
        s.line.push_back($"{key}");
        texts.send($"{s.text}");
        lists.send(s.numbers.split_off(0));
    }
}

keeping(key: String, keys: String[]) {
    var text: String;
    with (var s = store.lock()) {
        s.by_name[key] = ""; # error: 'key' cannot move into
        s.sorted[key] = 1; # error: 'key' cannot move into
        s.seen.insert(key); # error: 'key' cannot move into
        s.line.push_back(key); # error: 'key' cannot move into
        s.names.append_all(keys); # error: 'keys' cannot move into
        text = s.names.pop(); # error: cannot outlive
        text = s.by_id.try_get(1).value(); # error: cannot outlive
        text = s.line.pop_front(); # error: cannot outlive
        keys = s.names.iterate().to_array(); # error: cannot outlive
    }
}

main() {}
