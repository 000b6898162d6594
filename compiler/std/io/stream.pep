# Reader and Writer, and the iterators over a Reader.

export trait Reader {
    read(buffer: u8[], max: ulong): IoResult<ulong>;

    lines(): Lines { return Lines(this); }
    chunks(size: ulong): Chunks { return Chunks(this, size); }

    _read_text(chunk: u8[], max: ulong): IoResult<__text> { return _text_read(read(chunk, max), chunk); }
}

export trait Writer {
    write(data: u8[]): IoResult<ulong>;
    write_all(data: u8[]): IoResult<void>;

    print<T>(value: T): IoResult<void> { return write_all(to_string(value).bytes()); }
    print_line<T>(value: T): IoResult<void> { return write_all((to_string(value) + "\n").bytes()); }
}

const _LINES_CHUNK: ulong = 8192;

# Both iterators end after they have yielded an error.
export struct Lines {
    var _source: Reader; # null once it has ended
    var _chunk: u8[];
    var _unsplit: __text;
    var _current: IoResult<String>;

    construct(source: Reader) {
        _source = source;
        _chunk = Array<u8>();
    }

    next(): bool {
        # A waiting reader's state must not depend on what it read last.
        _current = __default<IoResult<String>>();
        var end = __text_find(_unsplit, "\n", 0);
        while (end < 0 && _source !== __null) {
            var read = _source._read_text(_chunk, _LINES_CHUNK);
            if (read is Err(error)) { return _yield(IoResult<String>.Err(error)); }
            if (__text_size(read.value()) == 0) { _source = __null; }
            var searched = __text_size(_unsplit);
            _unsplit = __text_append(_unsplit, read.value());
            end = __text_find(_unsplit, "\n", searched);
        }
        if (__text_size(_unsplit) == 0) { return false; }
        var line = _unsplit;
        if (end < 0) {
            _unsplit = "";
        } else {
            _unsplit = _text_after(line, end + 1);
            line = __text_slice(line, 0, end - (end > 0 && __text_byte(line, end - 1) == '\r'));
        }
        return _yield(_decoded(line));
    }

    current(): IoResult<String> { return _current; }

    _yield(line: IoResult<String>): bool {
        _current = line;
        if (line.is_err()) {
            _source = __null;
            _unsplit = "";
        }
        return true;
    }
}

export extend Lines with Iterator<IoResult<String>>;

export struct Chunks {
    var _source: Reader; # null once it has ended
    var _size: ulong;
    var _current: IoResult<u8[]>;

    construct(source: Reader, size: ulong) {
        if (size == 0) { __fail("Reader.chunks: the size is 0"); }
        _source = source;
        _size = size;
    }

    next(): bool {
        _current = __default<IoResult<u8[]>>();
        if (_source === __null) { return false; }
        var chunk = Array<u8>();
        var read = _source.read(chunk, _size);
        if (read.is_err() || chunk.is_empty) { _source = __null; }
        _current = read.is_ok() ? IoResult<u8[]>.Ok(chunk) : IoResult<u8[]>.Err(read.error());
        return read.is_err() || !chunk.is_empty;
    }

    current(): IoResult<u8[]> { return _current; }
}

export extend Chunks with Iterator<IoResult<u8[]>>;

# Bytes travel as a __text, which any thread may hold, whether or not they are UTF-8.

_text_of(bytes: u8[]): __text {
    if (bytes.is_empty) { return ""; }
    return __text_of_bytes(bytes._items, 0, bytes.count);
}

# What a read has put in an empty chunk, which is left empty again.
_text_read(read: IoResult<ulong>, chunk: u8[]): IoResult<__text> {
    read?;
    var bytes = _text_of(chunk);
    chunk.clear();
    return IoResult<__text>.Ok(bytes);
}

_text_after(bytes: __text, start: ulong): __text { return __text_slice(bytes, start, __text_size(bytes)); }

_text_before(bytes: __text, limit: ulong): __text { return __text_slice(bytes, 0, limit.min(__text_size(bytes))); }

_append_text(buffer: u8[], bytes: __text): long {
    __buffer_add_text(buffer._items, bytes);
    buffer._grew();
    return __text_size(bytes);
}

_decoded(bytes: __text): IoResult<String> {
    if (!__text_is_utf8(bytes)) { return _io_refusal<String>(_INVALID, "stream did not contain valid UTF-8"); }
    return IoResult<String>.Ok(__string(_frozen(bytes)));
}
