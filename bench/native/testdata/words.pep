main(): int {
    var counts = HashMap<String, int>();
    var seed: long = 1;
    for (var round in 0..200) {
        var text = StringBuilder();
        for (var i in 0..10000) {
            seed = seed * 48271 % 2147483647;
            text.append($"word{seed % 5000} ");
        }
        for (var word in text.to_string().split(" ")) { counts[word] = counts[word] + 1; }
    }
    print($"{counts.count} {counts["word42"]}");
    return 0;
}
