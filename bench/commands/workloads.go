//go:build unix

package main

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A workload is an input that comes in any size, and the commands to time on it.
type workload struct {
	name     string
	unit     string // what the size counts
	sizes    [2]int // usual, and ten times that
	file     string
	generate func(size int) string
	commands []command
}

// A command is a command line for pepcheck, and the status that it must exit with.
// FILE stands for the input, and SCHEDULE for one that an earlier command saved.
// It may end in > and a file for the output.
type command struct {
	line   string
	status int
}

const (
	fine = 0
	bug  = 1

	inconclusive = 3 // as any shard is, until it is merged
)

var (
	proof = []command{{"explore FILE", fine}}

	workloads = []workload{
		program("heap", "private objects", 2000, proof...),
		program("collect", "messages collected", 2000, proof...),
		program("strings", "bytes in each message", 20_000, proof...),
		program("map", "entries under a lock", 1000, proof...),
		program("threads", "threads", 20, proof...),
		program("ring", "deadlocked threads", 20,
			command{"explore FILE", bug}, command{"explore FILE --strategy sample", bug}, command{"replay SCHEDULE", bug}),
		program("deep", "nested calls", 150, proof...),
		program("printing", "lines printed", 2000, command{"explore FILE", fine}, command{"explore FILE --outcomes", fine}),
		program("long", "messages before a failure", 2000, append(views("explore FILE", bug, "json", "sarif", "junit"),
			command{"explore FILE --strategy dpor", bug}, command{"explore FILE --strategy sample", bug},
			command{"replay SCHEDULE", bug}, command{"replay SCHEDULE --format json", bug})...),
		{"tests", "tests", [2]int{100, 1000}, "many_test.pep", tests, views("test FILE", fine, "json", "sarif", "junit")},
		{"source", "functions", [2]int{200, 2000}, "source.pep", functions, []command{
			{"check FILE", fine}, {"check FILE --format json", fine}, {"check FILE --format sarif", fine},
			{"explore FILE", fine},
		}},
		{"native", "functions", [2]int{40, 400}, "native.pep", functions, []command{{"build FILE -o built", fine}, {"run FILE", fine}}},
		{"shards", "tests in one shard", [2]int{100, 1000}, "many_test.pep", tests, []command{
			{"test FILE --shard 0/1 --format json > report.json", inconclusive}, {"merge report.json", fine},
		}},
		{"history", "calls", [2]int{20_000, 200_000}, "history.jsonl", history, []command{
			{"linearize FILE", fine}, {"linearize FILE --format json", fine}, {"linearize FILE --html page.html", fine},
		}},
	}
)

// views returns a command in each of its formats, and with each file that it can write.
func views(line string, status int, formats ...string) []command {
	commands := []command{{line, status}}
	for _, format := range formats {
		commands = append(commands, command{line + " --format " + format, status})
	}
	return append(commands, command{line + " --html page.html", status}, command{line + " --timeline steps.json", status})
}

//go:embed testdata
var programs embed.FS

// program returns the workload of a file in testdata, whose size is its constant N.
func program(name, unit string, usual int, commands ...command) workload {
	return workload{name, unit, [2]int{usual, 10 * usual}, name + ".pep", func(size int) string {
		text, err := programs.ReadFile("testdata/" + name + ".pep")
		if err != nil {
			panic(err)
		}
		return strings.Replace(string(text), "const N = 1;", fmt.Sprintf("const N = %d;", size), 1)
	}, commands}
}

func tests(size int) string {
	return "import async;\n" + repeat(size, `
[Test]
delivers_%[1]d() {
    var values = async.Channel<int>(1);
    var sender = async.Thread.spawn(() => { values.send(%[1]d); });
    expect_equal(values.receive().value(), %[1]d);
    sender.join();
}
`)
}

func functions(size int) string {
	return "import async;\n" + repeat(size, `
struct Account%[1]d { var balance: int; }

deposit_%[1]d(amount: int) {
    var account = async.Mutex<Account%[1]d>(Account%[1]d());
    with (var a = account.lock()) {
        a.balance += amount;
        assert(a.balance == %[1]d, "the deposit arrives");
    }
}
`) + "\nmain() {\n" + repeat(size, "    deposit_%[1]d(%[1]d);\n") + "}\n"
}

// history returns overlapping sends and receives on one channel.
func history(size int) string {
	var text strings.Builder
	text.WriteString(`{"object": "jobs", "model": "channel"}` + "\n")
	for i := range size / 2 {
		fmt.Fprintf(&text, `{"object": "jobs", "client": %d, "op": "send", "args": [%d], "result": true, "call": %d, "return": %d}`+"\n", i%4, i, 10*i, 10*i+35)
		fmt.Fprintf(&text, `{"object": "jobs", "client": %d, "op": "receive", "result": %d, "call": %d, "return": %d}`+"\n", 4+i%4, i, 10*i+5, 10*i+40)
	}
	return text.String()
}

func repeat(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// write puts the workload's input of one size into a new folder under parent.
func (w workload) write(parent string, size int) (folder string, err error) {
	folder = filepath.Join(parent, fmt.Sprint(w.name, "-", size))
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, w.file), []byte(w.generate(size)), 0o644)
}
