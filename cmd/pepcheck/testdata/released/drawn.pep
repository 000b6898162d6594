import async;
import random;

[Shared]
struct Account { const id: int; construct(id: int) { this.id = id; } }
const total = async.Atomic<int>(0);

add() {
    var names = HashSet<String>();
    names.insert("a");
    names.insert("b");
    names.insert("c");
    for (var name in names) { print(name); }
    print(random.next_ulong());
    print(hash(Account(1)));
    total.store(total.load() + 1);
}

main() {
    var other = async.Thread.spawn(add);
    add();
    other.join();
    assert(total.load() == 2, "lost update");
}
