# Into strings and arrays.
where(place: __ptr<char> = __caller_location()): String { return String(place).split("/").last(); }
positive(n: int, place: __ptr<char> = __caller_location()) { assert(n > 0, "positive", place); expect_equal(n, n, location = place); }

main() {
    print(where()); # out: pointers.pep:6:11
    positive(1);
    var word = "pear";
    var raw = unsafe_cast<__ptr<u8>>(word.c_str());
    raw[0] = 'b';
    print($"{word} {(raw + 2)[1]} {raw[4]} {String(raw + 1, 2)} {raw == word.c_str()} {raw + 1 != raw} {raw != __null}"); # out: bear 114 0 ea true true true

    var words: u32[] = [0x04030201, 5];
    __ptr<u8> bytes = words.data();
    bytes[5] = 1;
    var tail = Array<u8>();
    tail.append_from(bytes + 2, 3);
    print($"{tail[0]} {tail[2]} {words[1]} {(words.data() as __ptr<void>)[3]} {Array<int>().data() == __null}"); # out: 3 5 261 4 true

    var names = ["a", "b"];
    var cursor = names.data();
    cursor++;
    cursor[0] = cursor[-1] + "!";
    print(names[1]); # out: a!
    print($"{unsafe_cast<u32>(1.5 as float):x} {unsafe_cast<float>(1 as u32)} {unsafe_cast<double>(0x4000000000000000)} {unsafe_cast<int>(4294967295 as uint)}"); # out: 3fc00000 1e-45 2.0 -1
    print(unsafe_cast<long>(unsafe_cast<__ptr<int>>(8) + 1)); # out: 12
}
---
# The C library.
extern void* malloc(ulong size);
extern void* calloc(ulong count, ulong size);
extern void* realloc(void* p, ulong size);
extern void free(void* p);
extern void memcpy(void* to, void* from, ulong n);
extern int strcmp(char* a, char* b);
extern char* strstr(char* s, char* part);
extern void* gmtime_r(long* time, void* parts);
[Link(name = "strlen")] extern ulong size_of_text(char* s);

[Value] struct Pair { var left: int; var name: String; }


main() {
    var owner = Handle<__ptr<void>>(malloc(4), (p) => { free(p); print("freed"); });
    memcpy(owner.value, "abc", 4);
    print($"{size_of_text(owner.value)} {strcmp(owner.value, "abd") < 0} {String(strstr(owner.value, "bc"))}"); # out: 3 true bc

    __ptr<__ptr<char>> table = calloc(2, sizeof<__ptr<char>>());
    table[1] = "kept";
    table = realloc(table, 64);
    print($"{table[0] == __null} {String(table[1])}"); # out: true kept

    __ptr<Pair> pairs = calloc(2, sizeof<Pair>());
    var pair = pairs[1];
    pair.name = "second";
    pairs[1] = pair;
    print(pairs[1].name); # out: second

    var moment: long[] = [951782400 + 3723];
    __ptr<int> parts = malloc(56);
    gmtime_r(moment.data(), parts);
    print($"{parts[5]}-{parts[4]}-{parts[3]} {parts[2]}:{parts[1]}:{parts[0]} {parts[6]} {parts[7]}"); # out: 100-1-29 1:2:3 2 59
} # out: freed
---
main() { print("abc".c_str()[4]); } # panic: pointer access out of bounds: 1 bytes at offset 4 of 4
---
main() { __ptr<int> p = _pep_malloc(6); p[1] = 0; } # panic: pointer access out of bounds: 4 bytes at offset 4 of 6
---
main() { __ptr<int> p = _pep_malloc(4); _pep_free(p); p[0] = 1; } # panic: use of memory after it was freed
---
main() { var p = _pep_malloc(4); _pep_free(p); _pep_free(p); } # panic: memory is freed twice
---
main() { _pep_free(_pep_malloc(4) + 1); } # panic: free of a pointer that malloc did not return
---
main() { var p: __ptr<int>; print(p[2]); } # panic: access through a null pointer
---
main() { __ptr<char> p = "abc"; p[0] = 0; } # panic: write through a pointer to a string literal
---
main() { var s = "a"; var p = s.c_str(); s += "b"; print(p[0]); } # panic: use of a pointer into a String that has grown since
---
main() { var a = [1]; var p = a.data(); a.resize(100, 0); print(p[0]); } # panic: use of a pointer into an Array that has grown since
---
extern int* malloc(ulong size);
main() { print(malloc(4)[0]); } # panic: read of memory that was never written
---
extern void memcpy(void* to, void* from, ulong n);
main() { var p = _pep_malloc(4); memcpy(p + 1, p, 2); } # panic: memcpy between ranges that overlap
