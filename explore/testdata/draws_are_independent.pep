# A step branches only once, so two draws are two steps.
# outcomes: false false, false true, true false, true true
import random;

main() { print($"{random.next_bool()} {random.next_bool()}"); }
