# The environment variables, which a program cannot change.

# Asking for less than all keeps the others out of a schedule.
[__Intrinsic] __environment(prefix: __text): __text {}

export environment(name: String): String? {
    for (var (known, value) in _environment_pairs(name + "=")) {
        if (known == name) { return _some(value); }
    }
    return Optional<String>.Empty;
}

export environment_variables(): HashMap<String, String> {
    var all = HashMap<String, String>();
    for (var (name, value) in _environment_pairs("")) {
        if (!all.contains(name)) { all.insert(name, value); }
    }
    return all;
}

_environment_pairs(prefix: String): (String, String)[] {
    var pairs = Array<(String, String)>();
    for (var entry in _split(__environment(prefix._text), "\0")) {
        if (entry.split_once("=") is Value(pair)) {
            if (!pair.0.is_empty) { pairs.append(pair); }
        }
    }
    return pairs;
}
