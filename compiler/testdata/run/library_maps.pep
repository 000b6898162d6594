# The maps and sets.
import random;

show<S>(items: S): String {
    var text = "[";
    for (var item in items) { text += $" {item}"; }
    return text + " ]";
}

exercise<M>(map: M): String {
    var text = $"{map.is_empty} {map.insert("b", 1)} {map.insert("b", 2)}";
    map["a"] = 3;
    map["c"] += 4;
    for (var (key, value) in map) { map[key] = value + 1; }
    text += $" {map.get("z")} {map.try_get("z").is_empty()} {map.try_get("a").value()} {map.contains("z")}";
    text += $" {map.remove("b")} {map.remove("b")}";
    map["b"] = 0;
    var twin = copy(map);
    map.clear();
    return $"{text} {map.count} {show(twin)}";
}

exercise_set<S>(members: S): String {
    var text = $"{members.insert(2)} {members.insert(5)} {members.remove(9)} {members.remove(9)} {members.contains(2)}";
    var twin = members.copy();
    members.clear();
    return $"{text} {members.is_empty} {twin.count} {show(twin)}";
}

# Fills a map past its short layout and empties it, beside a plain array.
agrees_with_an_array<M>(map: M): bool {
    var dice = random.Generator(2);
    var plain = Array<int>();
    plain.resize(600, 0);
    for (var step in 1..2000) {
        var key = dice.next_int(0..600);
        if (map[key] != plain[key]) { return false; }
        plain[key] = step % 4 == 0 ? 0 : step;
        if (plain[key] == 0) { map.remove(key); } else { map[key] = step; }
    }
    if (map.iterate().map((pair) => pair.1).sum() != plain.iterate().sum()) { return false; }
    for (var key in 0..600) {
        if (map.remove(key) != (plain[key] != 0)) { return false; }
    }
    return map.is_empty;
}

main(): int {
    print(exercise(HashMap<String, int>())); # out: true true false 0 true 4 false true false 0 [ (a, 4) (c, 5) (b, 0) ]
    print(exercise(OrderedMap<String, int>())); # out: true true false 0 true 4 false true false 0 [ (a, 4) (c, 5) (b, 0) ]
    print(exercise(Map<String, int>())); # out: true true false 0 true 4 false true false 0 [ (a, 4) (b, 0) (c, 5) ]
    print(exercise_set(HashSet<int>([9, 5, 70]))); # out: true false true false true true 3 [ 5 70 2 ]
    print(exercise_set(Set<int>([9, 5, 70]))); # out: true false true false true true 3 [ 2 5 70 ]
    print(exercise_set(BitSet([9, 5, 70]))); # out: true false true false true true 3 [ 2 5 70 ]
    print($"{agrees_with_an_array(HashMap<int, int>())} {agrees_with_an_array(Map<int, int>())}"); # out: true true

    var hashed = HashMap<int, int>(9);
    var words = HashSet<String>();
    hashed.grow();
    words.grow();
    words["w"] = "ignored";
    print($"{hashed.capacity} {words.capacity} {words["w"]} {words["x"] === __null}"); # out: 32 16 w true

    var sorted = Map<int, String>();
    for (var key in [30, 10, 20]) { sorted[key] = to_string(key / 10); }
    print($"{sorted.first().value()} {sorted.last().value()} {sorted.lower_bound(20).value()} {sorted.upper_bound(20).value()}"); # out: (10, 1) (30, 3) (20, 2) (30, 3)
    print($"{show(sorted.reversed())} {show(sorted.range(15, 30))} {show(sorted.range(30, 10))}"); # out: [ (30, 3) (20, 2) (10, 1) ] [ (20, 2) ] [ ]
    var keys: Set<int> = (0..700).to_array();
    print($"{keys.first().value()} {keys.last().value()} {keys.lower_bound(128).value()} {keys.upper_bound(699).is_empty()}"); # out: 0 699 128 true
    print($"{show(keys.range(126, 130))} {keys.reversed().skip(600).take(1).sum()} {Set<int>().last().is_empty()}"); # out: [ 126 127 128 129 ] 99 true

    var a: BitSet = [1, 64, 200];
    var b: BitSet = [1, 2];
    print($"{show(a.union(b))} {show(a.intersection(b))} {show(a.difference(b))} {show(a.symmetric_difference(b))}"); # out: [ 1 2 64 200 ] [ 1 ] [ 64 200 ] [ 2 64 200 ]
    print($"{a.is_subset(b)} {a.is_disjoint(b)} {a.contains(-1)} {a.remove(-1)} {a.capacity} {BitSet(65).capacity}"); # out: false false false false 256 128
    a.union_with(b);
    a.intersect_with([2, 64, 200]);
    a.difference_with([200]);
    a.symmetric_difference_with([1, 64]);
    print($"{a == b} {hash(a) == hash(b)} {a.is_subset(b)}"); # out: true true true
    return 0;
}
---
# Keys of each kind, in tables long enough to be hashed.
enum Suit { Red, Black }

struct Token {}

[Equatable]
struct Point {
    var x: int;
    construct(this.x = 0) {}
}

distinct<K>(key: (int) => K): int {
    var keys = HashSet<K>();
    for (var i in 0..80) { keys.insert(key(i % 40)); }
    return copy(keys).count;
}

main() {
    print(distinct((i: int) => (i / 2, i % 2 == 0 ? Suit.Red : Suit.Black))); # out: 40
    print($"{distinct((i: int) => Token())} {distinct((i: int) => Point(i))}"); # out: 80 40
    print($"{distinct((i: int) => [$"{i}"])} {distinct((i: int) => i / 4.0)} {distinct((i: int) => Optional<int>.Value(i))}"); # out: 40 40 40
}
