# outcomes: the first line is longer than a block of the output which has 56 bytes; end
import async;

main() {
    async.Thread.spawn(() => { print("the first line is longer than a block of the output which has 56 bytes;"); }).join();
    print("end");
}
