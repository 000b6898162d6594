import async;

enum Colour { Red, Green }
enum Shape { Circle(radius: int), Dot }
trait Named { name(): String; }

struct Node {
    var label: String;
    var next: Node;
    name(): String { return label; }
}
extend Node with Named;

[Value]
struct Point {
    var x: double;
    var y: float;
    construct(this.x = 0.0, this.y = 0.0) {}
}

[Shared]
struct Settings {
    const level: int;
    construct(this.level = 0) {}
}

const jobs = async.Channel<String>(4);
const hits = async.Atomic<short>(-2);
const settings = async.Atomic<Settings>(Settings(7));
const table = async.RwLock<int>(5);
const slots = async.Semaphore(2);
[ThreadLocal]
var mine: int = 9;

main(): int {
    var text = "naïve\n";
    var colour = Colour.Green;
    var shapes = [Shape.Circle(3), Shape.Dot];
    var pair = (1, "one");
    var point = Point(1.5, 0.1);
    var some = Optional<int>.Value(4);
    var none = Optional<int>.Empty;
    var ring = Node();
    ring.label = "a";
    ring.next = ring;
    var named: Named = ring;
    var ages = HashMap<String, int>();
    ages["ann"] = 31;
    ages["gone"] = 0;
    ages["bob"] = 27;
    ages.remove("gone");
    var sorted = Map<int, bool>();
    sorted[2] = true;
    sorted[1] = false;
    var seen = HashSet<int>([5]);
    var line = Deque<int>();
    line.push_back(1);
    line.push_back(2);
    line.pop_front();
    var many = Array<int>();
    for (var i in 0..1000) { many.append(i); }
    var twice = (n: int): int => n * 2;
    jobs.send("first");
    jobs.send("second");
    jobs.close();
    var got = jobs.receive();
    mine++;
    print(hits.load() + settings.load().level);
    return 0;
}

#> thread 1 main in module variables at values.pep:27
#>     27 | const jobs = async.Channel<String>(4);
#> (pepcheck) break 68
#> breakpoint 1 at values.pep:68
#> (pepcheck) continue
#> breakpoint 1
#> thread 1 main in main at values.pep:68
#>     68 |     print(hits.load() + settings.load().level);
#> (pepcheck) locals
#> text = "naïve\n"
#> colour = Colour.Green
#> shapes = [Shape.Circle(3), Shape.Dot]
#> pair = (1, "one")
#> point = Point(x: 1.5, y: 0.1)
#> some = Optional.Value(4)
#> none = Optional.Empty
#> ring = Node(label: "a", next: Node(label: "a", next: Node(label: "a", next: Node(label: "a", next: Node(label: "a", next: Node(...))))))
#> named = Node(label: "a", next: Node(label: "a", next: Node(label: "a", next: Node(label: "a", next: Node(label: "a", next: Node(...))))))
#> ages = ["ann": 31, "bob": 27]
#> sorted = [1: false, 2: true]
#> seen = Set[5]
#> line = Deque[2]
#> many = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, ... 1000 in all]
#> twice = a function
#> got = Result.Ok("first")
#> (pepcheck) globals
#> jobs = closed Channel["second"]
#> hits = Atomic(-2)
#> settings = Atomic(Settings(level: 7))
#> table = RwLock(5)
#> slots = Semaphore(2)
#> mine = 10
#> (pepcheck) print ages["bob"] - ages.count
#> 25
#> (pepcheck) print many[999] / 2 % 100
#> 99
#> (pepcheck) print many[1000]
#> error: index 1000 is out of range, as there are 1000 items
#> (pepcheck) print pair.1 + "!"
#> "one!"
#> (pepcheck) print ring.next.next === ring && !(colour == Colour.Red)
#> true
#> (pepcheck) print shapes[0].radius > -point.x
#> true
#> (pepcheck) print text.length
#> 6
#> (pepcheck) print hits.load()
#> -2
#> (pepcheck) print jobs[0]
#> "second"
#> (pepcheck) print ring.size
#> error: a Node has no field 'size'
#> (pepcheck) print 1 / 0
#> error: division by zero
#> (pepcheck) print text - 1
#> error: the debugger cannot apply '-' to "naïve\n" and 1
#> (pepcheck) print twice(2)
#> error: the debugger calls no functions, since that could change the run
#> (pepcheck) print absent
#> error: there is no variable 'absent' here
#> (pepcheck) continue
#> | 5
#> the program ends here, with exit status 0
#> thread 1 main
