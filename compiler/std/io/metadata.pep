# Metadata.

export type Mode = uint;
export type Offset = long;

export enum FileType { File, Directory, Symlink, Other }

export struct Metadata {
    var size: ulong;
    var file_type: FileType = FileType.Other;
    var is_file: bool;
    var is_directory: bool;
    var is_symlink: bool;
    var read_only: bool;
    var modified: long;
    var accessed: long;
    var created: long? = Optional<long>.Empty;
    var permissions: Mode;

    # The permissions after a change. Only the owner gains writing, and only readers running.
    _read_only(wanted: bool): Mode { return wanted ? permissions & ~(146 as Mode) : permissions | 128; }
    _executable(wanted: bool): Mode { return wanted ? permissions | (permissions & 292) >> 2 : permissions & ~(73 as Mode); }
}

const _MODE_BITS: Mode = 4095;

# What a program may set of a file, in the order that package system knows.
enum _Stamp { Mode, Modified, Accessed }

# Those that a program has set of a simulated file.
[Value]
struct _Stamps {
    var mode: Mode?;
    var modified: long?;
    var accessed: long?;
}

# Of the open file, or else of the path.
_stamp(handle: long, path: __text, stamp: _Stamp, value: long): IoResult<void> {
    return _io_done(__simulated() ? _disk_stamp(handle, path, stamp, value) : __file_stamp(handle, path, stamp as int, value));
}

# The kinds of thing at a path, which package given shares.
const _PLAIN = 1;
const _FOLDER = 2;
const _LINK = 3;
const _SPECIAL = 4;

_file_type(kind: long): FileType {
    return match (kind) { 1 => FileType.File, 2 => FileType.Directory, 3 => FileType.Symlink, else => FileType.Other };
}

[Value]
struct _Status {
    var kind: long; # or an error
    var size: ulong;
    var permissions: Mode;
    var modified: long;
    var accessed: long;
    var stamps: _Stamps;

    metadata(): IoResult<Metadata> {
        if (kind < 0) { return _io_failure<Metadata>(kind); }
        if (__simulated()) { _invent(); }
        var made = Metadata();
        made.file_type = _file_type(kind);
        made.is_file = kind == _PLAIN;
        made.is_directory = kind == _FOLDER;
        made.is_symlink = kind == _LINK;
        made.size = size;
        made.permissions = permissions;
        made.read_only = (permissions & 146) == 0;
        made.modified = modified;
        made.accessed = accessed;
        return IoResult<Metadata>.Ok(made);
    }

    [__Assumes("metadata gives every file the mode 644, every folder 755 and the size 0, and both the times 2020-01-01 00:00 UTC, unless the program set them")]
    _invent() {
        permissions = stamps.mode.value_or(kind == _FOLDER ? 493 : 420);
        modified = stamps.modified.value_or(1577836800000000000);
        accessed = stamps.accessed.value_or(1577836800000000000);
    }
}

# Of the open file, or else of the path.
_real_status(handle: long, path: __text, follow: bool): _Status {
    var (status, answer) = (_Status(), Array<u8>());
    status.kind = __file_status(handle, path, follow, answer._items);
    if (status.kind < 0) { return status; }
    var numbers = _split(_text_of(answer), " ");
    status.size = ulong.parse(numbers[0]).value();
    status.permissions = uint.parse(numbers[1]).value();
    status.modified = long.parse(numbers[2]).value();
    status.accessed = long.parse(numbers[3]).value();
    return status;
}
