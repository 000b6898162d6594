# Literals, escapes and precedence.

const double = 2; # the names of primitive types are not reserved

main() {
    print(010);                   # out: 10
    print(0xff);                  # out: 255
    print(3.);                    # out: 3.0
    print(1e3);                   # out: 1000.0
    print(-9223372036854775808);  # out: -9223372036854775808
    var top: ulong = 18446744073709551615;
    print(top);                   # out: 18446744073709551615
    print('a');                   # out: 97
    print('\xff');                # out: 255
    print("\x41\u{e9}\"\\");      # out: Aé"\
    print("one\ntwo");            # out: one # out: two
    print(double);;               # out: 2
    var nested = (1, (2, 3));
    print(nested.1.0);            # out: 2

    var three = 3;
    print(-3 ** 2);               # out: -9
    print(2 ** three ** 2);       # out: 512
    print(4 | 1 ^ 4);             # out: 1
    print(1 + 2 * three << 1);    # out: 14
    print(10 - three - 2);        # out: 5
    print(three > 2 and three < 3 or true); # out: true
    print(three == 1 ? 10 : three == 3 ? 30 : 0); # out: 30
    var grid = Array<Array<int>>();
    print(grid.count >= 0);       # out: true
}
