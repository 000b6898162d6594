package compiler_test

import (
	"fmt"
	"os"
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
}{{"service", service}, {"crowd", crowd}, {"specialised", specialised}}

func mustBeClean(t testing.TB, text string) {
	t.Helper()
	if _, diagnostics := compiler.CheckSource("service.pep", text, compiler.Options{}); len(diagnostics) > 0 {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
}

func TestTheBenchmarkedProgramsAreClean(t *testing.T) {
	for _, shape := range shapes {
		mustBeClean(t, shape.program(t, 300))
	}
}

// BenchmarkCheck times parsing, types, thread safety and lock order. The command
// is quicker than this, since it also prepares its heap for a large file.
func BenchmarkCheck(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command sets it
	for _, shape := range shapes {
		for _, size := range []int{10_000, 100_000} {
			text := shape.program(b, size)
			b.Run(fmt.Sprint(shape.name, "/", size, "_lines"), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					mustBeClean(b, text)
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
