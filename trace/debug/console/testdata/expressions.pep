# Expressions mean what they do in the program.
import async;
import os;
main() {
    var u: uint = 1;
    var most = 2147483647;
    var neg: char = -5;
    var tenth: float = 0.1;
    var zero = 0.0;
    var pair = (count: 1, label: "z");
    var nested = [(inner: pair, weight: 2.5)];
    var (wide, tall) = ((x: 1, y: 2), (y: 3, x: 4));
    var text = "é";
    for (var i in 0..20) { text = text + text; }
    async.Thread.sleep(5);
    var started = os.Instant.now();
    var today = os.SystemTime.now();
    var (limit, ages) = (os.Duration.from_microseconds(50500), os.Duration.from_seconds(90));
    print($"{-1 < u} {u << 31} {neg >> 1} {~u} {neg / 2} {tenth == 0.1} {tenth * 3} {2 ** 10} {zero / zero} {zero / zero >= 0} {limit} {ages}");
    print("end");
}
#> thread 1 main in main at expressions.pep:5
#>      5 |     var u: uint = 1;
#> (pepcheck) break 20
#> breakpoint 1 at expressions.pep:20
#> (pepcheck) continue
#> | false 2147483648 -3 4294967294 -2 false 0.3 1024 nan false 50.5ms 90s
#> breakpoint 1
#> thread 1 main in main at expressions.pep:20
#>     20 |     print("end");
#> (pepcheck) print -1 < u
#> false
#> (pepcheck) print u << 31
#> 2147483648
#> (pepcheck) print neg >> 1
#> -3
#> (pepcheck) print ~u
#> 4294967294
#> (pepcheck) print neg / 2
#> -2
#> (pepcheck) print tenth == 0.1
#> false
#> (pepcheck) print tenth * 3
#> 0.3
#> (pepcheck) print 2 ** 10
#> 1024
#> (pepcheck) print zero / zero
#> nan
#> (pepcheck) print zero / zero >= 0
#> false
#> (pepcheck) print limit
#> 50.5ms
#> (pepcheck) print ages
#> 90s
#> (pepcheck) print limit < ages
#> true
#> (pepcheck) print started
#> Instant(5ms)
#> (pepcheck) print today
#> SystemTime(2020-01-01T00:00:00.005000001Z)
#> (pepcheck) print most + 1
#> error: integer overflow in 'int' addition
#> (pepcheck) print u - 2
#> error: integer overflow in 'uint' subtraction
#> (pepcheck) print -u
#> error: integer overflow in 'uint' negation
#> (pepcheck) print 1 << 32
#> error: shift count out of range for 'int': must be from 0 to 31
#> (pepcheck) print most + 4294967296
#> 6442450943
#> (pepcheck) print 7.5 % 2
#> 1.5
#> (pepcheck) print tenth << 1
#> error: the debugger cannot apply '<<' to 0.1 and 1
#> (pepcheck) print u && !zero
#> true
#> (pepcheck) print pair.label
#> "z"
#> (pepcheck) print nested[0].inner.count + nested[0].weight
#> 3.5
#> (pepcheck) print wide.x
#> error: label 'x' names different elements of (int, int) in this program; select by position
#> (pepcheck) print wide.0
#> 1
#> (pepcheck) print text.size
#> 2097152
#> (pepcheck) print text.length
#> 1048576
