# The environment, the system time and the process.
import os;
import process;

main() {
    print(os.environment("PEPCHECK_NO_SUCH_VARIABLE").is_empty()); # out: true
    print(os.environment("").is_empty());                          # out: true
    var agree = true;
    for (var (name, value) in os.environment_variables()) { agree = agree && os.environment(name).value() == value; }
    print(agree);                                                  # out: true
    print(process.id() > 0);                                       # out: true
    var now = os.SystemTime.now();
    print(now.unix_seconds() >= 1577836800);                       # out: true
    print(now.unix_milliseconds() / 1000 == now.unix_seconds() && now.unix_nanoseconds() / 1000000 == now.unix_milliseconds()); # out: true
}
---
import [Duration, SystemTime] from os;

main() {
    var (before, after) = (SystemTime.from_unix_nanoseconds(-1), SystemTime.from_unix_seconds(2));
    print($"{before.unix_seconds()} {before.unix_milliseconds()} {before < after} {before.duration_since(after).is_empty()}"); # out: -1 -1 true true
    var span = after.duration_since(before).value();
    print($"{span.nanoseconds()} {before + span == after} {after - span == before} {before.elapsed().is_value()}"); # out: 2000000001 true true true
}
---
# A change to the environment holds for every thread.
import async;
import os;

main() {
    os.set_environment("PEPCHECK_MODE", "a=b");
    async.Thread.spawn(() => { os.set_environment("PEPCHECK_QUIET", "0"); }).join();
    print($"{os.environment("PEPCHECK_MODE").value()} {os.environment_variables()["PEPCHECK_QUIET"]}"); # out: a=b 0
    print($"{os.environment_flag("PEPCHECK_MODE")} {os.environment_flag("PEPCHECK_QUIET")} {os.environment_flag("PEPCHECK")}"); # out: true false false
    os.set_environment("PEPCHECK_MODE", "");
    os.remove_environment("PEPCHECK_QUIET");
    print($"{os.environment("PEPCHECK_MODE").value().size} {os.environment_variables().contains("PEPCHECK_QUIET")}"); # out: 0 false
    os.set_environment("A=B", "c"); # panic: cannot change environment variable 'A=B': its name contains '=' or a NUL byte
}
