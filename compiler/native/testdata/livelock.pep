# Waits for a flag that nobody sets. With an argument, it gives up after some tries.
import async;

const ready = async.Atomic<bool>(false);

main(args: String[]): int {
    var tries = 0;
    while (!ready.load() && tries < 2) {
        print("waiting");
        if (args.count > 1) { tries++; }
    }
    return 0;
}
