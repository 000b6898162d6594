# The fixtures that a test has without an import.

import io;
import process;

export struct TempFolder {
    const path: io.Path;

    construct(name: String) {
        path = io.Directory.temp().join($"pepper_test_{name}_{process.id()}");
        io.Directory.remove_all(path);
        if (io.Directory.create_all(path) is Err(error)) { panic($"cannot make the test folder '{path}': {error.message}"); }
    }

    destruct { io.Directory.remove_all(path); }
}

# It exempts what the body allocates from the check for leaks, which we do not make.
export keep_for_the_program(body: () => void) { body(); }
