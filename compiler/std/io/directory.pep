# Directory and its entries.

export struct DirEntry {
    var path: Path = Path();
    var name: String = "";
    var file_type: FileType = FileType.Other;
    var is_file: bool;
    var is_directory: bool;
    var is_symlink: bool;

    metadata(): IoResult<Metadata> { return path.metadata(); }
}

export struct Directory {
    var path: Path = Path();

    static temp(): Path { return __simulated() ? _simulated_temp() : Path(__string(__temp_folder())); }
    static current(): IoResult<Path> { return Path(".").canonicalize(); }

    static set_current(path: Path): IoResult<void> {
        return _io_done(__simulated() ? _disk_set_current(path._name._text) : __folder_enter(path._name._text));
    }

    static symlink(target: Path, link: Path): IoResult<void> { return File.symlink(target, link); }

    static open(path: Path): IoResult<Directory> {
        var kind = path._status(true).kind;
        if (kind != _FOLDER) { return _io_failure<Directory>(kind < 0 ? kind : _NOT_A_FOLDER); }
        var opened = Directory();
        opened.path = path;
        return IoResult<Directory>.Ok(opened);
    }

    static create(path: Path, mode: Mode = 511): IoResult<void> {
        return _io_done(__simulated() ? _disk_create_folder(path._name._text, mode) : __folder_create(path._name._text, mode as int));
    }

    static create_all(path: Path, mode: Mode = 511): IoResult<void> {
        if (path.is_empty || path.is_directory()) { return IoResult<void>.Ok; }
        if (path.parent() is Value(parent)) { create_all(parent)?; }
        var made = create(path, mode);
        return made.is_err() && !path.is_directory() ? made : IoResult<void>.Ok;
    }

    static remove(path: Path): IoResult<void> {
        return _io_done(__simulated() ? _disk_remove_folder(path._name._text) : __folder_remove(path._name._text));
    }

    static remove_all(path: Path): IoResult<void> {
        var kind = path._status(false).kind;
        if (kind < 0) { return _io_failure<void>(kind); }
        if (kind == _LINK && __simulated()) { return _io_done(_disk_remove_link(path._name._text)); }
        if (kind != _FOLDER) { return File.remove(path); }
        for (var entry in _entries(path)?) { remove_all(entry.path)?; }
        return remove(path);
    }

    [__Assumes("a folder lists its entries in order of name")]
    entries(): IoResult<DirEntry[]> { return _entries(path); }

    iterate(): DirectoryIterator { return DirectoryIterator(path); }
}

export extend Directory with Iterable<IoResult<DirEntry>>;

export struct DirectoryIterator {
    var _folder: Directory = Directory();
    var _listed: IoResult<DirEntry[]>;
    var _taken: ulong;

    construct(path: Path) { _folder.path = path; }

    next(): bool {
        if (_taken == 0) { _listed = _folder.entries(); }
        _taken++;
        return _taken <= (_listed.is_ok() ? _listed.value().count : 1);
    }

    current(): IoResult<DirEntry> { return IoResult<DirEntry>.Ok((_listed?)[_taken - 1]); }
}

export extend DirectoryIterator with Iterator<IoResult<DirEntry>>;

# A listing has, for each entry, a byte for its kind, its name and a slash.
_entries(folder: Path): IoResult<DirEntry[]> {
    var listing = Array<u8>();
    _io_done(__simulated() ? _disk_list(folder._name._text, listing) : __folder_list(folder._name._text, listing._items))?;
    var entries = Array<DirEntry>();
    for (var (kind, name) in _listed(_text_of(listing))) {
        var entry = DirEntry();
        entry.name = __string(name);
        entry.path = folder.join(entry.name);
        entry.file_type = _file_type(kind);
        entry.is_file = kind == _PLAIN;
        entry.is_directory = kind == _FOLDER;
        entry.is_symlink = kind == _LINK;
        entries.append(entry);
    }
    return IoResult<DirEntry[]>.Ok(entries);
}

_listed(listing: __text): (long, __text)[] {
    var entries = Array<(long, __text)>();
    for (var entry in _split(listing, "/")) {
        if (!entry.is_empty) { entries.append(((__text_byte(entry._text, 0) - 48) as long, _text_after(entry._text, 1))); }
    }
    return entries;
}

const _SIMULATED_TEMP = "/simulated-tmp";

[__Assumes("Directory.temp() is /simulated-tmp, a folder that starts empty")]
_simulated_temp(): Path { return Path(_SIMULATED_TEMP); }
