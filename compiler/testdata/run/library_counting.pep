# Collections release each element once, when it leaves them. Weak sees that.
struct Noisy {
    var name: String;
    construct(this.name = "") {}
    destruct { print($"drop {name}"); }
}

main(): int {
    var a = [Noisy("a"), Noisy("b"), Noisy("c")];
    a.insert(1, Noisy("d"));
    a.insert(4, Noisy("e"));
    a.swap(0, 4);
    a.sort((x, y) => x.name.compare(y.name));
    a.remove_at(1); # out: drop b
    a.pop(); # out: drop e
    a[0] = Noisy("f"); # out: drop a
    a.retain((n) => n.name != "c"); # out: drop c
    a.clear(); # out: drop f
    # out: drop d

    var queue = Deque<Noisy>();
    queue.push_back(Noisy("g"));
    queue.push_front(Noisy("h"));
    queue.pop_front(); # out: drop h
    queue.clear(); # out: drop g

    var map = HashMap<int, Noisy>();
    map[1] = Noisy("i");
    map[1] = Noisy("j"); # out: drop i
    var weak = Weak<Noisy>(map[1]);
    with (var target = weak) { print($"{target.name} {weak.expired()}"); } # out: j false
    map.remove(1); # out: drop j
    with (var target = weak) { print(target.name); } else { print(weak.expired()); } # out: true
    weak.exit();
    print(Weak<Noisy>(__null).expired()); # out: true
    return 0;
}
