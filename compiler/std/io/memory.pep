# Streams over arrays.

export struct ByteReader {
    const _source: u8[];
    var _next: ulong;

    construct(data: u8[]) { _source = data; }

    var remaining: ulong { get { return _source.count - _next; } }

    read(buffer: u8[], max: ulong): IoResult<ulong> {
        var start = _next;
        _next += max.min(remaining);
        buffer._append_run(_source, start, _next);
        return _io_count(_next - start);
    }
}

export extend ByteReader with Reader;

export struct ByteWriter {
    var bytes: u8[] = Array<u8>();

    write(data: u8[]): IoResult<ulong> {
        bytes.append_all(data);
        return _io_count(data.count);
    }

    write_all(data: u8[]): IoResult<void> { return _io_done(write(data).value()); }
}

export extend ByteWriter with Writer;
