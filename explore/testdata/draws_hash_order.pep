# Three keys come in every order, and in the same one until a key comes or goes.
# outcomes: abc, acb, bac, bca, cab, cba
keys(set: HashSet<String>): String {
    var all = "";
    for (var key in set) { all += key; }
    return all;
}

main() {
    var set = HashSet<String>(["a", "b", "c"]);
    var ordered = OrderedMap<int, int>();
    ordered[2] = 0;
    ordered[1] = 0;
    for (var (key, value) in ordered) {
        assert(key == 2, "an OrderedMap keeps its order");
        break;
    }
    assert(keys(set) == keys(set), "the order has changed");
    print(keys(set));
}
