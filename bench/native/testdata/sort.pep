main(): int {
    var numbers = Array<long>();
    var seed: long = 1;
    for (var i in 0..2000000) {
        seed = seed * 48271 % 2147483647;
        numbers.append(seed);
    }
    numbers.sort();
    var check: long = 0;
    for (var number in numbers) { check = (check * 31 + number) % 1000000007; }
    print(check);
    return 0;
}
