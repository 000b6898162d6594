import "one";
import "two";
import async;
import [absent] from "one"; # error: exports nothing named 'absent'
import [Clash] from "one"; # error: 'Clash' is imported, but this file declares it too

struct Clash {}

uses() {
    print(BOTH); # error: 'BOTH' is ambiguous
    hidden(); # error: call to undeclared function 'hidden' # note: not exported
    (1).secret(); # error: no member named 'secret' in 'int' # note: an extension that is not exported
    (1).thrice(); # error: no member named 'thrice' in 'int' # note: import 'three' to use it
    print((2).half); # error: no member named 'half' in 'int' # note: import 'three' to use it
    Dial().turn();
    Thread.sleep(1); # error: use of undeclared identifier 'Thread' # note: did you mean 'async.Thread'?
    async.Thraed.sleep(1); # error: module 'async' exports nothing named 'Thraed' # note: did you mean 'Thread'?
    __print(1, "x"); # error: call to undeclared function '__print'
}
