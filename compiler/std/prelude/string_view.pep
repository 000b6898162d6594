# StringView, a run of a String's bytes. Appending is a String's only change, so
# its size tells whether there was one.

[Value]
export struct StringView {
    var _source: String; # null in an empty view of nothing
    var _size: ulong;    # of the source
    var _text: __text;

    construct() {}

    construct(source: String) {
        _source = source;
        _size = source.size;
        _text = source._text;
    }

    _content(): __text {
        if (_source !== __null && _source.size != _size) { __fail("String modified while a view of it is in use"); }
        return _text;
    }

    _showing(text: __text): StringView {
        var part = this;
        part._text = text;
        return part;
    }

    var size: ulong { get { return __text_size(_content()); } }
    var length: ulong { get { return __text_length(_content()); } }
    var is_empty: bool { get { return size == 0; } }

    view(start: ulong, size: ulong): StringView {
        var text = _content();
        if (start > __text_size(text) || size > __text_size(text) - start) { __fail("String view out of bounds"); }
        if (_inside_character(text, start) || _inside_character(text, start + size)) { __fail("String view splits a code point"); }
        return _showing(__text_slice(text, start, start + size));
    }

    slice(start: ulong, end: ulong): StringView {
        if (start > end || end > length) { __fail("String slice out of bounds"); }
        var first = _skip(_text, 0, start);
        return _showing(__text_slice(_text, first, _skip(_text, first, end - start)));
    }

    trim(): StringView { return trim_start().trim_end(); }
    trim_start(): StringView { return _showing(_trim_start(_content())); }
    trim_end(): StringView { return _showing(_trim_end(_content())); }

    split(separator: String): StringView[] {
        var pieces = Array<StringView>();
        for (var piece in to_string().split(separator)) { pieces.append(_showing(piece._text)); }
        return pieces;
    }

    split_once(separator: String): (StringView, StringView)? {
        var (before, after) = to_string().split_once(separator)?;
        return _some((_showing(before._text), _showing(after._text)));
    }

    ==(other: StringView): bool { return __text_equal(_content(), other._content()); }
    ==(other: String): bool { return other !== __null && __text_equal(_content(), other._text); }
    compare(other: StringView): int { return __text_compare(_content(), other._content()); }

    to_string(): String { return __string(_frozen(_content())); }
    iterate(): StringIterator { return to_string().iterate(); }
}

export extend StringView with _Readable, Comparable, ToString;

export hash<StringView>(value: StringView): u64 { return hash(value.to_string()); }
