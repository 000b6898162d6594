# File and OpenOptions. In a task, reads and writes go to the blocking pool; the
# other calls hold the worker, as they do in Pepper's own library.

# The flags of an open file, which package system shares.
const _READS = 1;
const _WRITES = 2;
const _APPENDS = 4;
const _TRUNCATES = 8;
const _CREATES = 16;
const _EXCLUSIVE = 32;
const _MODE_SHIFT = 8; # to a new file's mode plus one, or else 0

# The handles of the standard streams are below this one.
const _FIRST_FILE = 3;

export type FileHandle = int;
export type SocketHandle = int;

export enum StdStream { Input, Output, Error }
export enum SeekFrom { Start(offset: Offset), Current(offset: Offset), End(offset: Offset) }

export struct OpenOptions {
    var _flags: int;
    var _mode: int; # as in the flags

    read(v: bool): OpenOptions { return _with(_READS, v); }
    write(v: bool): OpenOptions { return _with(_WRITES, v); }
    append(v: bool): OpenOptions { return _with(_APPENDS, v); }
    truncate(v: bool): OpenOptions { return _with(_TRUNCATES, v); }
    create(v: bool): OpenOptions { return _with(_CREATES, v); }
    create_new(v: bool): OpenOptions { return _with(_EXCLUSIVE, v); }

    mode(mode: Mode): OpenOptions {
        _mode = ((mode & _MODE_BITS) as int + 1) << _MODE_SHIFT;
        return this;
    }

    open(path: Path): IoResult<File> {
        var flags = _flags;
        if (flags & _APPENDS) { flags |= _WRITES; }
        if (flags & _EXCLUSIVE) { flags |= _CREATES; }
        if (!(flags & (_READS | _WRITES))) { return _io_refusal<File>(_INVALID, "a file must be opened to read, write or append"); }
        if (flags != _READS && !(flags & _WRITES)) { return _io_refusal<File>(_INVALID, "creating or truncating a file needs write or append"); }
        return File._open(path, (flags & _CREATES) ? flags | _mode : flags);
    }

    _with(flag: int, set: bool): OpenOptions {
        _flags = set ? _flags | flag : _flags & ~flag;
        return this;
    }
}

[NotCopyable("owns an operating-system file and cannot be copied")]
export struct File {
    var _handle: long = _BAD_HANDLE;
    var _name: __text; # only if the program asks for it

    var path: Path { get { return _path(); } }

    destruct { _close_file(_handle); }

    static open(path: Path): IoResult<File> { return _open(path, _READS); }
    static create(path: Path): IoResult<File> { return _open(path, _WRITES | _CREATES | _TRUNCATES); }
    static open_with(path: Path, options: OpenOptions): IoResult<File> { return options.open(path); }

    static stdin(): File { return _of(0, "<stdin>"); }
    static stdout(): File { return _of(1, "<stdout>"); }
    static stderr(): File { return _of(2, "<stderr>"); }

    static std_file(stream: StdStream, name: String): File {
        return _of(stream == StdStream.Input ? stdin()._handle : stream as long, _frozen(name._text));
    }

    static read_bytes(path: Path): IoResult<u8[]> { return (open(path)?).read_all(); }
    static read_to_string(path: Path): IoResult<String> { return (open(path)?).read_string(); }
    static write_bytes(path: Path, data: u8[]): IoResult<void> { return _replace(path, _text_of(data)); }
    static write_text(path: Path, text: String): IoResult<void> { return _replace(path, _frozen(text._text)); }

    static rename(from: Path, to: Path): IoResult<void> {
        var (old, renamed) = (from._name._text, to._name._text);
        return _io_done(__simulated() ? _rename_or_fail(old, renamed) : __file_rename(old, renamed));
    }

    static remove(path: Path): IoResult<void> {
        return _io_done(__simulated() ? _disk_remove(path._name._text) : __file_remove(path._name._text));
    }

    static symlink(target: Path, link: Path): IoResult<void> {
        var (to, at) = (target._name._text, link._name._text);
        return _io_done(__simulated() ? _disk_symlink(to, at) : __link_create(to, at));
    }

    static copy(from: Path, to: Path): IoResult<ulong> {
        var source = open(from)?;
        if (to.canonicalize() is Ok(target)) {
            if (target == (from.canonicalize()?)) { return _io_refusal<ulong>(_INVALID, "source and destination are the same file"); }
        }
        var (copy, chunk, total) = (create(to)?, Array<u8>(), 0 as ulong);
        while ((source.read(chunk, 65536)?) > 0) {
            total += copy.write(chunk)?;
            chunk.clear();
        }
        copy.close()?;
        return IoResult<ulong>.Ok(total);
    }

    static adopt(transfer: FileTransfer): IoResult<File> {
        var handle = transfer._take();
        if (handle < 0) { return _io_refusal<File>(_BAD_HANDLE, "the transfer holds no file"); }
        return IoResult<File>.Ok(_of(handle));
    }

    read(buffer: u8[], max: ulong): IoResult<ulong> {
        var (handle, size) = (_handle, buffer.count);
        if (handle < 0) { return _io_failure<ulong>(handle); }
        var (status, bytes) = _off_worker<(long, __text)>(() => _read_file(handle, max));
        _require_unmoved(buffer, size);
        return _io_count(status < 0 ? status : _append_text(buffer, bytes));
    }

    read_all(): IoResult<u8[]> {
        var all = Array<u8>();
        while ((read(all, 65536)?) > 0) {}
        return IoResult<u8[]>.Ok(all);
    }

    read_string(): IoResult<String> { return _decoded(_text_of(read_all()?)); }

    write(data: u8[]): IoResult<ulong> {
        var size = data.count;
        var status = _write(_text_of(data));
        _require_unmoved(data, size);
        return _io_count(status);
    }

    write_all(data: u8[]): IoResult<void> {
        write(data)?;
        return IoResult<void>.Ok;
    }

    write_all(text: String): IoResult<void> { return _io_done(_write(_frozen(text._text))); }

    sync(): IoResult<void> { return _io_done(_handle < 0 ? _handle : __simulated() ? _sync_or_fail(_handle) : __file_sync(_handle)); }

    seek(position: SeekFrom): IoResult<Offset> {
        return match (position) { Start(offset) => _seek(offset, 0), Current(offset) => _seek(offset, 1), End(offset) => _seek(offset, 2) };
    }

    seek_start(pos: Offset): IoResult<Offset> { return _seek(pos, 0); }
    seek_current(delta: Offset): IoResult<Offset> { return _seek(delta, 1); }
    seek_end(delta: Offset): IoResult<Offset> { return _seek(delta, 2); }

    set_length(size: ulong): IoResult<void> { return _io_done(__simulated() ? _disk_set_length(_handle, size) : __file_resize(_handle, size)); }
    metadata(): IoResult<Metadata> { return (__simulated() ? _disk_metadata(_handle) : _real_status(_handle, "", true)).metadata(); }

    set_permissions(mode: Mode): IoResult<void> { return _stamp(_handle, "", _Stamp.Mode, mode & _MODE_BITS); }
    set_read_only(read_only: bool): IoResult<void> { return set_permissions((metadata()?)._read_only(read_only)); }
    set_executable(executable: bool): IoResult<void> { return set_permissions((metadata()?)._executable(executable)); }
    set_modified(time: long): IoResult<void> { return _stamp(_handle, "", _Stamp.Modified, time); }
    set_accessed(time: long): IoResult<void> { return _stamp(_handle, "", _Stamp.Accessed, time); }

    # A wait for a lock holds the worker.
    lock(): IoResult<void> { return _io_done(_lock(_FileLock.Exclusive, true)); }
    lock_shared(): IoResult<void> { return _io_done(_lock(_FileLock.Shared, true)); }
    try_lock(): IoResult<bool> { return _try_lock(_FileLock.Exclusive); }
    try_lock_shared(): IoResult<bool> { return _try_lock(_FileLock.Shared); }
    unlock(): IoResult<void> { return _io_done(_lock(_FileLock.None, false)); }

    is_open(): bool { return _handle >= 0; }
    close(): IoResult<void> { return _io_done(_close_file(_give_up())); }
    into_transfer(): FileTransfer { return FileTransfer(_give_up()); }

    static _of(handle: long, name: __text = ""): File {
        var file = File();
        file._handle = handle;
        if (__uses("File._path")) { file._name = name; }
        return file;
    }

    _path(): Path { return Path(__string(_name)); }

    _lock(kind: _FileLock, waits: bool): long {
        if (_handle < 0) { return _handle; }
        return __simulated() ? _lock_simulated(_handle, kind, waits) : __file_lock(_handle, kind as int, waits);
    }

    _try_lock(kind: _FileLock): IoResult<bool> {
        var status = _lock(kind, false);
        return status < 0 && status != _WOULD_BLOCK ? _io_failure<bool>(status) : IoResult<bool>.Ok(status == 0);
    }

    static _open(path: Path, flags: int): IoResult<File> {
        var handle = __simulated() ? _open_or_fail(path._name._text, flags) : __file_open(path._name._text, flags);
        if (handle < 0) { return _io_failure<File>(handle); }
        return IoResult<File>.Ok(_of(handle, path._name._text));
    }

    static _replace(path: Path, bytes: __text): IoResult<void> {
        var file = create(path)?;
        _io_done(file._write(bytes))?;
        return file.close();
    }

    _write(bytes: __text): long {
        var handle = _handle;
        if (handle < 0 || __text_size(bytes) == 0) { return handle.min(0); }
        if (handle >= _FIRST_FILE && _may_fail(_DISK)) { return _write_or_fail(handle, bytes); }
        return _off_worker<long>(() => _write_file(handle, bytes));
    }

    _seek(offset: Offset, origin: int): IoResult<Offset> {
        var position = __simulated() ? _disk_seek(_handle, offset, origin) : __file_seek(_handle, offset, origin);
        if (position < 0) { return _io_failure<Offset>(position); }
        return IoResult<Offset>.Ok(position);
    }

    _give_up(): long {
        var handle = _handle;
        _handle = _BAD_HANDLE;
        return handle;
    }
}

export extend File with Reader, Writer;

[Shared]
export struct FileTransfer {
    const _parcel: __cell<_Parcel<long>>;

    construct(handle: long) { _parcel = __cell_new(_Parcel<long>(handle)); }
    destruct { _close_file(_take()); }

    _take(): long { return _unwrap(_parcel, _BAD_HANDLE as long); }
}

# What a transfer carries to the first thread that asks for it.
struct _Parcel<T> {
    var value: T;

    construct(value: T) { this.value = value; }
}

_unwrap<T>(cell: __cell<_Parcel<T>>, nothing: T): T {
    var value = nothing;
    {
        var parcel = __enter(cell);
        value = parcel.value;
        parcel.value = nothing;
    }
    __leave(cell, 3);
    return value;
}

# Pepper's own library lends the array to the system while the task is parked.
_require_unmoved(buffer: u8[], size: ulong) {
    if (buffer.count > size) { __fail("Array: the buffer is in use by an I/O operation"); }
}

_read_file(handle: long, max: ulong): (long, __text) {
    if (__simulated()) { return _disk_read(handle, max); }
    var bytes = Array<u8>();
    var status = __file_read(handle, bytes._items, max);
    return (status, _text_of(bytes));
}

_write_file(handle: long, bytes: __text): long {
    if (!__simulated()) { return __file_write(handle, bytes); }
    if (handle >= _FIRST_FILE) { return _disk_write(handle, bytes); }
    if (handle == 0) { return _BAD_HANDLE; }
    __print(handle, bytes);
    return __text_size(bytes);
}

# The standard streams stay open.
_close_file(handle: long): long {
    if (handle < _FIRST_FILE) { return 0; }
    return __simulated() ? _disk_close(handle) : __file_close(handle);
}
