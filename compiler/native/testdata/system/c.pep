import async;
import os;

extern void qsort(void* base, ulong count, ulong size, extern (void*, void*) => int compare);
[Link(name = "qsort")] extern void sort_by_address(void* base, ulong count, ulong size, void* compare);
extern int snprintf(char* buffer, ulong size, char* format, ...);
extern long strtol(char* text, char** end, int base);
extern char* strpbrk(char* text, char* any);
extern char* strtok(char* text, char* separators);
extern char* getenv(char* name);
extern int close(int descriptor);
[Target(OS(Mac))] [Link(name = "__error")] extern int* __errno_location();
[Target(!OS(Mac))] extern int* __errno_location();
extern float hypotf(float x, float y);
extern double ldexp(double x, int exponent);
extern void* malloc(ulong size);
extern void free(void* memory);
extern int no_such_function();

descending(a: __ptr<void>, b: __ptr<void>): int { return (b as __ptr<int>)[0] - (a as __ptr<int>)[0]; }

main(args: String[]) {
    if (args.count > 1) { no_such_function(); }
    var numbers = [3, -1, 20];
    for (var round in 0..100) { qsort(numbers.data(), 3, 4, descending); }
    print($"{numbers[0]} {numbers[2]}"); # out: 20 -1
    numbers.reverse();
    sort_by_address(numbers.data(), 3, 4, __function_pointer(descending));
    print(numbers[0]); # out: 20
    async.run(() => { async.spawn<void>(() => {
        var bytes: byte[] = [2, 1];
        qsort(bytes.data(), 2, 1, (a, b) => (a as __ptr<byte>)[0].compare((b as __ptr<byte>)[0]));
        print(bytes[0]); # out: 1
    }).join(); });

    var buffer = "...................." + "";
    var before = buffer.copy();
    var size = snprintf(buffer.c_str(), buffer.size, "%s %d %.1f", "pear", -7 as char, 2.5 as float);
    print($"{String(buffer.c_str(), size)} {before}"); # out: pear -7 2.5 ....................

    var (digits, end) = ("ff!", malloc(8) as __ptr<__ptr<char>>);
    print($"{strtol(digits.c_str(), end, 16)} {String(end[0])} {end[0] == digits.c_str() + 2} {String(strpbrk(digits.c_str(), "!?"))}"); # out: 255 ! true !
    free(end);

    os.set_environment("PEPCHECK_SEEN_BY_C", "yes");
    print(String(getenv("PEPCHECK_SEEN_BY_C"))); # out: yes
    os.remove_environment("PEPCHECK_SEEN_BY_C");
    print(getenv("PEPCHECK_SEEN_BY_C") == __null); # out: true

    var list = "a,b";
    print($"{String(strtok(list.c_str(), ","))} {list.bytes()[1]}"); # out: a 0
    # C keeps a pointer into a String that Pepper does not mention again.
    var kept = "first second".upper();
    strtok(kept.c_str(), " ");
    var churn: ulong = 0;
    for (var i in 0..2000000) { churn += "x".repeat(20 + i % 16).size; }
    print($"{String(strtok(__null, " "))} {churn > 0}"); # out: SECOND true
    print($"{close(-1)} {__errno_location()[0]} {hypotf(3, 4)} {ldexp(1.5, 2)}"); # out: -1 9 5.0 6.0
}
