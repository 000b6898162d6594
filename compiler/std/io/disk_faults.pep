# The faults of the simulated disk; see async/faults.pep. Each is an error from the
# call's page in Linux's manual, and gives way to those that Linux finds before it.

const _TOO_MANY_FILES = -24;
const _NO_SPACE = -28;

# Linux takes a descriptor before it looks at the path, so nothing is made or emptied.
_open_or_fail(path: __text, flags: int): long {
    return _fault(_DISK, _Fault.open_fails, 1, _TOO_MANY_FILES) == _Fault.none ? _disk_open(path, flags) : _TOO_MANY_FILES;
}

# The choice is made in the task, where reports can place it, and not on the blocking pool.
[__Sealed]
_write_or_fail(handle: long, bytes: __text): long {
    var fault = _fault(_DISK, _Fault.disk_full, __text_size(bytes) < 2 ? 1 : 2, _NO_SPACE);
    if (fault == _Fault.none) { return _off_worker<long>(() => _disk_write(handle, bytes)); }
    var room = fault == _Fault.disk_full ? 0 : __text_size(bytes) / 2;
    return _off_worker<long>(() => _disk_write(handle, bytes, room));
}

# A write to a disk with room for only some of the bytes.
_disk_write(handle: long, bytes: __text, room: ulong): long {
    var (status, written) = (_NO_SPACE as long, _text_before(bytes, room));
    {
        var disk = __enter(_disk);
        var target = disk.file(handle, _WRITES);
        if (target === __null || target.contents.discards) {
            status = disk.write(handle, bytes);
        } else if (room > 0) {
            disk.write(handle, written);
        }
    }
    return _done_with(written, status);
}

# What was written can still be read, as it is from Linux's cache.
_sync_or_fail(handle: long): long {
    return handle < _FIRST_FILE || _fault(_DISK, _Fault.sync_fails, 1, _IO_FAILED) == _Fault.none ? handle : _IO_FAILED;
}

_rename_or_fail(old: __text, renamed: __text): long {
    if (_fault(_DISK, _Fault.rename_fails, 1, _NO_SPACE) == _Fault.none) { return _disk_rename(old, renamed); }
    return _disk_rename(old, renamed, _NO_SPACE);
}

# A rename that changes nothing, and fails so unless a path is at fault.
_disk_rename(old: __text, renamed: __text, failure: long): long {
    var status = failure;
    {
        var disk = __enter(_disk);
        var (source, target) = (disk.status(old), disk.status(renamed));
        if (!_is_present(source)) { status = source; } else if (target != _NOT_FOUND && !_is_present(target)) { status = target; }
    }
    return _done_with(old, status);
}
