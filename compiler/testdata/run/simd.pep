import [Lane, Mask, Vector] from simd;

shown<T: Lane, N>(v: Vector<T, N>): String {
    var all = "";
    for (var i in 0..v.count) { all.append(i == 0 ? $"{v[i]}" : $",{v[i]}"); }
    return all;
}

main() {
    var bytes: byte[] = [9, 250, 3, 200, 7];
    var a = Vector<byte, 4>.load(bytes, 1);
    print($"{shown(a + 10)} {shown(-a)} {shown(a << 1)} {shown(~a & 15)} {a.sum()} {a.minimum()}"); # out: 4,13,210,17 6,253,56,249 244,6,144,14 5,12,7,8 204 3
    var high = a.greater(127);
    print($"{high.to_bits()} {(~high).to_bits()} {high.any()} {high.all()} {Mask<64>(true).all()} {shown(high.select(a, Vector<byte, 4>()))}"); # out: 5 10 true false true 250,0,200,0
    var b = a;
    b[0] = 1;
    print($"{a == b} {shown(b.reverse())} {shown(a.interleave_high(b.reverse()))} {shown(a.shuffle(Vector<int, 4>(-1)))} {b.reinterpret<ushort, 2>()[0]}"); # out: false 7,200,3,1 200,3,7,1 7,7,7,7 769
    b.store(bytes.data());
    print(bytes[3]); # out: 7

    var reals = Vector<float, 4>.load([-1000.5 as float, 2.25 as float, 16 as float, 1000 as float], 0);
    print($"{shown(reals.convert<char>())} {shown(reals.convert<byte>())} {reals.abs().square_root()[1]} {(reals / 2).floor()[0] == -501}"); # out: -128,2,16,127 0,2,16,255 1.5 true
    print(shown(Vector<int, 2>(-8) >> 1)); # out: -4,-4
    Vector<byte, 4>.load(bytes, 2); # panic: vector access of 4 elements at index 2 is out of bounds for an array of 5
}
