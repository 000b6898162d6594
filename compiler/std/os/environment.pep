# The environment variables: those that the program was given, under its own changes.

# Asking for less than all keeps the others out of a schedule.
[__Intrinsic] __environment(prefix: __text): __text {}

export environment(name: String): String? {
    for (var (known, value) in _environment_pairs(name + "=")) {
        if (known == name) { return _some(value); }
    }
    return Optional<String>.Empty;
}

export environment_flag(name: String): bool {
    var value = environment(name).value_or("");
    return value != "" && value != "0";
}

export environment_variables(): HashMap<String, String> {
    var all = HashMap<String, String>();
    for (var (name, value) in _environment_pairs("")) {
        if (!all.contains(name)) { all.insert(name, value); }
    }
    return all;
}

export set_environment(name: String, value: String) {
    _require_variable_name(name);
    if (value.contains("\0")) { panic($"cannot set environment variable '{name}': its value contains a NUL byte"); }
    _change_environment(name, _some(value));
}

export remove_environment(name: String) {
    _require_variable_name(name);
    _change_environment(name, Optional<String>.Empty);
}

_require_variable_name(name: String) {
    if (name.is_empty) { panic("cannot change an environment variable with an empty name"); }
    if (name.contains("=") || name.contains("\0")) { panic($"cannot change environment variable '{name}': its name contains '=' or a NUL byte"); }
}

# For each variable that was changed, "NAME=VALUE" or just "NAME", with zeros between.
struct _EnvironmentChanges {
    var entries: __text;
}

# Its actions acquire and release (3), as the official lock does.
const _environment_changes = __cell_new(_EnvironmentChanges());

_variable_name(entry: String): String { return entry.split("=")[0]; }

_change_environment(name: String, value: String?) {
    {
        var changes = __enter(_environment_changes);
        var entries = _split(changes.entries, "\0");
        entries.remove_if((entry: String): bool => entry.is_empty || _variable_name(entry) == name);
        entries.append(value ? $"{name}={value.value()}" : name);
        changes.entries = _frozen("\0".join(entries)._text);
    }
    __leave(_environment_changes, 3);
    if (__uses("__foreign")) {
        if (!__simulated()) { _tell_c_of_variable(name, value); }
    }
}

_environment_pairs(prefix: String): (String, String)[] {
    var entries = _split(__environment(prefix._text), "\0");
    if (__uses("_change_environment")) {
        var changed = __enter(_environment_changes).entries;
        __leave(_environment_changes, 3);
        for (var change in _split(changed, "\0")) {
            entries.remove_if((entry: String): bool => _variable_name(entry) == _variable_name(change));
            entries.append(change);
        }
    }
    var pairs = Array<(String, String)>();
    for (var entry in entries) {
        if (entry.split_once("=") is Value(pair)) {
            if (!pair.0.is_empty) { pairs.append(pair); }
        }
    }
    return pairs;
}
