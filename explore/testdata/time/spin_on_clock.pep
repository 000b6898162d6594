# clocks: any=none idle=none 500ms=none
# Also if it spins on the clock.
import os;

main() {
    var deadline = os.Instant.now() + os.Duration.from_seconds(2);
    while (os.Instant.now() < deadline) {}
}
