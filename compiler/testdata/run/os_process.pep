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
