# IoError. Its codes are Linux's on every system, so that a schedule that one
# machine finds replays on another.

export type ErrorCode = int;
export type IoResult<T> = Result<T, IoError>;

const _NOT_PERMITTED = -1;
const _NOT_FOUND = -2;
const _INTERRUPTED = -4;
const _IO_FAILED = -5;
const _BAD_HANDLE = -9;
const _WOULD_BLOCK = -11;
const _DENIED = -13;
const _EXISTS = -17;
const _NOT_A_FOLDER = -20;
const _IS_A_FOLDER = -21;
const _INVALID = -22;
const _BROKEN_PIPE = -32;
const _NOT_EMPTY = -39;
const _NOT_SUPPORTED = -95;
const _ADDRESS_IN_USE = -98;
const _ADDRESS_NOT_AVAILABLE = -99;
const _UNREACHABLE = -101;
const _ABORTED = -103;
const _RESET = -104;
const _NOT_CONNECTED = -107;
const _TIMED_OUT = -110;
const _REFUSED = -111;
const _CANCELLED = -125;

export enum ErrorKind {
    NotFound, PermissionDenied, AlreadyExists, NotADirectory, IsADirectory, DirectoryNotEmpty, InvalidInput, Interrupted,
    ConnectionRefused, ConnectionReset, AddressInUse, AddressNotAvailable, TimedOut, Cancelled, Other,
}

export struct IoError {
    var code: ErrorCode;
    var message: String;

    construct(this.code = 0, this.message = "") {}

    is_not_found(): bool { return code == -_NOT_FOUND; }
    is_permission_denied(): bool { return code == -_DENIED || code == -_NOT_PERMITTED; }
    is_already_exists(): bool { return code == -_EXISTS; }
    is_not_a_directory(): bool { return code == -_NOT_A_FOLDER; }
    is_is_a_directory(): bool { return code == -_IS_A_FOLDER; }
    is_directory_not_empty(): bool { return code == -_NOT_EMPTY; }
    is_invalid_input(): bool { return code == -_INVALID; }
    is_interrupted(): bool { return code == -_INTERRUPTED; }
    is_connection_refused(): bool { return code == -_REFUSED; }
    is_connection_reset(): bool { return code == -_RESET || code == -_ABORTED || code == -_BROKEN_PIPE; }
    is_address_in_use(): bool { return code == -_ADDRESS_IN_USE; }
    is_address_not_available(): bool { return code == -_ADDRESS_NOT_AVAILABLE; }
    is_timed_out(): bool { return code == -_TIMED_OUT; }
    is_cancelled(): bool { return code == -_CANCELLED; }

    kind(): ErrorKind {
        var holds = [
            is_not_found(), is_permission_denied(), is_already_exists(), is_not_a_directory(), is_is_a_directory(),
            is_directory_not_empty(), is_invalid_input(), is_interrupted(), is_connection_refused(), is_connection_reset(),
            is_address_in_use(), is_address_not_available(), is_timed_out(), is_cancelled(), true,
        ];
        return ErrorKind.from_value(holds.find(true).value() as int).value();
    }
}

# The C library's words, but for a wait that was cut short. One text compiles
# faster than a case for each.
const _ERROR_MESSAGES = "
1 Operation not permitted
2 No such file or directory
4 Interrupted system call
5 Input/output error
9 Bad file descriptor
11 Resource temporarily unavailable
12 Cannot allocate memory
13 Permission denied
16 Device or resource busy
17 File exists
18 Invalid cross-device link
20 Not a directory
21 Is a directory
22 Invalid argument
23 Too many open files in system
24 Too many open files
27 File too large
28 No space left on device
30 Read-only file system
32 Broken pipe
36 File name too long
39 Directory not empty
40 Too many levels of symbolic links
89 Destination address required
90 Message too long
95 Operation not supported
97 Address family not supported by protocol
98 Address already in use
99 Cannot assign requested address
101 Network is unreachable
103 Software caused connection abort
104 Connection reset by peer
107 Transport endpoint is not connected
110 the operation timed out
111 Connection refused
113 No route to host
125 the task was cancelled
";

_io_error(status: long): IoError {
    var table = _ERROR_MESSAGES._text;
    var key = $"\n{-status} ";
    var start = __text_find(table, key._text, 0) + key.size;
    return IoError(-status, _part(table, start, __text_find(table, "\n", start)));
}

# For the official compress and archive modules.
export _io_sys_code_invalid_input(): ErrorCode { return -_INVALID; }

_io_failure<T>(status: long): IoResult<T> { return IoResult<T>.Err(_io_error(status)); }
_io_refusal<T>(status: long, message: String): IoResult<T> { return IoResult<T>.Err(IoError(-status, message)); }

_io_done(status: long): IoResult<void> {
    if (status < 0) { return _io_failure<void>(status); }
    return IoResult<void>.Ok;
}

_io_count(status: long): IoResult<ulong> {
    if (status < 0) { return _io_failure<ulong>(status); }
    return IoResult<ulong>.Ok(status);
}
