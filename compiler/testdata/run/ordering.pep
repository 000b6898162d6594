# Tuples, arrays and [Equatable(ordered = true)] types are Comparable.
[Equatable(ordered = true)]
struct Seat {
    var row: int;
    [Equatable(exclude = true)]
    var guest: String;
    var place: double;
    construct(this.row = 0, this.guest = "", this.place = 0.0) {}
}

[Equatable(ordered = true)]
enum Bid { Pass, Raise(chips: int), AllIn }

main() {
    print((1, "b") < (1, "c"));                       # out: true
    print((2, (0, 9)).max((2, (1, 0))));              # out: (2, (1, 0))
    print([1, 2] < [1, 2, 0] && [3] >= [2, 9]);       # out: true
    print(Seat(1, "z", 2.0) < Seat(1, "a", 2.5));     # out: true
    print(Seat(1, "z").compare(Seat(1, "a")));        # out: 0
    var bids = [Bid.AllIn, Bid.Raise(9), Bid.Pass, Bid.Raise(2)];
    bids.sort();
    print(bids == [Bid.Pass, Bid.Raise(2), Bid.Raise(9), Bid.AllIn]); # out: true
    var grid = Set<(int, int)>();
    grid.insert((2, 0));
    grid.insert((1, 5));
    print(grid.first().value());                      # out: (1, 5)
}
---
# select_nth and partial_sort agree with a sort, and compare less.
import random;

struct Tally { var n: int; }

main() {
    var dice = random.Generator(7);
    for (var size in 1..24) {
        var items = Array<int>();
        for (var _ in 0..size) { items.append(dice.next_int(0..9)); }
        var sorted = items.clone();
        sorted.sort();
        for (var nth in 0..items.count) {
            var selected = items.clone();
            selected.select_nth(nth);
            for (var i in 0..items.count) {
                assert(i <= nth ? selected[i] <= sorted[nth] : selected[i] >= sorted[nth], "partitioned");
            }
            assert(selected[nth] == sorted[nth], "in place");
            var front = items.clone();
            front.partial_sort(nth + 1);
            assert(front[0..>nth] == sorted[0..>nth], "the smallest, in order");
        }
    }
    var many = Array<int>();
    for (var _ in 0..2000) { many.append(dice.next_int(0..100000)); }
    var tally = Tally();
    many.select_nth(1000, (a, b) => { tally.n++; return a - b; });
    print(tally.n < 6 * 2000); # out: true
}
---
main() {
    var digits = [4, 5, 6, 7];
    print(digits[1..3].to_array() == [5, 6]); # out: true
    print(digits[1..>3][1..2][0]);            # out: 6
    print(digits[2..>4].count);               # panic: Array slice out of bounds
}
