# The moments at which destructors run.

struct Loud {
    var name: String;
    var next: Loud;

    construct(this.name = "", next: Loud = __null) { this.next = next; }
    destruct { print("~" + name); }

    size(): int { return name.size; }
    join(a: Loud, b: Loud) {}
}

struct Pair {
    var first = Loud("first");
    var second = Loud("second");

    destruct { print("~pair"); }
}

struct Holder {
    var item: Loud;

    empty_then_use(loud: Loud) {
        item = __null;
        print(loud.name);
    }
}

[Value]
struct Inline {
    var loud: Loud;

    swap(name: String) { loud = Loud(name); }
}

trait Thing {}
extend Loud with Thing;
extend Inline with Thing;

enum Parcel { Nothing, Full(loud: Loud) }

look(loud: Loud): int {
    print("look");
    return 1;
}

reassign(loud: Loud) {
    loud = Loud("local");
    print("reassigned");
}

pick(): Loud {
    var a = Loud("a");
    var b = Loud("b");
    {
        var c = Loud("c");
        if (c.size() > 0) { return b; }
    }
    return a;
}

consume([Move] loud: Loud) { print("consume"); }

scopes() {
    {
        var one = Loud("1");
        var two = Loud("2");
    }                                  # out: ~2 # out: ~1
    pick();                            # out: ~c # out: ~a # out: ~b
    for (var i in 0..3) {
        var pass = Loud($"pass{i}");
        if (i == 0) { continue; }      # out: ~pass0
        break;                         # out: ~pass1
    }
    Pair();                            # out: ~pair # out: ~second # out: ~first
}

stores() {
    var x = Loud("old");
    x = x;
    x = Loud("new");                   # out: ~old
    var alias = x;
    x = __null;
    print("alias holds");              # out: alias holds
    alias = __null;                    # out: ~new

    x = Loud("head", Loud("tail"));
    x = x.next;                        # out: ~head
    consume(Loud("given"));            # out: consume # out: ~given
    var holder = Holder();
    holder.item = Loud("lent");
    holder.empty_then_use(holder.item); # out: lent # out: ~lent
}                                      # out: ~tail

temporaries() {
    print(look(Loud("arg")));          # out: look # out: ~arg # out: 1
    Loud("this").join(Loud("x"), Loud("y")); # out: ~this # out: ~x # out: ~y
    print(look(Loud("base", Loud("part")).next)); # out: look # out: 1 # out: ~base # out: ~part
    (Loud("left"), Loud("right"));     # out: ~left # out: ~right
    reassign(Loud("param"));           # out: reassigned # out: ~local # out: ~param
    var yes = true;
    print(yes ? Loud("arm").size() : 0); # out: ~arm # out: 3
    var kept = Loud("outer", Loud("inner")).next; # out: ~outer
    if (Loud("cond").size() > 0 && yes) { print("then"); } # out: ~cond # out: then
    var moved = Loud("moved");
    consume(move(moved));              # out: consume # out: ~moved
    print("end");                      # out: end
}                                      # out: ~inner

containers() {
    var list = [Loud("0"), Loud("1"), Loud("2"), Loud("3")];
    list.insert(1, Loud("i"));
    list[0] = Loud("z");               # out: ~0
    var popped = list.pop();
    list.remove_at(2);                 # out: ~1
    list.clear();                      # out: ~z # out: ~i # out: ~2
    popped = __null;                   # out: ~3
    var map = [1: Loud("mapped")];
    map[1] = Loud("remapped");         # out: ~mapped
    map.remove(1);                     # out: ~remapped
    list = [Loud("x"), Loud("y")];
}                                      # out: ~x # out: ~y

wrappers() {
    var inline = Inline();
    inline.swap("v1");
    var twin = inline;
    inline.swap("v2");
    twin = inline;                     # out: ~v1
    var thing: Thing = Loud("erased");
    thing = inline;                    # out: ~erased
    inline.swap("v3");
    twin = inline;
    thing = __null;                    # out: ~v2

    var size = Loud("bound").size;
    print(size());                     # out: 5
    size = () => 0;                    # out: ~bound
    var tuple = (1, Optional<Loud>.Value(Loud("tuple")));
    tuple = (2, Optional<Loud>.Empty); # out: ~tuple
}                                      # out: ~v3

patterns() {
    var parcel = Parcel.Full(Loud("payload"));
    if (parcel is Full(loud)) {
        parcel = Parcel.Nothing;
        print(loud.name);              # out: payload
    }                                  # out: ~payload
    match (Parcel.Full(Loud("subject"))) {
        Full(loud) if loud.size() == 0 => {}
        Full(loud) => { print("arm"); } # out: arm
        Nothing => {}
    }                                  # out: ~subject
    if (Parcel.Full(Loud("tested")) is Nothing) {} else { print("else"); } # out: ~tested # out: else
}

main() {
    scopes();
    stores();
    temporaries();
    containers();
    wrappers();
    patterns();
    var ring = Loud("a cycle leaks");
    ring.next = ring;
}
---
# Chains longer than the deepest stack are freed and copied by loops.

[ThreadLocal]
var deaths: int = 0;

struct Token {
    destruct { deaths++; }
}

extend Token with Copyable<Token> {
    copy(): Token { return Token(); }
}

struct Node {
    var next: Node;
    var token = Token();
}

enum List { End, More(token: Token, rest: List) }

main() {
    var head: Node;
    var middle: Node;
    var list = List.End;
    for (var i in 0..300000) {
        var node = Node();
        node.next = head;
        head = node;
        if (i == 9) { middle = node; }
    }
    copy(head);
    print(deaths); # out: 300000
    head = __null;
    print(deaths); # out: 599990
    for (var i in 0..300000) { list = List.More(middle.token, list); }
    list = List.End;
    middle = __null;
    print(deaths); # out: 600000
}
---
# A [Move] parameter owns its argument, also behind a trait.

struct Loud { destruct { print("~loud"); } }

trait Sink { put([Move] loud: Loud); }

struct Keeper {
    var kept: Loud;
    put([Move] loud: Loud) { kept = loud; }
}

struct Dropper {
    put([Move] loud: Loud) {
        loud = __null;
        print("dropped");
    }
}

extend Keeper with Sink;
extend Dropper with Sink;

main() {
    var sinks: Sink[] = [Keeper(), Dropper()];
    for (var sink in sinks) { sink.put(Loud()); } # out: ~loud # out: dropped
}                                                 # out: ~loud
---
struct Plain {}

count(plain: Plain): uint { return __refcount(plain); }

main() {
    var plain = Plain();
    var alias = plain;
    print(__refcount(plain)); # out: 2
    print(count(alias));      # out: 3
}
