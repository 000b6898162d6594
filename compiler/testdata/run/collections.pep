# Arrays, queues, maps, sets, iterators and the small modules.
import math;
import random;
import text;

show<I>(items: I) {
    var line = "";
    for (var item in items) { line += $"{item} "; }
    print(line.trim());
}

arrays() {
    var list = [5, 3, 3, 8, 1];
    list.dedup();
    list.sort();
    show(list);                                  # out: 1 3 5 8
    print($"{list.binary_search(5).value()} {list.lower_bound(4)} {list.find(2).is_empty()}"); # out: 2 2 true
    show(list.slice(1, 3));                      # out: 3 5
    list.sort((a, b) => b - a);
    list.retain((n) => n != 3);
    show(list + list.drain(0, 1));               # out: 5 1 8
    var unset: int[];
    print(unset.count);                          # out: 0
}

queues() {
    var deque: Deque<int> = [2, 3];
    deque.push_front(1);
    deque.push_back(deque.pop_front() + 3);
    show(deque);                                 # out: 2 3 4
    var heap: PriorityQueue<int> = [2, 9, 4];
    heap.push(5);
    print(heap.pop());                           # out: 9
    show(heap.into_sorted_array());              # out: 2 4 5
}

maps() {
    var squares = HashMap<int, int>();
    for (var n in 0..100) { squares[n] = n * n; }
    squares.remove(3);
    squares[4] += 1;
    print($"{squares.count} {squares[3]} {squares[4]} {squares.try_get(99).value()}"); # out: 99 0 17 9801
    var sorted = Map<String, int>();
    var ordered = OrderedMap<String, int>();
    for (var key in ["b", "c", "a", "b"]) {
        sorted[key] += 1;
        ordered[key] = 0;
    }
    show(sorted);                                # out: (a, 1) (b, 2) (c, 1)
    show(ordered);                               # out: (b, 0) (c, 0) (a, 0)
    var set: Set<int> = [4, 1, 9];
    show(set.reversed());                        # out: 9 4 1
    var bits: BitSet = [70, 1];
    bits.insert(3);
    show(bits);                                  # out: 1 3 70
}

iterators() {
    var digits = 0..10;
    show(digits.filter((n) => n % 2 == 1).map((n) => n * n).skip(1).take(2).chain(0..1)); # out: 9 25 0
    show(digits.zip(["a", "b"].iterate()));      # out: (0, a) (1, b)
    print($"{digits.sum()} {digits.count()} {digits.max().value()} {digits.all((n) => n < 9)}"); # out: 45 10 9 false
    print((1..4).fold("", (line, n) => line + to_string(n))); # out: 123
}

modules() {
    print($"{math.gcd(-12, 18)} {math.lcm(4, 6)} {math.PI:.3}"); # out: 6 12 3.142
    var generator = random.Generator(7);
    var twin = generator;
    print($"{generator.next_ulong() == twin.next_ulong()} {generator.next_int(5..6)}"); # out: true 5
    show(text.Utf16.encode("é"));                # out: 233 0
    print(text.Utf8.decode([255]).is_empty());   # out: true
}

main() {
    arrays();
    queues();
    maps();
    iterators();
    modules();
}
