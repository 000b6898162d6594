# Path, and the folder for temporary files.

[Equatable]
export struct Path {
    var _name: StringConstant;

    [Implicit]
    construct(text: String = "") { _name._text = _frozen(text._text); }

    to_string(): String { return __string(_name._text); }

    # An absolute name replaces the path.
    join(name: String): Path {
        var start = to_string();
        if (start.is_empty || name.starts_with("/")) { return Path(name); }
        return Path(start + (start.ends_with("/") ? "" : "/") + name);
    }

    join(path: Path): Path { return join(path.to_string()); }

    exists(): bool { return __simulated() ? _disk_exists(_name._text) : __file_exists(_name._text); }
}

export extend Path with ToString;

export struct Directory {
    static temp(): Path { return __simulated() ? _simulated_temp() : Path(__string(__temp_folder())); }
}

[__Assumes("Directory.temp() is /tmp")]
_simulated_temp(): Path { return Path("/tmp"); }
