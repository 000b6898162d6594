primes_below(limit: ulong): int {
    var composite = Array<bool>();
    composite.resize(limit, false);
    var found = 0;
    var n: ulong = 2;
    while (n < limit) {
        if (!composite[n]) {
            found++;
            var multiple = n * n;
            while (multiple < limit) {
                composite[multiple] = true;
                multiple += n;
            }
        }
        n++;
    }
    return found;
}

main(): int {
    var total = 0;
    for (var round in 0..20) { total += primes_below(4000000); }
    print(total);
    return 0;
}
