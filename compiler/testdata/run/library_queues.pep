# Deque and PriorityQueue.
import random;

show<S>(items: S): String {
    var text = "[";
    for (var item in items) { text += $" {item}"; }
    return text + " ]";
}

# Grows a deque well past its short layout and drains it, beside a plain array.
agrees_with_an_array(): bool {
    var dice = random.Generator(1);
    var deque = Deque<int>();
    var plain = Array<int>();
    for (var step in 0..1200) {
        var front = dice.next_bool();
        if (plain.is_empty || dice.next_int(0..10) < (step % 400 < 200 ? 8 : 2)) {
            if (front) { deque.push_front(step); } else { deque.push_back(step); }
            plain.insert(front ? 0 : plain.count, step);
        } else if (front ? deque.pop_front() != plain.remove_at(0) : deque.pop_back() != plain.pop()) {
            return false;
        }
        if (deque.iterate().to_array() != plain) { return false; }
    }
    return true;
}

main(): int {
    var deque: Deque<int> = [2, 3];
    deque.push_front(1);
    deque.push_back(4);
    deque[1] = 7;
    print($"{show(deque)} {deque.count} {deque.capacity} {deque.front()} {deque.back()} {deque[2]}"); # out: [ 1 7 3 4 ] 4 4 1 4 3
    print($"{deque.pop_front()} {deque.pop_back()} {show(deque)}"); # out: 1 4 [ 7 3 ]
    deque.clear();
    print($"{deque.is_empty} {agrees_with_an_array()}"); # out: true true

    var heap: PriorityQueue<int> = [3, 9, 1];
    heap.push(5);
    print($"{heap.count} {heap.peek()} {heap.pop()} {show(heap.into_sorted_array())} {heap.is_empty}"); # out: 4 9 9 [ 1 3 5 ] true
    var shortest = PriorityQueue<String>(["ccc", "a", "bb"], (x, y) => compare(y.size, x.size));
    print(shortest.pop()); # out: a
    var least = PriorityQueue<int>((x: int, y: int): int => y - x);
    least.push(2);
    least.push(1);
    print(least.peek()); # out: 1
    least.clear();
    print($"{least.count} {PriorityQueue<int>().count}"); # out: 0 0
    return 0;
}
