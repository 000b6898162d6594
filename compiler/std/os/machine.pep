# The machine and its user.

import async;
import io;

[__Intrinsic] __machine_fact(name: __text): __text {}

export enum OperatingSystem { Linux, Mac, Windows, Wasi, IOS, Android }

[Target(!OS(Mac) && !OS(Windows))] [__Assumes("the system is Linux")]
export system_os(): OperatingSystem { return OperatingSystem.Linux; }
[Target(OS(Mac))] [__Assumes("the system is macOS")]
export system_os(): OperatingSystem { return OperatingSystem.Mac; }
[Target(OS(Windows))] [__Assumes("the system is Windows")]
export system_os(): OperatingSystem { return OperatingSystem.Windows; }

export system_name(): String {
    return match (system_os()) { Mac => "macos", Windows => "windows", else => "linux" };
}

[Target(Arch(x64))] [__Assumes("the processor is x64")]
export architecture(): String { return "x64"; }
[Target(Arch(aarch64))] [__Assumes("the processor is aarch64")]
export architecture(): String { return "aarch64"; }

export logical_cpus(): ulong { return async.logical_cpus(); }
export physical_cpus(): ulong { return async.physical_cpus(); }

[__Assumes("os.system_version() is empty")]
export system_version(): String { return _fact("version", ""); }

[__Assumes("os.hostname() is localhost")]
export hostname(): String { return _fact("hostname", "localhost"); }

[__Assumes("os.total_memory() is 8 GiB")]
export total_memory(): ulong { return _number("memory", "8589934592"); }

[__Assumes("os.peak_memory() is 0")]
export peak_memory(): ulong { return _number("peak", "0"); }

[__Assumes("os.page_size() is 4096")]
export page_size(): ulong { return _number("page", "4096"); }

[__Assumes("os.is_elevated() is false")]
export is_elevated(): bool { return _fact("uid", "1000") == "0"; }

[__Assumes("the user database is empty, so os.user_name() is USER")]
export user_name(): String? {
    var name = _fact("user", "");
    return name.is_empty ? environment("USER") : _some(name);
}

[__Assumes("the user database is empty, so os.home_directory() is HOME")]
export home_directory(): io.Path? {
    var home = environment("HOME").value_or("");
    if (home.is_empty) { home = _fact("home", ""); }
    if (home.is_empty) { return Optional<io.Path>.Empty; }
    return _some(io.Path(home));
}

export temp_directory(): io.Path { return io.Directory.temp(); }

_fact(name: String, simulated: String): String { return __simulated() ? simulated : __string(__machine_fact(name._text)); }
_number(name: String, simulated: String): ulong { return ulong.parse(_fact(name, simulated)).value_or(0); }
