# A thread can end the program before main prints, although the two touch nothing in common.
# outcomes: (exit 3), late, late(exit 3)
import async;
import process;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    async.Thread.spawn(() => {
        x.exchange(1);
        process.exit(3);
    });
    y.exchange(1);
    y.exchange(2);
    print("late");
}
