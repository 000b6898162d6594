package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"pepcheck/compiler"
)

// service returns a correct program of about this many lines, made of numbered
// copies of testdata/service.pep.
func service(t testing.TB, lines int) string {
	t.Helper()
	data, err := os.ReadFile("testdata/service.pep")
	if err != nil {
		t.Fatal(err)
	}
	imports, unit, _ := strings.Cut(string(data), "import async;\n")
	return numbered(imports+"import async;\n", unit, "serve_N();", lines)
}

// crowd returns a program of about this many lines in which every type implements
// one trait, and every thread waits on one channel while it holds a lock.
func crowd(_ testing.TB, lines int) string {
	const unit = `
struct Job_N { var runs: int; }
const lock_N = async.Mutex<String>("");
extend Job_N with Job {
    run(log: String[]) { with (var text = lock_N.lock()) { done.send(runs++); } }
}
start_N(job: Job) {
    job.run(["started"]);
    done.receive();
}
`
	return numbered("import async;\ntrait Job { run(log: String[]); }\nconst done = async.Channel<int>(1);\n",
		unit, "async.Thread.spawn(() => start_N(Job_N()));", lines)
}

// specialised returns a program of about this many lines in which each type has its own
// specialisations of the collections, a lock and a channel.
func specialised(_ testing.TB, lines int) string {
	const unit = `
struct Row_N {
    var id: int;
    var name: String = "";
}
const table_N = async.Mutex<HashMap<int, Row_N>>(HashMap<int, Row_N>());
const changes_N = async.Channel<Row_N>(4);
find_N(rows: Row_N[], id: int): Row_N? {
    for (var row in rows) {
        if (row.id == id) { return Optional<Row_N>.Value(row); }
    }
    return Optional<Row_N>.Empty;
}
store_N() {
    var rows = Array<Row_N>();
    rows.append(changes_N.receive().value());
    with (var table = table_N.lock()) {
        if (!table.contains(1)) { table.insert(1, copy(find_N(rows, 1).value())); }
    }
    changes_N.send(Row_N());
}
`
	return numbered("import async;\n", unit, "async.Thread.spawn(() => store_N());", lines)
}

// pipelines returns a program of about this many lines in which each type passes through the
// user's own generics, iterator adapters with closures, and collections that call its methods.
func pipelines(_ testing.TB, lines int) string {
	const head = `import async;
struct Cache<K, V> {
    var entries = HashMap<K, V>();
    var order = Deque<K>();
    put(key: K, value: V) {
        if (order.count == 64) { entries.remove(order.pop_front()); }
        order.push_back(key);
        entries.insert(key, value);
    }
    get(key: K): V? { return entries.try_get(key); }
}
retry<T>(times: int, attempt: () => Result<T>): Result<T> {
    for (var i in 1..times) {
        var result = attempt();
        if (result.is_ok()) { return result; }
    }
    return attempt();
}
const log = async.Mutex<String>("");
`
	const unit = `
[Value] struct Key_N { var shard: int; }
struct Order_N {
    var total: long;
    var paid: bool;
    construct(this.total = 0) {}
    to_string(): String { return $"order of {total}"; }
}
extend Order_N with Comparable {
    compare(other: Order_N): int { return total.compare(other.total); }
}
fetch_N(total: long): Result<Order_N> {
    if (total < 0) { return Result<Order_N>.Err(Error("negative")); }
    return Result<Order_N>.Ok(Order_N(total));
}
report_N(totals: long[]) {
    var orders = Array<Order_N>();
    for (var total in totals) { orders.append(retry(3, () => fetch_N(total)).value()); }
    var unpaid = orders.iterate().filter((order) => !order.paid).to_array();
    unpaid.sort();
    var cache = Cache<Key_N, Order_N>();
    cache.put(Key_N(), unpaid[0]);
    var line = $"{cache.get(Key_N()).value()}";
    with (var text = log.lock()) { print(line); }
}
`
	return numbered(head, unit, "report_N([3, 1, 2]);", lines)
}

// numbered repeats a unit, with a number for each _N, and a statement of main for each.
func numbered(head, unit, statement string, lines int) string {
	var program, main strings.Builder
	program.WriteString(head)
	for i := range max(1, lines/(strings.Count(unit, "\n")+1)) {
		program.WriteString(strings.ReplaceAll(unit, "_N", strconv.Itoa(i)))
		fmt.Fprintf(&main, "    %s\n", strings.ReplaceAll(statement, "_N", strconv.Itoa(i)))
	}
	return program.String() + "main() {\n" + main.String() + "}\n"
}

var shapes = []struct {
	name    string
	program func(t testing.TB, lines int) string
}{{"service", service}, {"crowd", crowd}, {"specialised", specialised}, {"pipelines", pipelines}}

// saved writes a program to a file, and returns the paths to check.
func saved(t testing.TB, text string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "service.pep")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func mustBeClean(t testing.TB, paths []string) {
	t.Helper()
	if diagnostics := compiler.CheckAll(paths, compiler.Options{}); len(diagnostics) > 0 {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
}

func TestTheBenchmarkedProgramsAreClean(t *testing.T) {
	for _, shape := range shapes {
		mustBeClean(t, saved(t, shape.program(t, 300)))
	}
}

// BenchmarkCheck times parsing, types, thread safety and lock order. The command
// is quicker than this, since it also prepares its heap for a large file.
func BenchmarkCheck(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command sets it
	for _, shape := range shapes {
		for _, size := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", size, "_lines"), func(b *testing.B) {
				text := shape.program(b, size)
				paths := saved(b, text)
				b.ReportAllocs()
				for b.Loop() {
					mustBeClean(b, paths)
				}
				b.ReportMetric(float64(strings.Count(text, "\n")*b.N)/b.Elapsed().Seconds(), "lines/s")
			})
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		if program, diagnostics := compiler.Compile("testdata/run/threads.pep", compiler.Options{}); program == nil {
			b.Fatal(diagnostics)
		}
	}
}
