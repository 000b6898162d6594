# Whether a wait times out is a choice of its own, even on a private condition.
# outcomes: false/false, false/true, true/false, true/true
import async;
import random;

struct Box { var n: int; }

main() {
    var own = async.Mutex<Box>(Box());
    var never = own.condition();
    var heads = random.next_bool();
    with (var box = own.lock()) { print($"{heads}/{never.wait_for(1)}"); }
}
