# Every form of the grammar; only the marked line draws a diagnostic.
import "util";
import "util" as u;
import a.b;
import [A, b as c] from lib;
[Target(OS(Linux) && !Arch(x64))] import epoll;
export * from "inner";
export [One, Two as Second] from "inner";

export b.area as size;
export helper;
private const LIMIT: ulong = 0xFF;
[ThreadLocal] var depth: int;
int typed = 3;
type Table<K, V: Sized & Named = Disk,> = HashMap<K, Array<V>>;
export extern int printf(char* format, void** out, ...);
static { const N = 1; }
int[] first(int[] xs, n: long = 2,) { return xs; }
hash<Kettle>(value: Kettle): u64 { return 1; }
private() {}

[Shared] [m.Custom(1, key = "v")]
export struct Kettle<T> {
    var level = 0;;
    const label: String;
    Array<T>? spare;
    shared (int) => int scale;
    (low: int, high: int)[] bounds = [];
    var id: int { get; }
    var volume: int { get; set { field = value; } } = 5;
    construct(this.level = 0, [Move] label: String = "") {}
    new(int n) {} # warning: 'new' is deprecated
    destruct {}
    static cold(): Kettle<T> { return Kettle<T>(); }
    static Kettle<T> hot() { return cold(); }
    map<U>(f: (T) => U): U { return f(spare); }
    [](i: int): int { return i; }
    int [](int i, int value) { return i; }
    int[] [](String key) { return []; }
    [Cold] !!(): bool { return true; }
    bool ==(Kettle<T> other) { return true; }
    Kettle<T> *(int n) { return this; }
    <(other: this): bool { return true; }
    >=(other: this): bool { return true; }
    >>=(n: int) {}
    extern void free(void* p);
}

enum Flame: u8 { Out, Low = 4, [Cold] High, }
enum Nothing {}
enum Rope<T> {
    Tip,
    Knot(left: Rope<T>, T item)
    size(): int { return 0; }
    var empty: bool { get { return this is Tip; } }
}
enum Side { Left, Right, bool is_left() { return true; } }

trait Sized { size(): int; static unit(): this; var n: int { get; set; } big(): bool { return true; } }
extend Disk with Sized, Named<int>;
extend Box<T: Named & Sized, int> with Sized { size(): int { return 1; } }
extend int[] { total(): int { return 0; } }

main(): int {
    var (x, (_, y: long)) = (1, (2, 3));
    b.Shape<int>[] shapes;
    (int, int) => bool less = (p, q) => p < q;
    outer: for (var (k, v) in [1: 2]) { continue outer; }
    for int i in 0..>9 { break; }
    while x > 0 { x -= 1; }
    with (var g = m.try_lock()) {} else {}
    with Guard g = m.lock() {}
    with (m).lock() {}
    [Likely] if (x) {} else [Unlikely] if y {} else { return; }
    [BuildOption("FAST")] { ; }
    static (x, y) {}
    match ((x, y)) {
        (1, -2), ('a'..>'z', m.LOW..HIGH) if (ready) => {}
        [Unlikely] Box<int>(Some(_), "s", true) => {}
        else => {}
    }
    return match (x) { 0 => sizeof<int>(), else => sizeof<long>, };
}
