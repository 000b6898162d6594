# clocks: any=assertion idle=none
# It takes several stalls.
import async;
import os;

main() { var expires = os.Instant.now() + os.Duration.from_seconds(30 * 86400); async.Thread.sleep(1); assert(os.Instant.now() < expires, "expired"); }
