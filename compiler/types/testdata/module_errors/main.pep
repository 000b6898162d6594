import "one";
import "two";
import async;
import [absent] from "one"; # error: exports nothing named 'absent'
import [Clash] from "one"; # error: 'Clash' is imported, but this file declares it too

struct Clash {}

uses() {
    print(BOTH); # error: 'BOTH' is ambiguous
    hidden(); # error: call to undeclared function 'hidden' # note: not exported
    (1).secret(); # error: no member named 'secret' in 'int'
    Thread.sleep(1); # error: use of undeclared identifier 'Thread' # note: did you mean 'async.Thread'?
    async.Thraed.sleep(1); # error: module 'async' exports nothing named 'Thraed' # note: did you mean 'Thread'?
    __print(1, "x"); # error: call to undeclared function '__print'
}
