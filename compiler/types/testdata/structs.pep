# Structs, properties, operators and [Value] structs.

struct Tank {
    const label: String;
    var level: int;
    var id: int { get; }
    var twice: int { get { return 2; } } = 1; # error: property 'twice' has no storage
    level(): int { return 0; } # error: redefinition of 'level'
    construct(this.missing = 0) {} # error: no member named 'missing' in 'Tank'
    relabel() { label = "x"; } # error: cannot assign to const field 'label'
    static peek(): int { return id; } # error: 'id' is an instance member
    +(other: Tank): Tank { return this; }
    ==(other: Tank): int { return 0; } # error: operator '==' must return 'bool'
    *(): int { return 0; } # error: operator '*' cannot have 0 parameters
    [](i: int): int { return 0; }
}

extend Tank {
    renumber() { id = 2; } # error: cannot assign to 'id': it has no 'set' accessor
    var stored: int { get; } # error: property 'stored' must be computed
}

struct Meters {
    [Implicit] construct(n: long) {}
    [Implicit] construct(text: String) {} # error: 'Meters' already has an [Implicit] constructor
}
struct Trip { [Implicit] construct(length: Meters) {} }

members(tank: Tank) {
    tank += tank; # error: 'Tank' has no operator '+='
    tank[0] = 1; # error: it has no writing indexer
    tank.peek(); # error: 'peek' is static
    Tank.relabel(); # error: 'relabel' is not static
    var narrowed: Meters = 1.5; # error: cannot initialize variable 'narrowed'
    var chained: Trip = 1; # error: cannot initialize variable 'chained'
    var none = Trip(); # error: too few arguments to 'Trip': expected 1, have 0
}

[Value]
struct Point {
    var x: int;
    shift() { nudge(); }
    nudge() { x++; }
    read(): int { return x; }
    later(): () => void { return () => { x = 1; }; } # error: cannot assign to 'this' because a closure captures it
    destruct {} # error: [Value] struct 'Point' cannot have a destructor
}

[Value] struct Line { var from: Point; shift() { from.shift(); } }
[Value] struct Ring { var next: Ring?; } # error: contains itself
[Value] [Shared] struct Both {} # error: [Value] type 'Both' cannot be [Shared]
struct Holder { var line: Line; }

values(points: Point[]) {
    const line = Line();
    line.from.read();
    line.shift(); # error: 'shift' changes its receiver, so it cannot be called on const variable 'line'
    line.from.x = 1; # error: cannot assign to const variable 'line'
    points[0].x = 1; # error: cannot assign to a temporary value
    points[0].shift(); # error: cannot be called on a temporary value
    const holder = Holder();
    holder.line.shift();
    var weak: Weak<Line>; # error: 'Line' is not a reference type
    var same = line === line; # error: invalid operands to '==='
}

struct OnlyEqual { ==(other: OnlyEqual): bool { return true; } }
struct OnlyHash {}
hash<OnlyHash>(value: OnlyHash): u64 { return 0; }
hash<String>(value: String): u64 { return 0; } # error: redefinition of 'hash<String>'

[Equatable] struct Derived {}
hash<Derived>(value: Derived): u64 { return 0; } # error: [Equatable] type 'Derived' cannot have a 'hash' of its own
extend int { +(other: long): int { return 0; } } # error: operator '+' of 'int' cannot take an operand of type 'long'

keys() {
    HashSet<OnlyEqual>().insert(OnlyEqual()); # error: 'OnlyEqual' cannot be a key
    HashSet<OnlyHash>().insert(OnlyHash()); # error: 'OnlyHash' cannot be a key
}

struct File { destruct {} }
struct Job { var files: File[]; }
[NotCopyable("it is unique")] struct Token {}

copies(job: Job, f: () => void) {
    copy(job); # error: cannot copy 'Job': it holds 'File', which has a destructor # note: through field 'files'
    copy(f); # error: cannot copy '() => void': it is a plain function value
    copy(Token()); # error: it is [NotCopyable]: it is unique
}

struct Hollow {
    var nothing: void; # error: field 'nothing' cannot have type 'void'
    construct(size: int = "big") {} # error: cannot initialize parameter 'size'
    fill() {}
}
extend Hollow { static fill(n: int) {} } # error: redefinition of 'fill'
unused_default(n: int = absent) {} # error: use of undeclared identifier 'absent'
