# The disk of a simulated run: what the program has changed, laid over the real
# files, which it can only read. Each call is one action on one cell.

struct _Contents {
    var bytes: __text;
    var discards: bool; # it is /dev/null
    var is_folder: bool;
    var is_link: bool; # to the path in bytes
    var stamps: _Stamps;

    construct(bytes: __text) { this.bytes = bytes; }

    change(bytes: __text) {
        this.bytes = bytes;
        if (__uses("_stamp")) { stamps.modified = Optional<long>.Empty; }
    }

    # The program owns the file, and is not root.
    permits(flags: int): bool {
        var needed: Mode = ((flags & _READS) ? 256 : 0) | ((flags & _WRITES) ? 128 : 0);
        return (stamps.mode.value_or(needed) & needed) == needed;
    }
}

struct _OpenFile {
    var contents: _Contents; # null for a folder
    var flags: int;
    var position: ulong;
    var lock: _FileLock;
}

struct _Disk {
    # In order of path, so that the order of creation leaves no trace. Null
    # contents stand for a real file that has been removed.
    var paths: __text[] = Array<__text>();
    var files: _Contents[] = Array<_Contents>();

    var opened: _OpenFile[] = Array<_OpenFile>(); # by handle, from _FIRST_FILE; never ends in null
    var input_position: ulong;
    var has_folders: bool; # one has been made or removed
    var current: __text;   # the working folder, once the program has changed it

    construct() {
        if (__uses("Directory.temp")) { link_folder(_SIMULATED_TEMP._text); }
    }

    # Where the path is, or belongs.
    index(path: __text): (ulong, bool) {
        var (low, high) = (0 as ulong, paths.count);
        while (low < high) {
            var middle = (low + high) / 2;
            var order = __text_compare(paths[middle], path);
            if (order == 0) { return (middle, true); }
            if (order < 0) { low = middle + 1; } else { high = middle; }
        }
        return (low, false);
    }

    # 0 for a file, or else the error of reading the path.
    kind(path: __text): long {
        if (__text_size(path) == 0) { return _NOT_FOUND; }
        var (at, known) = index(path);
        if (!known) { return real_kind(path); }
        return files[at] === __null ? _NOT_FOUND : files[at].is_folder ? _IS_A_FOLDER : 0;
    }

    # As kind, for a path as the program spells it. One whose folder is not there
    # has the error of the first part that cannot be gone through.
    status(spelt: __text): long {
        var path = locate(spelt);
        if (__text_size(path) > 0) { return kind(path); }
        var rest = spelt;
        while (__text_size(path) == 0) {
            var slash = __text_find_last(rest, "/");
            if (slash <= 0) { return _NOT_FOUND; }
            rest = _text_before(rest, slash);
            path = locate(rest);
        }
        var found = kind(path);
        if (found == 0) { return _NOT_A_FOLDER; }
        return found == _IS_A_FOLDER ? _NOT_FOUND : found;
    }

    # For a path of kind 0. A real file that is about to be emptied is not read.
    contents(path: __text, wanted: bool): _Contents {
        var (at, known) = index(path);
        if (known) { return files[at]; }
        var real = _Contents("");
        real.discards = __text_equal(path, "/dev/null");
        if (wanted) { real.bytes = __given_file(path); }
        link(path, real);
        return real;
    }

    link(path: __text, contents: _Contents) {
        var (at, known) = index(path);
        if (known) {
            paths.remove_at(at);
            files.remove_at(at);
        }
        if (contents !== __null || real_kind(path) != _NOT_FOUND) {
            paths.insert(at, path);
            files.insert(at, contents);
        }
    }

    open(spelt: __text, flags: int): long {
        spelt = follow(spelt, !(flags & _EXCLUSIVE));
        var path = locate(spelt);
        var found = status(spelt);
        if (__text_size(path) == 0) { return found; }
        var file = _OpenFile();
        file.flags = flags & (_READS | _WRITES | _APPENDS);
        if (found == _NOT_FOUND && (flags & _CREATES)) {
            file.contents = _Contents("");
            if (flags >> _MODE_SHIFT) { file.contents.stamps.mode = _masked(((flags >> _MODE_SHIFT) - 1) as Mode); }
            link(path, file.contents);
        } else if ((flags & _EXCLUSIVE) && _is_present(found)) {
            return _EXISTS;
        } else if (found == 0) {
            file.contents = contents(path, !(flags & _TRUNCATES));
            if (!file.contents.permits(flags)) { return _DENIED; }
            if (flags & _TRUNCATES) { file.contents.change(""); }
        } else if (found != _IS_A_FOLDER || flags != _READS) {
            return found;
        }
        var free: ulong = 0;
        while (free < opened.count && opened[free] !== __null) { free++; }
        if (free == opened.count) { opened.append(file); } else { opened[free] = file; }
        return _FIRST_FILE + free;
    }

    # Null unless the handle is open with that flag.
    file(handle: long, flag: int): _OpenFile {
        if (handle < _FIRST_FILE || handle - _FIRST_FILE >= opened.count) { return __null; }
        var found = opened[handle - _FIRST_FILE];
        if (found === __null || !(found.flags & flag)) { return __null; }
        return found;
    }

    read(handle: long, max: ulong): (long, __text) {
        var bytes: __text = "";
        if (__uses("File.stdin")) {
            if (handle == 0) {
                bytes = __given_input(input_position, max);
                input_position += __text_size(bytes);
                return (0, bytes);
            }
        }
        var source = file(handle, _READS);
        if (source === __null) { return (_BAD_HANDLE, bytes); }
        if (source.contents === __null) { return (_IS_A_FOLDER, bytes); }
        var all = source.contents.bytes;
        if (source.position < __text_size(all)) { bytes = _text_before(_text_after(all, source.position), max); }
        source.position += __text_size(bytes);
        return (0, bytes);
    }

    write(handle: long, bytes: __text): long {
        var target = file(handle, _WRITES);
        if (target === __null) { return _BAD_HANDLE; }
        if (target.contents.discards) { return __text_size(bytes); }
        var all = target.contents.bytes;
        var start = (target.flags & _APPENDS) ? __text_size(all) : target.position;
        var end = start + __text_size(bytes);
        while (__text_size(all) < start) { all = __text_append(all, "\0"); }
        if (start == __text_size(all)) {
            all = __text_append(all, bytes);
        } else {
            all = __text_concat(__text_concat(_text_before(all, start), bytes), _text_after(all, end.min(__text_size(all))));
        }
        target.contents.change(all);
        # Where an appender last wrote matters only if it reads or seeks.
        if (__uses("File._seek")) { target.position = end; }
        if (target.flags != (_WRITES | _APPENDS)) { target.position = end; }
        return __text_size(bytes);
    }

    close(handle: long) {
        opened[handle - _FIRST_FILE] = __null;
        while (!opened.is_empty && opened.last() === __null) { opened.pop(); }
    }

    rename(old_spelt: __text, new_spelt: __text): long {
        (old_spelt, new_spelt) = (follow(old_spelt, false), follow(new_spelt, false));
        var (old, renamed) = (locate(old_spelt), locate(new_spelt));
        var (source, target) = (status(old_spelt), status(new_spelt));
        if (__text_size(old) == 0) { return source; }
        if (__text_size(renamed) == 0) { return target; }
        if (source == _IS_A_FOLDER) { return _NOT_SUPPORTED; }
        if (source != 0) { return source; }
        if (target != _NOT_FOUND && target != 0) { return target; }
        var moved = contents(old, true);
        link(old, __null);
        link(renamed, moved);
        return 0;
    }

    exists(spelt: __text): long { return status(follow(spelt, true)); }

    remove(spelt: __text): long {
        spelt = follow(spelt, false);
        var path = locate(spelt);
        var found = status(spelt);
        if (__text_size(path) == 0 || found != 0 && found != _DENIED) { return found; }
        link(path, __null);
        return 0;
    }
}

# A new file's mode under the usual umask, 022.
_masked(mode: Mode): Mode? { return _some(mode & _MODE_BITS & ~(18 as Mode)); }

_is_present(kind: long): bool { return kind == 0 || kind == _IS_A_FOLDER || kind == _DENIED; }

const _disk = __cell_new(_Disk());

# Ends an action. Reports show the subject, and name the step after its function.
_done_with<T>(subject: __text, result: T): T {
    __leave(_disk, 3);
    __note(subject);
    return result;
}

_disk_exists(path: __text): bool { return _is_present(_done_with(path, __enter(_disk).exists(path))); }
_disk_open(path: __text, flags: int): long { return _done_with(path, __enter(_disk).open(path, flags)); }
_disk_write(handle: long, bytes: __text): long { return _done_with(bytes, __enter(_disk).write(handle, bytes)); }
_disk_remove(path: __text): long { return _done_with(path, __enter(_disk).remove(path)); }

_disk_rename(old: __text, renamed: __text): long {
    return _done_with(old, __enter(_disk).rename(old, renamed));
}

_disk_read(handle: long, max: ulong): (long, __text) {
    var result = __enter(_disk).read(handle, max);
    return _done_with(result.1, result);
}

_disk_close(handle: long): long {
    __enter(_disk).close(handle);
    if (__uses("File._lock")) { __signal(_disk, 0, true); }
    __leave(_disk, 3);
    return 0;
}
