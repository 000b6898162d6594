# Shell patterns over paths. Braces are multiplied out first. What remains is a list of
# patterns for one name each, in which "**" stands for any number of names.

export glob_matches(pattern: String, path: String): bool {
    var names = _names_in(path);
    for (var plain in _without_braces(pattern)) {
        var parts = _names_in(plain);
        if (_covers_all(parts.count, names.count, (p) => parts[p] == "**", (p, n) => _fits(parts[p], names[n]))) { return true; }
    }
    return false;
}

export glob(pattern: String): Path[] {
    var found = Set<String>();
    for (var plain in _without_braces(pattern)) {
        var parts = _names_in(plain);
        if (!parts.is_empty) { _gather_matches(Path(plain.starts_with("/") ? "/" : ""), parts, 0, found); }
    }
    var paths = Array<Path>();
    for (var name in found) { paths.append(Path(name)); }
    return paths;
}

# Adds what matches the parts from next on, below a path that matches those before.
_gather_matches(path: Path, parts: String[], next: ulong, found: Set<String>) {
    if (next == parts.count) {
        if (!path.is_empty) { found.insert(path.to_string()); }
        return;
    }
    var (part, is_last) = (parts[next], next + 1 == parts.count);
    if (!part.contains("*") && !part.contains("?") && !part.contains("[")) {
        var named = path.join(part);
        if (is_last ? named.exists() : named.is_directory()) { _gather_matches(named, parts, next + 1, found); }
        return;
    }
    if (part == "**") { _gather_matches(path, parts, next + 1, found); }
    for (var entry in _entries(path.is_empty ? Path(".") : path).ok_or(Array<DirEntry>())) {
        var below = path.join(entry.name);
        if (part == "**" && entry.is_directory) {
            _gather_matches(below, parts, next, found);
        } else if (is_last ? _fits(part, entry.name) : part != "**" && _fits(part, entry.name) && below.is_directory()) {
            _gather_matches(below, parts, next + 1, found);
        }
    }
}

_names_in(path: String): String[] {
    var names = path.split("/");
    names.retain((name) => !name.is_empty);
    return names;
}

# Whether parts match items, where a star takes any run and each other part one item.
# Only the latest star is ever given more, so the time is at most the product of the counts.
_covers_all(parts: ulong, items: ulong, is_star: (ulong) => bool, takes: (ulong, ulong) => bool): bool {
    var (part, item, after_star, resume) = (0 as ulong, 0 as ulong, 0 as ulong, 0 as ulong);
    while (item < items || part < parts) {
        if (part < parts && is_star(part)) {
            (after_star, resume) = (++part, item);
        } else if (part < parts && item < items && takes(part, item)) {
            (part, item) = (part + 1, item + 1);
        } else if (after_star > 0 && resume < items) {
            (part, item) = (after_star, ++resume);
        } else {
            return false;
        }
    }
    return true;
}

_fits(pattern: String, name: String): bool {
    var (written, letters, parts) = (pattern.iterate().to_array(), name.iterate().to_array(), Array<String[]>());
    var at: ulong = 0;
    while (at < written.count) {
        # A class has at least one member, which may be "]".
        var end = at + (at + 1 < written.count && _negates(written[at + 1]) ? 3 : 2);
        while (end < written.count && written[end] != "]") { end++; }
        end = written[at] == "[" && end < written.count ? end + 1 : at + 1;
        parts.append(written.slice(at, end).to_array());
        at = end;
    }
    return _covers_all(parts.count, letters.count, (p) => parts[p][0] == "*", (p, n) => _admits(parts[p], letters[n]));
}

_negates(mark: String): bool { return mark == "!" || mark == "^"; }

# The part is one character, or a class with its brackets.
_admits(part: String[], letter: String): bool {
    if (part.count == 1) { return part[0] == "?" || part[0] == letter; }
    var at: ulong = _negates(part[1]) ? 2 : 1;
    while (at + 1 < part.count) {
        var last = at + 3 < part.count && part[at + 1] == "-" ? at + 2 : at;
        if (part[at] <= letter && letter <= part[last]) { return !_negates(part[1]); }
        at = last + 1;
    }
    return _negates(part[1]);
}

# Multiplies out the pair that closes first, which has no other inside it.
_without_braces(pattern: String): Set<String> {
    var (plain, open) = (Set<String>(), -1 as long);
    for (var at in 0..pattern.size) {
        if (pattern.byte_at(at) == '{') { open = at as long; }
        if (pattern.byte_at(at) != '}' || open < 0) { continue; }
        var (before, after) = (_part(pattern._text, 0, open), _part(pattern._text, at + 1, pattern.size));
        for (var choice in _part(pattern._text, open + 1, at).split(",")) {
            for (var one in _without_braces(before + choice + after)) { plain.insert(one); }
        }
        return plain;
    }
    plain.insert(pattern);
    return plain;
}
