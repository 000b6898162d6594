# One step that never ends.
main() {
    var count: long = 0;
    while (count >= 0) { count += 1; }
}
