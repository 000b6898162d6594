# The ASCII classes of byte and char.

trait _Character {
    is_digit(): bool { return _between(this, '0', '9'); }
    is_hex_digit(): bool { return _digit(this) < 16; }
    is_upper(): bool { return _between(this, 'A', 'Z'); }
    is_lower(): bool { return _between(this, 'a', 'z'); }
    is_alphabetic(): bool { return this.is_upper() || this.is_lower(); }
    is_alphanumeric(): bool { return this.is_alphabetic() || this.is_digit(); }
    is_whitespace(): bool { return this == ' ' || _between(this, '\t', '\r'); }
    is_blank(): bool { return this == ' ' || this == '\t'; }
    is_graphic(): bool { return _between(this, '!', '~'); }
    is_printable(): bool { return _between(this, ' ', '~'); }
    is_punctuation(): bool { return this.is_graphic() && !this.is_alphanumeric(); }
    is_ascii(): bool { return _between(this, 0, 127); }
    is_control(): bool { return this.is_ascii() && !this.is_printable(); }
    to_upper(): this { return this.is_lower() ? this - 32 : this; }
    to_lower(): this { return this.is_upper() ? this + 32 : this; }

    digit_value(base: int = 10): int? {
        _require_base(base);
        if (_digit(this) >= base) { return Optional<int>.Empty; }
        return _some(_digit(this));
    }
}

export extend byte with _Character;
export extend char with _Character;

_between(c: byte, low: byte, high: byte): bool { return c >= low && c <= high; }

# The value of a digit in base 36, or 36 for anything else.
_digit(c: byte): int {
    if (c.is_digit()) { return c - '0'; }
    if (c.is_alphabetic()) { return c.to_lower() - 'a' + 10; }
    return 36;
}
