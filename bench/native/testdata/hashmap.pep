main(): int {
    var counts = HashMap<long, int>();
    var seed: long = 1;
    for (var i in 0..6000000) {
        seed = seed * 48271 % 2147483647;
        var key = seed % 200000;
        counts[key] = counts[key] + 1;
    }
    var check: long = 0;
    for (var entry in counts) { check += entry.0 * entry.1; }
    print(check);
    return 0;
}
