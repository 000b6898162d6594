# Uri: a reference as RFC 3986 defines it. The parts keep their percent-escapes.

export struct Uri {
    var scheme: String = "";
    var user_info: String?;
    var host: String?;
    var port: u16?;
    var path: String = "";
    var query: String?;
    var fragment: String?;

    static parse(text: String): Result<Uri> {
        var uri = Uri();
        if (uri._read(text) is Err(why)) { return Result<Uri>.Err($"invalid URI '{text}': {why.message}"); }
        return Result<Uri>.Ok(uri);
    }

    static decode(text: String): Result<String> {
        var bytes = Array<u8>();
        var at: ulong = 0;
        while (at < text.size) {
            var escaped = text.byte_at(at) == '%';
            if (escaped && !_is_escape(text, at)) { return Result<String>.Err($"invalid percent-escape in '{text}'"); }
            bytes.append(escaped ? _digit(text.byte_at(at + 1)) * 16 + _digit(text.byte_at(at + 2)) : text.byte_at(at));
            at += escaped ? 3 : 1;
        }
        return Result<String>.Ok(_decode_lossy(bytes));
    }

    # Escapes all but the unreserved characters of section 2.3.
    static encode(text: String): String {
        var out = String();
        for (var at in 0..text.size) {
            var c = text.byte_at(at);
            var plain = c.is_alphanumeric() || c == '-' || c == '.' || c == '_' || c == '~';
            out.append(plain ? text.substr_bytes(at, 1) : $"%{c as int:02X}");
        }
        return out;
    }

    # application/x-www-form-urlencoded, where a space is "+".
    static encode_form(pairs: Array<(String, String)>): String {
        var fields = Array<String>();
        for (var (name, value) in pairs) { fields.append($"{encode(name)}={encode(value)}".replace("%20", "+")); }
        return "&".join(fields);
    }

    static decode_form(text: String): Result<Array<(String, String)>> {
        var pairs = Array<(String, String)>();
        for (var field in text.replace("+", " ").split("&")) {
            var (name, value) = _cut(field, "=");
            if (!field.is_empty) { pairs.append((decode(name)?, decode(value.value_or(""))?)); }
        }
        return Result<Array<(String, String)>>.Ok(pairs);
    }

    is_absolute(): bool { return !scheme.is_empty; }

    authority(): String? {
        if (!host) { return host; }
        var name = host.value().contains(":") ? $"[{host.value()}]" : host.value();
        return _some(_affixed("", user_info, "@") + name + _affixed(":", port, ""));
    }

    path_and_query(): String { return (path.is_empty ? "/" : path) + _affixed("?", query, ""); }

    to_string(): String {
        var start = (is_absolute() ? scheme + ":" : "") + _affixed("//", authority(), "");
        return start + path + _affixed("?", query, "") + _affixed("#", fragment, "");
    }

    # Section 5.2.
    resolve(reference: Uri): Uri {
        var complete = reference.is_absolute() || reference.host.is_value();
        var (target, site) = (Uri(), complete ? reference : this);
        target.scheme = reference.is_absolute() ? reference.scheme : scheme;
        (target.user_info, target.host, target.port) = (site.user_info, site.host, site.port);
        (target.query, target.fragment) = (reference.query, reference.fragment);
        if (complete || reference.path.starts_with("/")) {
            target.path = _without_dots(reference.path);
        } else if (!reference.path.is_empty) {
            var folder = host && path.is_empty ? "/" : path.substr_bytes(0, path.rfind("/") + 1);
            target.path = _without_dots(folder + reference.path);
        } else {
            (target.path, target.query) = (path, reference.query ? reference.query : query);
        }
        return target;
    }

    _read(text: String): Result<void> {
        for (var at in 0..text.size) {
            if (!text.byte_at(at).is_graphic()) { return Result<void>.Err($"character {at} must be percent-encoded"); }
            if (text.byte_at(at) == '%' && !_is_escape(text, at)) { return Result<void>.Err("'%' is not followed by two hexadecimal digits"); }
        }
        (path, fragment) = _cut(text, "#");
        (path, query) = _cut(path, "?");
        var (name, rest) = _cut(path, ":");
        if (rest && !name.contains("/")) {
            if (!_is_scheme(name)) { return Result<void>.Err($"invalid scheme '{name}'"); }
            (scheme, path) = (name.lower(), rest.value());
        }
        if (!path.starts_with("//")) { return Result<void>.Ok; }
        var (site, below) = _cut(path.substr_bytes(2, path.size - 2), "/");
        path = _affixed("/", below, "");
        return _read_authority(site);
    }

    _read_authority(text: String): Result<void> {
        var (user, after) = _cut(text, "@");
        if (after) { (user_info, text) = (_some(user), after.value()); }
        var (name, digits) = _cut(text, ":");
        if (text.starts_with("[")) {
            (name, after) = _cut(text.substr_bytes(1, text.size - 1), "]");
            if (!after) { return Result<void>.Err("no ']' after an IPv6 address"); }
            (text, digits) = _cut(after.value(), ":");
            if (!text.is_empty) { return Result<void>.Err("unexpected text after the IPv6 address"); }
        }
        host = _some(name);
        var number = digits.value_or("");
        if (number.is_empty) { return Result<void>.Ok; }
        port = u16.parse(number);
        if (!port || number.size > 5 || number.starts_with("+")) { return Result<void>.Err($"invalid port '{number}'"); }
        return Result<void>.Ok;
    }
}

export extend Uri with ToString;

# What comes before the first separator, and what comes after it if there is one.
_cut(text: String, separator: String): (String, String?) {
    if (text.split_once(separator) is Value(parts)) { return (parts.0, _some(parts.1)); }
    return (text.copy(), Optional<String>.Empty);
}

_affixed<T>(before: String, part: T?, after: String): String { return part ? $"{before}{part.value()}{after}" : ""; }

_is_escape(text: String, at: ulong): bool {
    return at + 2 < text.size && text.byte_at(at + 1).is_hex_digit() && text.byte_at(at + 2).is_hex_digit();
}

_is_scheme(name: String): bool {
    for (var c in name.bytes()) {
        if (!c.is_alphanumeric() && c != '+' && c != '-' && c != '.') { return false; }
    }
    return !name.is_empty && name.byte_at(0).is_alphabetic();
}

# Section 5.2.4. Each segment that is kept has the slash before it, if there was one.
_without_dots(path: String): String {
    var (segments, kept, slash) = (path.split("/"), Array<String>(), "");
    for (var i in 0..segments.count) {
        if (segments[i] != "." && segments[i] != "..") {
            kept.append(slash + segments[i]);
            slash = "/";
            continue;
        }
        if (segments[i] == ".." && !kept.is_empty) { kept.pop(); }
        if (i + 1 == segments.count) { kept.append(slash); }
    }
    return "".join(kept);
}
