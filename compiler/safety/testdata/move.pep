import async;

struct Parcel {
    var label: String;
    construct(this.label = "") {}
}

const texts = async.Channel<String>();
const parcels = async.Channel<Parcel>();
const chores = async.Channel<() => void>();

same(text: String): String { return text; }
produced(make: () => String): String { return make(); }
forward([Move] text: String) { texts.send(move(text)); }

new_values(given: String, make: () => String) {
    var line = "line";
    texts.send(line); # error: 'line' is not a new value, but parameter 'value' takes a value that nothing else references # note: 'value' is declared [Move] here # note: hand it over with 'move(line)', or pass a new value, such as 'copy(line)'
    forward(given); # error: but parameter 'text' takes # note: pass a new value, such as 'copy(given)'
    texts.send(same(line)); # error: is not a new value # note: 'same(line)' does not return a new value: this return shares its inputs
    texts.send(make()); # error: is not a new value # note: function value is never new
    texts.send(produced(() => "x")); # error: is not a new value
    parcels.send(Parcel(line)); # error: is not a new value
    chores.send(() => print(given)); # error: is not a new value # note: the closure captures

    texts.send(same("literal"));
    texts.send(line + given);
    texts.send(__null);
    texts.send(texts.receive().value());
    parcels.send(Parcel(copy(line)));
    parcels.send(Parcel(move(line)));
    chores.send(() => print(1));
    for (var text in texts) { forward(move(text)); }
}

sole_holders(given: String) {
    texts.send(move(given)); # error: 'given' cannot be moved: its value shares objects with the rest of the program
    var a = "a";
    var b = a;
    texts.send(move(a)); # error: 'a' cannot be moved: 'b' also references its value
    var label = "label";
    var parcel = Parcel(label);
    texts.send(move(parcel.label)); # error: only a local variable or parameter
    parcels.send(move(parcel)); # error: 'label' also references its value

    var built = Parcel();
    {
        var gone = "out of scope by the move";
        built.label = gone;
    }
    parcels.send(move(built));
}

uses(c: bool, n: int) {
    var a = "a";
    if (c) { texts.send(move(a)); }
    print(a); # error: 'a' is used after its value was moved # note: 'a' was moved here

    var b = "b";
    while (c) {
        texts.send(move(b)); # error: 'b' is used after
    }

    var d = "d";
    while (c) {
        d.append("!"); # error: 'd' is used after
        if (n > 0) { texts.send(move(d)); continue; }
    }

    var e = "e";
    while (true) {
        if (c) { texts.send(move(e)); break; }
    }
    print(e); # error: 'e' is used after
}

no_uses(c: bool, n: int) {
    var a = "a";
    if (c) { texts.send(move(a)); } else { print(a); }

    var b = "b";
    while (c) {
        texts.send(move(b));
        b = "again";
        var inner = "inner";
        texts.send(move(inner));
    }
    match (n) {
        0 => { texts.send(move(b)); return; }
        1 => { texts.send(move(b)); panic("stop"); }
        else => {}
    }
    while (c) {
        texts.send(move(b));
        break;
    }
}

main() {}
