# Range, and the methods of every Iterator.
show<S>(items: S): String {
    var text = "[";
    for (var item in items) { text += $" {item}"; }
    return text + " ]";
}

main(): int {
    var range = 1..4;
    print($"{show(range)} {range.start} {range.end} {range.inclusive} {range.is_empty} {range.contains(4)} {(1..>4).contains(4)}"); # out: [ 1 2 3 ] 1 4 false false false true
    print($"{show(3..1)} {(2..2).is_empty} {(2..>2).is_empty} {show(2147483646..>2147483647)}"); # out: [ ] true false [ 2147483646 2147483647 ]
    range.next();
    print($"{range.current()} {range.count()} {show(range.to_array())} {range.current()}"); # out: 1 2 [ 2 3 ] 1

    var numbers = [3, 1, 4, 1, 5].iterate();
    print(show(numbers.map((n) => n * 2).filter((n) => n > 2))); # out: [ 6 8 10 ]
    print(show(numbers.take(2).enumerate())); # out: [ (0, 3) (1, 1) ]
    print(show(numbers.skip(3).chain(7..9))); # out: [ 1 5 7 8 ]
    print($"{show(numbers.zip("ab".iterate()))} {show(numbers.skip(9))}"); # out: [ (3, a) (1, b) ] [ ]
    print($"{numbers.fold("", (text, n) => text + to_string(n))} {numbers.sum()} {numbers.sum<double>()} {(0..0).sum()}"); # out: 31415 14 14.0 0
    print($"{numbers.any((n) => n > 4)} {numbers.all((n) => n > 1)} {(0..0).all((n) => false)} {numbers.find((n) => n > 3).value()}"); # out: true false true 4
    print($"{numbers.min().value()} {numbers.max().value()} {(0..0).max().is_empty()}"); # out: 1 5 true

    var pulled = Array<int>();
    var logged = (0..9).map((n: int): int => {
        pulled.append(n);
        return n;
    });
    print($"{logged.take(2).count()} {show(pulled)}"); # out: 2 [ 0 1 ]
    return 0;
}
---
show<I>(items: I) { print(",".join(items.map((item) => $"{item}").to_array())); }

main() {
    show([2, 0, 3].iterate().flat_map((n) => 0..n));     # out: 0,1,0,1,2
    show([5, 6, 1, 8].iterate().take_while((n) => n > 4)); # out: 5,6
    show([5, 6, 1, 8].iterate().skip_while((n) => n > 4)); # out: 1,8
    show((1..>10).step_by(4));                           # out: 1,5,9
    show((1..8).chunks(3).map((c) => c.iterate().sum())); # out: 6,15,7
    show((1..6).windows(3).map((w) => w.pop() * w[0]));  # out: 3,8,15
    print((1..3).windows(3).count());                    # out: 0
    var ahead = (7..9).peekable();
    print($"{ahead.peek().value()} {ahead.next()} {ahead.peek().value()} {ahead.current()}"); # out: 7 true 8 7
    print($"{ahead.next()} {ahead.peek().is_empty()} {ahead.current()} {ahead.next()}");      # out: true true 8 false
    (0..3).step_by(0);                                   # panic: step_by step must be positive
}
---
main() {
    var sizes = [4, 9, 2, 9];
    print(sizes.iterate().reduce((a, b) => a * 10 + b).value());  # out: 4929
    print((0..0).reduce((a, b) => a).is_empty());                 # out: true
    print(sizes.iterate().position((n) => n == 9).value());       # out: 1
    print(sizes.iterate().position((n) => n == 5).is_empty());    # out: true
    print($"{(3..6).last().value()} {(3..3).last().is_empty()}"); # out: 5 true
    sizes.iterate().skip(3).for_each((n) => print(n));            # out: 9
    print(sizes.iterate().enumerate().max_by((a, b) => a.1 - b.1).value()); # out: (1, 9)
    print(sizes.iterate().enumerate().min_by((a, b) => a.1 % 2 - b.1 % 2).value()); # out: (0, 4)
    print(sizes.iterate().to_set().count);                        # out: 3
    print(sizes.iterate().zip(0..4).to_map<int, long>()[9]);      # out: 3
    print(sizes.iterate().map((n) => $"{n}").join("+"));          # out: 4+9+2+9
}
