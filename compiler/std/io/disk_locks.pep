# Whole-file locks on the simulated disk, as flock(2) has them: a lock belongs to one
# opening of a file, so two in one process exclude each other. Threads wait in queue 0.

# In the order that package system knows.
enum _FileLock { None, Shared, Exclusive }

extend _Disk {
    lockable(handle: long): _OpenFile {
        var found = file(handle, _READS | _WRITES);
        if (found === __null || found.contents === __null) { __unmodelled("the program locks a folder or a standard stream"); }
        return found;
    }

    # This guards an action, so it must change nothing, as iterating over the array would.
    admits(wanting: _OpenFile, kind: _FileLock): bool {
        for (var i in 0..opened.count) {
            var other = opened[i];
            if (other === __null || other === wanting || other.contents !== wanting.contents) { continue; }
            if (other.lock == _FileLock.Exclusive || other.lock == _FileLock.Shared && kind == _FileLock.Exclusive) { return false; }
        }
        return true;
    }
}

[__Assumes("no other process locks the program's files")]
_lock_simulated(handle: long, kind: _FileLock, waits: bool): long {
    if (_disk_set_lock(handle, kind)) { return 0; }
    if (!waits) { return _WOULD_BLOCK; }
    if (__uses("_run_loosely")) {
        if (_in_loose_task()) { __unmodelled("a task holds up its worker while it waits for a file's lock"); }
    }
    _disk_lock(handle, kind);
    return 0;
}

# The old lock goes even if the new one is refused, as on Linux.
_disk_set_lock(handle: long, kind: _FileLock): bool {
    var admitted = false;
    {
        var disk = __enter(_disk);
        var file = disk.lockable(handle);
        admitted = kind == _FileLock.None || disk.admits(file, kind);
        file.lock = admitted ? kind : _FileLock.None;
        __signal(_disk, 0, true);
    }
    __leave(_disk, 3);
    return admitted;
}

_disk_lock(handle: long, kind: _FileLock) {
    {
        var disk = __enter(_disk);
        while (!disk.admits(disk.lockable(handle), kind)) { __await(_disk, 0, 0); }
        disk.lockable(handle).lock = kind;
    }
    __leave(_disk, 3);
}
