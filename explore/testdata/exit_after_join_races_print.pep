# outcomes: begun, begun late
# Main's last step joins one thread, and races with the print of another.
import async;

main(): int {
    print("begun");
    async.Thread.spawn(() => { print("late"); });
    async.Thread.spawn(() => {}).join();
    return 0;
}
