main(): int {
    var longest = 0;
    for (var start in 1..1000000) {
        var n: long = start;
        var steps = 0;
        while (n != 1) {
            if (n % 2 == 0) { n = n / 2; } else { n = 3 * n + 1; }
            steps++;
        }
        if (steps > longest) { longest = steps; }
    }
    print(longest);
    return 0;
}
