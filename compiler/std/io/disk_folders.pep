# Folders, metadata and seeking on the simulated disk.

extend _Disk {
    # The one spelling of a path, or nothing if its folder is not there.
    locate(spelt: __text): __text {
        var path = __given_path(spelt);
        if (!has_folders || __text_size(path) > 0 && !hides(path)) { return path; }
        var slash = __text_find_last(spelt, "/");
        if (slash < 0) { return ""; }
        var folder = locate(_text_before(spelt, slash.max(1)));
        if (kind(folder) != _IS_A_FOLDER) { return ""; }
        var name = _text_after(spelt, slash + 1);
        if (__text_size(name) == 0 || __text_equal(name, ".")) { return folder; }
        if (__text_equal(name, "..")) { return _folder_of(folder); }
        path = __text_concat(_inside(folder), name);
        return hides(path) ? path : __given_path(path);
    }

    # Whether the program has made or removed a folder above the path, so that no real file shows there.
    hides(path: __text): bool {
        while (has_folders && __text_size(path) > 1) {
            path = _folder_of(path);
            if (index(path).1) { return true; }
        }
        return false;
    }

    real_kind(path: __text): long { return hides(path) ? _NOT_FOUND : __given_kind(path); }

    link_folder(path: __text) {
        var folder = _Contents("");
        folder.is_folder = true;
        has_folders = true;
        link(path, folder);
    }

    create_folder(spelt: __text, mode: Mode): long {
        spelt = follow(_bare(spelt), false);
        var (path, found) = (locate(spelt), status(spelt));
        if (_is_present(found)) { return _EXISTS; }
        if (__text_size(path) == 0 || found != _NOT_FOUND) { return found; }
        link_folder(path);
        if (mode != 511) { contents(path, false).stamps.mode = _masked(mode); }
        return 0;
    }

    remove_folder(spelt: __text): long {
        var (found, listing) = list(spelt);
        if (found < 0) { return found; }
        spelt = follow(_bare(spelt), false);
        if (is_link(locate(spelt))) { return _NOT_A_FOLDER; }
        if (__text_size(listing) > 0) { return _NOT_EMPTY; }
        return unlink(spelt);
    }

    unlink(spelt: __text): long {
        var path = locate(follow(spelt, false));
        has_folders = true;
        link(path, __null);
        return 0;
    }

    list(spelt: __text): (long, __text) {
        spelt = follow(spelt, true);
        var listing: __text = "";
        var found = status(spelt);
        if (found != _IS_A_FOLDER) { return (found == 0 ? _NOT_A_FOLDER : found, listing); }
        var prefix = _inside(locate(__text_concat(spelt, "/")));
        var entries = Array<String>();
        if (!hides(__text_concat(prefix, "."))) {
            for (var (kind, name) in _listed(__given_file(prefix))) {
                if (!index(__text_concat(prefix, name)).1) { entries.append($"{__string(name)}\0{kind}"); }
            }
        }
        for (var at in index(prefix).0..paths.count) {
            if (!__text_equal(_text_before(paths[at], __text_size(prefix)), prefix)) { break; }
            var name = _text_after(paths[at], __text_size(prefix));
            if (files[at] !== __null && __text_find(name, "/", 0) < 0) { entries.append($"{__string(name)}\0{files[at].is_folder ? _FOLDER : files[at].is_link ? _LINK : _PLAIN}"); }
        }
        entries.sort();
        for (var entry in entries) {
            var (name, kind) = entry.split_once("\0").value();
            listing = __text_append(listing, $"{kind}{name}/"._text);
        }
        return (0, listing);
    }

    is_link(path: __text): bool {
        if (own_link(path) !== __null) { return true; }
        if (__text_size(path) <= 1 || index(path).1 || hides(path)) { return false; }
        var prefix = _inside(_folder_of(path));
        var entry = $"/{_LINK}{__string(_text_after(path, __text_size(prefix)))}/";
        return __text_find(__text_concat("/", __given_file(prefix)), entry._text, 0) >= 0;
    }

    describe(spelt: __text, follows: bool): _Status {
        spelt = follow(spelt, follows);
        var (path, found, result) = (locate(spelt), status(spelt), _Status());
        if (own(path) !== __null) { result.stamps = own(path).stamps; }
        if (!follows && is_link(path)) {
            result.kind = _LINK;
        } else if (found == _IS_A_FOLDER) {
            result.kind = _FOLDER;
        } else if (found == 0) {
            result.kind = __text_equal(path, "/dev/null") ? _SPECIAL : _PLAIN;
            if (__uses("_Status.metadata")) {
                var (at, known) = index(path);
                result.size = __text_size(known ? files[at].bytes : __given_file(path));
            }
        } else {
            result.kind = found;
        }
        return result;
    }

    describe(handle: long): _Status {
        var (open, result) = (file(handle, _READS | _WRITES), _Status());
        if (open === __null) {
            result.kind = handle < 0 ? handle : _SPECIAL;
        } else if (open.contents === __null) {
            result.kind = _FOLDER;
        } else {
            result.kind = open.contents.discards ? _SPECIAL : _PLAIN;
            result.size = __text_size(open.contents.bytes);
            result.stamps = open.contents.stamps;
        }
        return result;
    }

    # Null unless the program has made or opened what is at the path.
    own(path: __text): _Contents {
        var (at, known) = index(path);
        return known ? files[at] : __null;
    }

    # Of the open file, or else of the path.
    stamp(handle: long, spelt: __text, stamp: _Stamp, value: long): long {
        var target: _Contents = __null;
        if (handle == -1) {
            spelt = follow(spelt, true);
            var (path, found) = (locate(spelt), status(spelt));
            if (found != 0 && found != _IS_A_FOLDER) { return found; }
            target = found == 0 ? contents(path, true) : own(path);
        } else if (handle < 0) {
            return handle;
        } else if (handle >= _FIRST_FILE) {
            target = file(handle, _READS | _WRITES).contents;
        }
        if (target === __null) { __unmodelled("the program sets the mode or a time of a standard stream, an open folder or a real one"); }
        match (stamp) {
            Mode => { target.stamps.mode = _some(value as Mode); }
            Modified => { target.stamps.modified = _some(value); }
            Accessed => { target.stamps.accessed = _some(value); }
        }
        return 0;
    }

    resolve(spelt: __text): (long, __text) {
        spelt = follow(spelt, true);
        var (path, found) = (locate(spelt), status(spelt));
        if (found == _IS_A_FOLDER) { return (0, locate(__text_concat(spelt, "/"))); }
        if (is_link(path)) { __unmodelled("the program canonicalizes a link to a file"); }
        return (_is_present(found) ? 0 : found, path);
    }

    seek(handle: long, offset: long, origin: int): long {
        if (handle < 0) { return handle; }
        if (handle < _FIRST_FILE) { __unmodelled("the program seeks in a standard stream"); }
        var open = file(handle, _READS | _WRITES);
        var base = origin == 0 ? 0 : origin == 1 ? open.position : describe(handle).size;
        var position = offset.saturating_add(base as long);
        if (position < 0 || origin < 0 || origin > 2) { return _INVALID; }
        open.position = position;
        return position;
    }

    resize(handle: long, size: ulong): long {
        var open = file(handle, _WRITES);
        if (open === __null) { return handle < 0 ? handle : _INVALID; }
        var bytes = _text_before(open.contents.bytes, size);
        while (__text_size(bytes) < size) { bytes = __text_append(bytes, "\0"); }
        open.contents.change(bytes);
        return 0;
    }
}

_folder_of(path: __text): __text { return _text_before(path, __text_find_last(path, "/").max(1)); }
_inside(folder: __text): __text { return __text_concat(_without_slashes(folder), "/"); }
_bare(path: __text): __text { return _text_before(path, __text_size(_without_slashes(path)).max(1)); }

_disk_create_folder(path: __text, mode: Mode): long { return _done_with(path, __enter(_disk).create_folder(path, mode)); }
_disk_remove_folder(path: __text): long { return _done_with(path, __enter(_disk).remove_folder(path)); }
_disk_remove_link(path: __text): long { return _done_with(path, __enter(_disk).unlink(path)); }
_disk_status(path: __text, follow: bool): _Status { return _done_with(path, __enter(_disk).describe(path, follow)); }
_disk_metadata(handle: long): _Status { return _done_with("", __enter(_disk).describe(handle)); }
_disk_seek(handle: long, offset: long, origin: int): long { return _done_with("", __enter(_disk).seek(handle, offset, origin)); }
_disk_set_length(handle: long, size: ulong): long { return _done_with("", __enter(_disk).resize(handle, size)); }

[__Assumes("of the modes that the program sets, only a file's own bits for reading and writing refuse anything")]
_disk_stamp(handle: long, path: __text, stamp: _Stamp, value: long): long { return _done_with(path, __enter(_disk).stamp(handle, path, stamp, value)); }

_disk_list(path: __text, into: u8[]): long { return _delivered(_done_with(path, __enter(_disk).list(path)), into); }
_disk_resolve(path: __text, into: u8[]): long { return _delivered(_done_with(path, __enter(_disk).resolve(path)), into); }

_delivered(answer: (long, __text), into: u8[]): long { return answer.0 < 0 ? answer.0 : _append_text(into, answer.1); }
