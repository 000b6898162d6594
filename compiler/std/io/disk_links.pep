# The symbolic links that a program makes on the simulated disk, and its working folder.
# Both only change what a path means, so each call starts by spelling its path without them.

const _MOST_LINKS = 40; # in one path, as on Linux

extend _Disk {
    # A link at the very end of the path stays, unless to_the_end.
    follow(spelt: __text, to_the_end: bool): __text {
        if (__uses("Directory.set_current")) {
            if (__text_size(spelt) > 0 && __text_size(current) > 0) { spelt = _beside(_inside(current), spelt); }
        }
        if (__uses("File.symlink")) {
            var (start, followed) = (0 as ulong, 0);
            while (start < __text_size(spelt)) {
                var slash = __text_find(spelt, "/", start);
                var end = slash < 0 ? __text_size(spelt) : slash as ulong;
                var found = end > start && (slash >= 0 || to_the_end) ? own_link(locate(_text_before(spelt, end))) : __null;
                if (found === __null) {
                    start = end + 1;
                    continue;
                }
                if (followed++ == _MOST_LINKS) { __unmodelled("the program follows a circle of symbolic links"); }
                spelt = __text_concat(_beside(_text_before(spelt, start), found.bytes), _text_after(spelt, end));
                start = 0;
            }
        }
        return spelt;
    }

    own_link(path: __text): _Contents {
        var found = own(path);
        return found !== __null && found.is_link ? found : __null;
    }

    symlink(target: __text, spelt: __text): long {
        spelt = follow(spelt, false);
        var (path, found) = (locate(spelt), status(spelt));
        if (__text_size(target) == 0) { return _NOT_FOUND; }
        if (_is_present(found) || is_link(path)) { return _EXISTS; }
        if (__text_size(path) == 0 || found != _NOT_FOUND) { return found; }
        var made = _Contents(target);
        made.is_link = true;
        link(path, made);
        return 0;
    }

    read_link(spelt: __text): (long, __text) {
        spelt = follow(spelt, false);
        var (path, found) = (locate(spelt), status(spelt));
        if (own_link(path) !== __null) { return (0, own_link(path).bytes); }
        if (is_link(path)) { __unmodelled("the program reads a symbolic link that it did not make"); }
        return (_is_present(found) ? _INVALID : found, path);
    }

    set_current(spelt: __text): long {
        var (found, path) = resolve(spelt);
        if (found < 0) { return found; }
        if (kind(path) != _IS_A_FOLDER) { return _NOT_A_FOLDER; }
        current = path;
        return 0;
    }
}

# What a path means to someone in a folder, which is empty or ends in a slash.
_beside(folder: __text, path: __text): __text { return __text_byte(path, 0) == '/' ? path : __text_concat(folder, path); }

_disk_symlink(target: __text, path: __text): long { return _done_with(path, __enter(_disk).symlink(target, path)); }
_disk_read_link(path: __text, into: u8[]): long { return _delivered(_done_with(path, __enter(_disk).read_link(path)), into); }
_disk_set_current(path: __text): long { return _done_with(path, __enter(_disk).set_current(path)); }
