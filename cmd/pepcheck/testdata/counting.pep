import async;
const count = async.Atomic<int>(0);
main(): int {
    var rounds = 0;
    while (true) {
        count.fetch_add(1);
        rounds++;
    }
    return 0;
}
