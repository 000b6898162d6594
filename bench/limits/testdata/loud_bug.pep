# A failure after a great deal of output.
main() {
    var line = "0123456789";
    for (var i in 0..7) { line = line + line; }
    for (var i in 0..5000) { print(line); }
    assert(line == "", "it was all for nothing");
}
