# Each value of a small range is tried, in a Generator without a seed too.
# outcomes: 3 false, 3 true, 4 false, 4 true, 5 false, 5 true
import random;

main() {
    var own = random.Generator();
    print($"{random.next_int(3..6)} {own.next_bool()}");
}
