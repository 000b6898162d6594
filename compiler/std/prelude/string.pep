# String, StringConstant and StringBuilder.
#
# Appending may write into a text's spare room, so a text passes from one String
# to another only through __text_slice, which leaves none.

__string(text: __text): String {
    var made = String();
    made._text = text;
    return made;
}

_part(text: __text, start: ulong, end: ulong): String { return __string(__text_slice(text, start, end)); }

_frozen(text: __text): __text { return __text_slice(text, 0, __text_size(text)); }

export struct String {
    var _text: __text;

    construct() {}

    [Implicit]
    construct(text: StringConstant) { _text = _frozen(text._text); }

    var size: ulong { get { return __text_size(_text); } }
    var length: ulong { get { return __text_length(_text); } }
    var is_empty: bool { get { return __text_size(_text) == 0; } }

    _content(): __text { return _text; }

    [](idx: int): String { return _character(_text, idx); }

    append(rhs: String) { _text = __text_append(_text, rhs._text); }

    +=(rhs: String): String {
        append(rhs);
        return this;
    }

    +(rhs: String): String { return __string(__text_concat(_text, rhs._text)); }

    ==(other: String): bool {
        if (this === __null || other === __null) { return this === other; }
        return __text_equal(_text, other._text);
    }

    ==(other: StringConstant): bool { return this !== __null && __text_equal(_text, other._text); }

    compare(other: String): int { return __text_compare(_text, other._text); }

    copy(): String {
        var made = __string(_frozen(_text));
        register_copy(this, made);
        return made;
    }

    [Deprecated("use copy", "copy")]
    clone(): String { return __string(_frozen(_text)); }

    to_string(): String { return this; }

    iterate(): StringIterator { return StringIterator(this); }
}

export extend String with _Readable, Comparable, ToString, Copyable<String>;

[Value]
export struct StringConstant {
    var _text: __text;

    construct() {}

    [__Assumes("the bytes that a StringConstant is made from do not change or go while it is used")]
    construct(text: __ptr<char>, size: ulong, length: ulong) { _text = _frozen(text._text(size)); }

    var size: ulong { get { return __text_size(_text); } }
    var length: ulong { get { return __text_length(_text); } }
    var is_empty: bool { get { return __text_size(_text) == 0; } }

    _content(): __text { return _text; }

    [](idx: int): String { return _character(_text, idx); }
    +(rhs: String): String { return __string(__text_concat(_text, rhs._text)); }
    ==(other: StringConstant): bool { return __text_equal(_text, other._text); }
    ==(other: String): bool { return other == this; }

    compare(other: StringConstant): int { return __text_compare(_text, other._text); }
    compare(other: String): int { return __text_compare(_text, other._text); }
    <(other: String): bool { return this.compare(other) < 0; }
    <=(other: String): bool { return this.compare(other) <= 0; }
    >(other: String): bool { return this.compare(other) > 0; }
    >=(other: String): bool { return this.compare(other) >= 0; }
    <(other: StringConstant): bool { return this.compare(other) < 0; }
    <=(other: StringConstant): bool { return this.compare(other) <= 0; }
    >(other: StringConstant): bool { return this.compare(other) > 0; }
    >=(other: StringConstant): bool { return this.compare(other) >= 0; }

    to_string(): String { return String(this); }

    iterate(): StringIterator { return StringIterator(String(this)); }
}

export extend StringConstant with _Readable, Comparable, ToString;

# Appending is a String's only change, so its size tells whether there was one.
[Value]
export struct StringIterator {
    var _source: String;
    var _size: ulong;
    var _start: ulong;
    var _end: ulong;
    var _progress: _Progress;

    construct(source: String) {
        _source = source;
        _size = source.size;
    }

    next(): bool {
        if (_progress == _Progress.After) { return false; }
        if (_source.size != _size) { __fail("String modified during iteration"); }
        _start = _end;
        _end = _skip(_source._text, _start, 1);
        _progress = _start < _size ? _Progress.During : _Progress.After;
        return _progress == _Progress.During;
    }

    current(): String {
        _require_current(_progress, "StringIterator");
        return _part(_source._text, _start, _end);
    }
}

export extend StringIterator with Iterator<String>;

export struct StringBuilder {
    var _text: __text;

    construct(capacity: ulong = 0) {}

    var size: ulong { get { return __text_size(_text); } }
    var length: ulong { get { return __text_length(_text); } }
    var is_empty: bool { get { return __text_size(_text) == 0; } }

    append(text: String): StringBuilder {
        _text = __text_append(_text, text._text);
        return this;
    }

    clear() { _text = ""; }

    to_string(): String { return __string(_frozen(_text)); }

    copy(): StringBuilder {
        var made = StringBuilder();
        made._text = _frozen(_text);
        register_copy(this, made);
        return made;
    }
}

export extend StringBuilder with ToString, Copyable<StringBuilder>;
