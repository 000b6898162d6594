# A copy of a generator repeats its numbers, wide ones too.
# outcomes: 0 true true, 1 true true, 2 true true
import random;

request_id(from: random.Generator): ulong {
    var own = from;
    return own.next_ulong();
}

main() {
    var first = random.Generator();
    var second = first;
    var number = first.next_int(0..3);
    print($"{number} {number == second.next_int(0..3)} {request_id(first) == request_id(second)}");
}
