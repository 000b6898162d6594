# The reading methods that String, StringConstant and StringView share.

trait _Readable {
    _content(): __text;

    byte_at(index: ulong): byte {
        if (index >= __text_size(_content())) { __fail("String byte_at index out of bounds"); }
        return __text_byte(_content(), index);
    }

    bytes(): u8[] {
        var made = Array<u8>();
        __buffer_add_text(made._items, _content());
        made._grew();
        return made;
    }

    find(needle: String, from: ulong = 0): long {
        if (from >= __text_size(_content())) { return -1; }
        return __text_find(_content(), needle._text, from);
    }

    rfind(needle: String): long { return __text_find_last(_content(), needle._text); }

    contains(needle: String): bool { return this.find(needle, 0) >= 0; }

    starts_with(prefix: String): bool {
        return prefix.size <= __text_size(_content()) && __text_equal(__text_slice(_content(), 0, prefix.size), prefix._text);
    }

    ends_with(suffix: String): bool {
        var size = __text_size(_content());
        return suffix.size <= size && __text_equal(__text_slice(_content(), size - suffix.size, size), suffix._text);
    }

    substr(start: ulong, count: ulong): String {
        var first = _skip(_content(), 0, start);
        return _part(_content(), first, _skip(_content(), first, count));
    }

    substr_bytes(start: ulong, size: ulong): String {
        var text = _content();
        if (start > __text_size(text) || size > __text_size(text) - start) { __fail("String substr_bytes range out of bounds"); }
        if (_inside_character(text, start) || _inside_character(text, start + size)) {
            __fail("String substr_bytes splits a code point");
        }
        return _part(text, start, start + size);
    }

    view(start: ulong, size: ulong): StringView { return StringView(this.to_string()).view(start, size); }
    slice(start: ulong, end: ulong): StringView { return StringView(this.to_string()).slice(start, end); }

    split(separator: String): String[] {
        if (separator.is_empty) { __fail("String split separator is empty"); }
        return _split(_content(), separator._text);
    }

    split_once(separator: String): (String, String)? {
        if (separator.is_empty) { __fail("String split_once separator is empty"); }
        var text = _content();
        var at = __text_find(text, separator._text, 0);
        if (at < 0) { return Optional<(String, String)>.Empty; }
        return _some((_part(text, 0, at), _part(text, at + separator.size, __text_size(text))));
    }

    join(parts: String[]): String { return _join(parts, _content()); }

    replace(from: String, to: String): String {
        if (from.is_empty) { __fail("String replace pattern is empty"); }
        return _join(_split(_content(), from._text), to._text);
    }

    lines(): String[] {
        var found = _split(_content(), "\n");
        var unended = found.pop();
        for (var line in found) {
            if (line.ends_with("\r")) { line._text = __text_slice(line._text, 0, line.size - 1); }
        }
        if (!unended.is_empty) { found.append(unended); }
        return found;
    }

    trim(): String { return __string(_trim_end(_trim_start(_content()))); }
    trim_start(): String { return __string(_trim_start(_content())); }
    trim_end(): String { return __string(_trim_end(_content())); }

    lower(): String { return _map_bytes(this.bytes(), (b: byte): byte => b.to_lower()); }
    upper(): String { return _map_bytes(this.bytes(), (b: byte): byte => b.to_upper()); }

    repeat(count: ulong): String {
        var made = String();
        var doubled = _content();
        while (count > 0) {
            if (count % 2 == 1) { made._text = __text_append(made._text, doubled); }
            count /= 2;
            if (count > 0) { doubled = __text_concat(doubled, doubled); }
        }
        return made;
    }
}

_inside_character(text: __text, at: ulong): bool { return at < __text_size(text) && (__text_byte(text, at) & 0xc0) == 0x80; }

# The offset that lies count code points after at, or the end.
_skip(text: __text, at: ulong, count: ulong): ulong {
    while (count > 0 && at < __text_size(text)) {
        at++;
        while (_inside_character(text, at)) { at++; }
        count--;
    }
    return at;
}

_character(text: __text, index: long): String {
    var length = __text_length(text) as long;
    if (length == 0 || index >= length) { __fail("String index out of bounds"); }
    var start: ulong = (index % length + length) % length;
    if (length != __text_size(text)) { start = _skip(text, 0, start); }
    return _part(text, start, _skip(text, start, 1));
}

_split(text: __text, separator: __text): String[] {
    var pieces = Array<String>();
    var start: ulong = 0;
    var at = __text_find(text, separator, 0);
    while (at >= 0) {
        pieces.append(_part(text, start, at));
        start = at + __text_size(separator);
        at = __text_find(text, separator, start);
    }
    pieces.append(_part(text, start, __text_size(text)));
    return pieces;
}

_join(parts: String[], separator: __text): String {
    var made = String();
    var i: ulong = 0;
    while (i < parts.count) {
        if (i > 0) { made._text = __text_append(made._text, separator); }
        made.append(parts[i]);
        i++;
    }
    return made;
}

_trim_start(text: __text): __text {
    var start: ulong = 0;
    while (start < __text_size(text) && __text_byte(text, start).is_whitespace()) { start++; }
    return __text_slice(text, start, __text_size(text));
}

_trim_end(text: __text): __text {
    var end = __text_size(text);
    while (end > 0 && __text_byte(text, end - 1).is_whitespace()) { end--; }
    return __text_slice(text, 0, end);
}

_map_bytes(bytes: u8[], change: (byte) => byte): String {
    for (var i in 0..bytes.count) { bytes[i] = change(bytes[i]); }
    return _string_of_bytes(bytes);
}

_string_of_bytes(bytes: u8[]): String { return __string(__text_of_bytes(bytes._items, 0, bytes.count)); }
