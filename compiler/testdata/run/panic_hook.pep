# The hook gets the message and the user's line, whatever raises the panic.
show(message: String, location: String) { print($"{location.split(":")[1]}: {message}"); }
main() {
    set_panic_hook(show);
    var items = [3, 1];
    items.sort((a, b) => [a][0] - b);
    print(items[2]); # out: 7: Array index read out of bounds # panic: Array index read out of bounds
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n = 2147483646;
    print(++n); # out: 2147483647
    print(n++); # out: integer overflow in 'int' increment # panic: integer overflow in 'int' increment
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n: ulong = 1;
    print(n - 2); # out: integer overflow in 'ulong' subtraction # panic: integer overflow in 'ulong' subtraction
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n: long = -2;
    print(n ** 63); # out: -9223372036854775808
    print(n ** 64); # out: integer overflow in 'long' exponentiation # panic: integer overflow in 'long' exponentiation
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n = -2147483648;
    print(n / -2); # out: 1073741824
    print(n % -1); # out: integer overflow in 'int' remainder # panic: integer overflow in 'int' remainder
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n = -2147483648;
    print(-n); # out: integer overflow in 'int' negation # panic: integer overflow in 'int' negation
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n = 0;
    print(1 / n); # out: division by zero # panic: division by zero
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var n = -1;
    print(1 << n); # out: shift count out of range for 'int': must be from 0 to 31 # panic: shift count out of range for 'int': must be from 0 to 31
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var missing: () => int;
    print(missing()); # out: called a null function value # panic: called a null function value
}
---
main() {
    set_panic_hook((message, location) => { print($"{location.split(":")[1]}: {message}"); });
    print([2147483647, 1].iterate().sum()); # out: 63: integer overflow in 'int' addition # panic: integer overflow in 'int' addition
}
---
main() {
    set_panic_hook((message, _) => { print(message); });
    var missing: (int) => bool;
    var items = [1];
    items.retain(missing); # out: called a null function value # panic: called a null function value
}
