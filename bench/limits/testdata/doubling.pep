# A string that doubles for ever.
main() {
    var text = "0123456789";
    while (true) { text = text + text; }
}
