# Conversions, arithmetic and conditions.

enum Gear { Park }
struct Plain {}

constants(n: int) {
    var a = 2147483647 + 1; # error: integer overflow in 'int' addition
    var b = -9223372036854775808 / -1; # error: integer overflow in 'long' division
    var c = n % 0; # error: division by zero
    var d = 2 ** 31; # error: integer overflow in 'int' exponentiation
    var e = (1 as uint) - 2; # error: integer overflow in 'uint' subtraction
    var f = -(-2147483648); # error: integer overflow in 'int' negation
    var g: long = 9223372036854775808; # error: cannot initialize variable 'g' of type 'long' with a value of type 'ulong'
}

[Unsafe("overflow")]
wrapping(): int { return 2147483647 + 1; }

conversions(ints: int[], gear: Gear, maybe: int?) {
    var longs: long[] = ints; # error: cannot initialize variable 'longs' of type 'Array<long>' with a value of type 'Array<int>'
    var n: int = gear; # error: with a value of type 'Gear'
    var back = 1 as Gear; # error: cannot cast a value of type 'int' to 'Gear' # note: Gear.from_value
    var wrapped: int? = 3; # error: of type 'Optional<int>' # note: wrap it
    var same = gear == 0; # error: invalid operands to '==': 'Gear' and 'int'
    var equal = maybe == 3; # error: invalid operands to '=='
    var absent = maybe === __null; # error: invalid operands to '==='
    var bits = 1.5 & 1; # error: invalid operands to '&'
    var text = "n" + 1; # error: invalid operands to '+': 'String' and 'int' # note: interpolate
    var negative = -gear; # error: invalid operand to unary '-'
    if (Plain()) {} # error: 'Plain' cannot be used as a condition: declare '!!(): bool' on it
    var arms = n > 0 ? 1 : "one"; # error: this arm has type 'String', but the result has type 'int'
    var range = 0..1.5; # error: range bounds must be integers
}
