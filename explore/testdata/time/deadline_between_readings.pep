# clocks: any=panic idle=none 1ms=none 5ms=panic
# A deadline passes between the test and the subtraction.
import os;

main() {
    var deadline = os.Instant.now() + os.Duration.from_milliseconds(5);
    if (os.Instant.now() < deadline) { print(deadline - os.Instant.now()); }
}
