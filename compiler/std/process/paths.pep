# Where the process is, and where programs are.

import io;
import os;

export working_directory(): io.IoResult<io.Path> { return io.Directory.current(); }
export change_working_directory(path: io.Path): io.IoResult<void> { return io.Directory.set_current(path); }

export executable_path(): io.IoResult<io.Path> {
    if (__simulated()) { __unmodelled("the program asks for the path of its executable"); }
    return io.Path(os._fact("executable", "")).canonicalize();
}

export is_executable(path: io.Path): bool {
    if (path.metadata() is Ok(found)) { return found.is_file && (found.permissions & 73) != 0; }
    return false;
}

export find_executable(name: String): io.Path? {
    if (name.contains("/")) { return _if_executable(io.Path(name)); }
    for (var folder in os.environment("PATH").value_or("").split(":")) {
        if (!folder.is_empty && is_executable(io.Path(folder).join(name))) { return _some(io.Path(folder).join(name)); }
    }
    return Optional<io.Path>.Empty;
}

export find_companion(name: String): io.Path? {
    var folder = executable_path().ok_or(io.Path()).parent();
    var beside = folder ? _if_executable(folder.value().join(name)) : folder;
    return beside ? beside : find_executable(name);
}

_if_executable(path: io.Path): io.Path? { return is_executable(path) ? _some(path) : Optional<io.Path>.Empty; }
