# Habits from other languages get the Pepper for them.
import async;

struct Counter { var n: int; }

habits(names: String[], guarded: async.Mutex<Counter>, maybe: Counter?, inbox: async.Channel<int>) {
    var nothing: Counter = null; # error: undeclared identifier 'null' # note: did you mean '__null'?
    names.push("a"); # error: no member named 'push' # note: did you mean 'append'?
    print(names.length); # error: no member named 'length' # note: did you mean 'count'?
    print("a".count); # error: no member named 'count' # note: did you mean 'length'?
    names.map((name) => name); # error: no member named 'map' # note: write '.iterate().map'
    guarded.n++; # error: no member named 'n' # note: lock it first
    print(maybe.n); # error: no member named 'n' # note: the 'Counter' inside has one
    var got: int = inbox.receive(); # error: cannot initialize # note: get the 'int' inside
}
