# Conversions, arithmetic and the methods of numbers.

type Id = long;

narrow(n: byte): byte { return n; }

main() {
    var big: Id = 4294967297;
    var low: int = big;
    print(low);                  # out: 1
    print(narrow(low + 256));    # out: 1
    var c: char = 200;
    var wide: long = c;
    print(wide);                 # out: -56
    var minus = -1;
    var unsigned: uint = minus;
    print(unsigned);             # out: 4294967295
    print(unsigned as long);     # out: 4294967295
    var real = -2.9;
    print(real as int);          # out: -2
    print(real as bool);         # out: true
    print(true + true);          # out: 2
    print(minus < [1].count);    # out: false

    print((-1 < 0, -1 < 0 as ulong, 2 <= 2, 2 >= 3, 3 > 2, 2 != 2, 'a' == 97)); # out: (true, false, true, false, true, false, true)

    var b: byte = 250;
    print(b + b);                # out: 500
    b += 10;
    print(b);                    # out: 4
    var s: short = 32767;
    s++;
    print(s);                    # out: -32768

    var seven = 7;
    print(-seven / 2);           # out: -3
    print(-seven % 2);           # out: -1
    print(-seven >> 1);          # out: -4
    print(seven << 30);          # out: -1073741824
    print(~seven);               # out: -8
    print(seven / 2.0);          # out: 3.5
    print(7.5 % 2);              # out: 1.5
    print(seven ** -1);          # out: 0
    print(minus ** -3);          # out: -1
    print(seven > 0 ? 1 : 2.5);  # out: 1.0
    print(seven === 7);          # out: true
    if (seven) { print("nonzero"); } # out: nonzero

    var single: float = 0.1;
    print(single);               # out: 0.1
    print(single as double);     # out: 0.10000000149011612
    var nothing = 0.0;
    print(1 / nothing);          # out: inf
    print(nothing / nothing);    # out: nan

    var most = 2147483647;
    print(most.wrapping_add(1));            # out: -2147483648
    print(most.checked_add(1).is_empty());  # out: true
    print(most.saturating_mul(2));          # out: 2147483647
    print(b.overflowing_sub(5));            # out: (255, true)
    print(seven.clamp(0, 5));               # out: 5
    print(minus.abs());                     # out: 1
    print(seven.count_ones());              # out: 3
    print(b.rotate_right(3));               # out: 128
    print(int.parse("-ff", 16).value());    # out: -255
    print(byte.parse("256").is_empty());    # out: true
    print(double.parse(".5").value());      # out: 0.5
    print(real.round());                    # out: -3.0
    print((seven + 9.0).square_root());     # out: 4.0
    print('7'.is_digit());                  # out: true
}
