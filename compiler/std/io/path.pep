# Path. The separator is "/" on every system.

[Equatable]
export struct Path {
    var _name: StringConstant;

    [Implicit]
    construct(text: String = "") { _name._text = _frozen(text._text); }

    var is_empty: bool { get { return __text_size(_name._text) == 0; } }

    static separator(): String { return "/"; }

    to_string(): String { return __string(_name._text); }
    is_absolute(): bool { return to_string().starts_with("/"); }
    is_relative(): bool { return !is_absolute(); }
    has_root_or_prefix(): bool { return is_absolute(); }

    # An absolute name replaces the path.
    join(name: String): Path {
        var start = to_string();
        if (start.is_empty || name.starts_with("/")) { return Path(name); }
        return Path(start + (name.is_empty || start.ends_with("/") ? "" : "/") + name);
    }

    join(path: Path): Path { return join(path.to_string()); }

    [Deprecated("use 'join', which accepts a String", "join")]
    join_str(other: String): Path { return join(other); }

    parent(): Path? {
        var (before, name) = _last();
        if (name.is_empty || before.is_empty) { return Optional<Path>.Empty; }
        var bare = _without_slashes(before._text);
        return _some(Path(__text_size(bare) == 0 ? "/" : __string(bare)));
    }

    file_name(): String? {
        var name = _last().1;
        if (name.is_empty || name == "." || name == "..") { return Optional<String>.Empty; }
        return _some(name);
    }

    static dot_index(name: String): ulong? {
        var dot = __text_find_last(name._text, ".");
        if (dot <= 0) { return Optional<ulong>.Empty; }
        return _some(dot as ulong);
    }

    file_stem(): String? {
        var name = file_name()?;
        return _some(_part(name._text, 0, dot_index(name).value_or(name.size)));
    }

    extension(): String? {
        var name = file_name()?;
        return _some(_part(name._text, (dot_index(name)?) + 1, name.size));
    }

    with_extension(ext: String): Path {
        if (file_stem() is Value(stem)) { return Path(_last().0 + stem + (ext.is_empty ? "" : ".") + ext); }
        return Path(to_string());
    }

    components(): String[] {
        var parts = Array<String>();
        if (is_absolute()) { parts.append("/"); }
        for (var part in _split(_name._text, "/")) {
            if (!part.is_empty && (part != "." || parts.is_empty)) { parts.append(part); }
        }
        return parts;
    }

    normalize(): Path {
        var kept = Array<String>();
        for (var part in components()) {
            if (part == ".." && !kept.is_empty && kept.last() != "..") {
                if (kept.last() != "/") { kept.pop(); }
            } else if (part != ".") {
                kept.append(part);
            }
        }
        var clean = Path(kept.is_empty && !is_empty ? "." : "");
        for (var part in kept) { clean = clean.join(part); }
        return clean;
    }

    exists(): bool { return __simulated() ? _disk_exists(_name._text) : __file_exists(_name._text); }
    is_file(): bool { return _status(true).kind == _PLAIN; }
    is_directory(): bool { return _status(true).kind == _FOLDER; }

    [Deprecated("use 'is_directory' instead", "is_directory")]
    is_dir(): bool { return is_directory(); }

    metadata(): IoResult<Metadata> { return _status(true).metadata(); }
    symlink_metadata(): IoResult<Metadata> { return _status(false).metadata(); }

    set_permissions(mode: Mode): IoResult<void> { return _stamp(-1, _name._text, _Stamp.Mode, mode & _MODE_BITS); }
    set_read_only(read_only: bool): IoResult<void> { return set_permissions((metadata()?)._read_only(read_only)); }
    set_executable(executable: bool): IoResult<void> { return set_permissions((metadata()?)._executable(executable)); }
    set_modified(time: long): IoResult<void> { return _stamp(-1, _name._text, _Stamp.Modified, time); }
    set_accessed(time: long): IoResult<void> { return _stamp(-1, _name._text, _Stamp.Accessed, time); }

    canonicalize(): IoResult<Path> {
        var found = Array<u8>();
        return _answer(__simulated() ? _disk_resolve(_name._text, found) : __path_resolve(_name._text, found._items), found);
    }

    read_link(): IoResult<Path> {
        var found = Array<u8>();
        return _answer(__simulated() ? _disk_read_link(_name._text, found) : __link_read(_name._text, found._items), found);
    }

    static _answer(status: long, found: u8[]): IoResult<Path> {
        if (status < 0) { return _io_failure<Path>(status); }
        return IoResult<Path>.Ok(Path(__string(_text_of(found))));
    }

    _status(follow: bool): _Status { return __simulated() ? _disk_status(_name._text, follow) : _real_status(-1, _name._text, follow); }

    # What comes before the last name, and that name.
    _last(): (String, String) {
        var bare = _without_slashes(_name._text);
        var start = __text_find_last(bare, "/") + 1;
        return (_part(bare, 0, start), _part(bare, start, __text_size(bare)));
    }
}

export extend Path with ToString;

_without_slashes(path: __text): __text {
    var end = __text_size(path);
    while (end > 0 && __text_byte(path, end - 1) == 47) { end--; }
    return _text_before(path, end);
}
