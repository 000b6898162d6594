# Array, its views and its sorts.
show<S>(items: S): String {
    var text = "[";
    for (var item in items) { text += $" {item}"; }
    return text + " ]";
}

descending(a: int, b: int): int { return b - a; }

basics() {
    var a = Array<int>();
    a.append(1);
    print($"{a.count} {a.capacity} {a.is_empty}"); # out: 1 4 false
    a.append_all([2, 3]);
    a += a;
    a.insert(0, 7);
    a.insert(a.count, 8);
    a[1] = 9;
    print($"{show(a)} {a.capacity} {a.first()} {a.last()}"); # out: [ 7 9 2 3 1 2 3 8 ] 8 7 8
    print($"{a.remove_at(1)} {a.pop()} {a.find(3).value()} {a.contains(9)}"); # out: 9 8 2 false
    a.swap(0, 1);
    a.reverse();
    a.rotate(2);
    print(show(a)); # out: [ 1 3 7 2 3 2 ]
    print($"{show(a.split_off(4))} {show(a.drain(1, 3))} {show(a)}"); # out: [ 3 2 ] [ 3 7 ] [ 1 2 ]
    a.resize(4, 5);
    a.truncate(9);
    a.dedup();
    print($"{show(a + [6])} {a == [1, 2, 5]} {a != [1, 2]} {a.clone() === a}"); # out: [ 1 2 5 6 ] true true false
    a.retain((n) => n > 1);
    a.remove_if((n) => n == 5);
    a.fill(4);
    a.grow();
    print($"{show(a)} {a.capacity}"); # out: [ 4 ] 16
    a.clear();
    a.reserve(40);
    var unset: int[];
    print($"{show(a)} {a.capacity} {show(unset)} {unset.is_empty}"); # out: [ ] 40 [ ] true

    var word = "a";
    var words = [word, word];
    var deep = words.copy();
    deep[0].append("b");
    print($"{show(words)} {show(deep)}"); # out: [ a a ] [ ab ab ]
}

sorting() {
    var pairs = [(2, "a"), (1, "b"), (2, "c"), (1, "d"), (0, "e")];
    pairs.sort((x, y) => x.0 - y.0);
    print(show(pairs)); # out: [ (0, e) (1, b) (1, d) (2, a) (2, c) ]
    var a = [5, 1, 3, 3, 9];
    a.sort_unstable(descending);
    print($"{show(a)} {a.is_sorted()}"); # out: [ 9 5 3 3 1 ] false
    a.select_nth(1);
    print(a[1]); # out: 3
    a.select_nth(1, descending);
    print(a[1]); # out: 5
    a.partial_sort(1);
    print(a[0]); # out: 1
    a.partial_sort(1, descending);
    print(a[0]); # out: 9
    a.sort_unstable();
    print($"{a.is_sorted()} {a.binary_search(3).value()} {a.binary_search(4).is_empty()} {a.lower_bound(3)} {a.upper_bound(3)}"); # out: true 1 true 1 3
    print($"{a.binary_search_by((n) => n - 9).value()} {a.compare([1, 3]) > 0} {a.compare([1, 4]) > 0}"); # out: 4 true false
}

views() {
    var a = [1, 2, 3, 4, 5];
    var middle = a.slice(1, 4);
    var (left, right) = middle.split_at(1);
    print($"{show(middle)} {middle.count} {middle.is_empty} {middle[0]} {show(left)} {show(right.to_array())}"); # out: [ 2 3 4 ] 3 false 2 [ 2 ] [ 3 4 ]
    print($"{middle.find(4).value()} {middle.contains(5)} {right == a.slice(2, 4)} {left < right} {middle.is_sorted()}"); # out: 2 false true true true
    print($"{middle.binary_search(3).value()} {middle.binary_search_by((n) => n - 4).value()} {middle.lower_bound(9)} {middle.upper_bound(2)}"); # out: 1 2 3 1
    print(show(a.chunks(2).map((piece) => show(piece)))); # out: [ [ 1 2 ] [ 3 4 ] [ 5 ] ]
    print(show(a.windows(4).map((piece) => show(piece)))); # out: [ [ 1 2 3 4 ] [ 2 3 4 5 ] ]
    print(show(copy(middle))); # out: [ 2 3 4 ]
    a.extend_from(left);

    var part = a.mutable_slice(1, 5);
    part[0] = 9;
    part.swap(1, 2);
    part.reverse();
    print($"{show(part)} {part.count} {part.is_empty} {part[0]}"); # out: [ 5 3 4 9 ] 4 false 5
    part.sort_unstable();
    print(show(part.view())); # out: [ 3 4 5 9 ]
    part.sort_unstable(descending);
    print(show(a)); # out: [ 1 9 5 4 3 2 ]
    part.fill(0);
    print(show(a)); # out: [ 1 0 0 0 0 2 ]
}

main(): int {
    basics();
    sorting();
    views();
    return 0;
}
