# clocks: any=panic idle=none
# No branch depends on the time.
import os;

main() {
    var start = os.Instant.now();
    var left = 5 - (start.elapsed().seconds() as long);
    print(100 / left);
}
