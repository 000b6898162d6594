# What threads can share.
import async;

struct Plain { var x: int; touch() {} }
[Value] struct Named { var name: String; }
trait Shape {}

[Shared]
struct Counter {
    int Count; # error: field 'Count' of shared struct 'Counter' must be 'const' # note: thread-safe member
    const F: () => void; # error: field 'F' of shared struct 'Counter' has type '() => void', which is not thread-safe # note: declare the function type 'shared () => void'
    const named: (int, Named); # error: which is not thread-safe # note: 'Named' holds a 'String' in 'name' # note: 'String' is not declared [Shared]
    const shape: Shape; # error: which is not thread-safe # note: is a trait
    var rate: int { get; set; } # error: property 'rate' of shared struct 'Counter' cannot have a 'set' accessor
    var id: int { get; }
    const fixed: int;
    construct(other: Counter) {
        id = 1;
        other.fixed = 1; # error: cannot assign to const field 'fixed'
        var later = () => { fixed = 1; }; # error: cannot assign to const field 'fixed'
    }
    renumber() { id = 2; } # error: cannot assign to const field 'id'
}

[Shared] enum Message { Text(text: String) } # error: field 'text' of shared enum 'Message' has type 'String'
[Shared] struct Parcel<T> { const content: T; }
make<T>(): Parcel<T> { return Parcel<T>(); }

var hits = 0; # error: module-scope variable 'hits' must be 'const' # note: every thread can reach
const origin: Plain = Plain(); # error: module-scope variable 'origin' has type 'Plain', which is not thread-safe # note: 'Plain' is not declared [Shared]
const plain = () => 0; # error: has type '() => int', which is not thread-safe
[ThreadLocal] var scratch: Plain; # error: thread-local variable 'scratch' has type 'Plain', which is not thread-safe # note: async.ThreadLocal<T>
[ThreadLocal] var depth: int = start(); # error: thread-local variable 'depth' must start from a constant # note: every thread starts
struct Misplaced { [ThreadLocal] var n: int; } # error: [ThreadLocal] applies only to a module-scope variable

start(): int { return 0; }

threads() {
    var cell = make<String>(); # error: 'make<String>' requires thread-safe type arguments; 'String' is not thread-safe # note: 'Parcel<String>' is required here, in 'make<String>' # note: required by field 'content' declared here
    var name = "worker";
    async.Thread.spawn(() => { print(name); }); # error: closure passed as 'shared () => void' captures 'name' of type 'String', which is not thread-safe # note: capture a thread-safe value instead
    async.Thread.spawn(() => { var inner = () => name; }); # error: captures 'name'
    async.Thread.spawn(Plain().touch); # error: is bound to a value of type 'Plain', which is not thread-safe
    var body = () => {};
    async.Thread.spawn(body); # error: cannot pass a value of type '() => void' # note: never becomes 'shared'
    var atomic = async.Atomic<String>(); # error: 'String' does not conform to 'Shared', required by 'T' in 'Atomic'
    with (async.RwLock<Plain>(Plain()).read()) {} # error: 'Plain' does not conform to 'Shared', required by 'T' in 'RwLock'
    var mutex = async.Mutex<int>(0); # error: async.Atomic
    async.ThreadLocal<String>().get(); # error: is reached through 'with
    var mover: (String) => String = move; # error: 'move' cannot be a function value
    var send = async.Channel<String>().send; # error: 'send' cannot be a function value
}
