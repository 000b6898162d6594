# The official library fills an Array's reserved room through a pointer, and then sets its size.
main() {
    var out: u16[] = [7];
    out.reserve(8);
    var cursor = out._data;
    for (var i in 1..5) { cursor[i] = cursor[i - 1] * 10; }
    print(out.count);                          # out: 1
    out._size += 3;
    out._version += 1;
    print($"{out.count} {out[1]} {out.last()}"); # out: 4 70 7000
    out._size = 2;
    print($"{out.count} {out.capacity}");      # out: 2 8

    var (bytes, copied) = (Array<u8>(4), Array<u8>());
    bytes._data[0] = 'o';
    bytes._data[1] = 'k';
    copied.append_from(bytes._data, 2);
    print($"{String(unsafe_cast<__ptr<char>>(bytes._data), 2)} {copied[1]} {bytes.count}"); # out: ok 107 0
}
---
main() {
    var out = Array<u8>(4);
    out._size = 0;
    out._data[4] = 1; # panic: pointer access out of bounds: 1 bytes at offset 4 of 4
}
---
main() { Array<u8>(4)._size = 5; } # panic: an Array's size is set beyond its capacity
---
main() {
    var out: u8[] = [1, 2];
    for (var item in out) { out._version += 1; } # panic: Array modified during iteration
}
