// Package growth times inputs that invite quadratic work, in built programs, the
// compiler and `linearize`. Ten times the size should cost about ten times as much.
//
//	go run ./bench growth [-runs 3] [-limit 20s] [-keep FOLDER] [-pepcheck BINARY] [WORKLOAD...]
package growth

import (
	"embed"
	"flag"
	"fmt"
	"strings"

	"pepcheck/bench/internal/scaling"
)

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error { return scaling.Run(flags, args, workloads) }

//go:embed testdata
var programs embed.FS

var (
	built = scaling.Exits(0, scaling.Built)

	workloads = []scaling.Workload{
		scaling.Program(programs, "threadlocal", "thread-local variables", 4000, built),
		scaling.Program(programs, "writers", "tasks that write to one RwLock", 4000, built),
		scaling.Program(programs, "waiters", "waiting tasks cancelled", 4000, built),
		{Name: "returns", Unit: "locals with a return after each", Size: 100, File: "returns.pep", Generate: earlyReturns,
			Commands: scaling.Exits(0, "explore FILE")},
		{Name: "match", Unit: "strings in one match", Size: 300, File: "match.pep", Generate: longMatch,
			Commands: scaling.Exits(0, "build FILE -o built")},
		history("stack", "calls on one deep stack", "stack", deepStack),
		history("lost", "calls after one that never returns", "register", lostCall),
		history("overlap", "calls by two clients that always overlap", "counter", overlapping),
		history("coarse", "calls, 20 to each timestamp", "register", coarseClock),
	}
)

func earlyReturns(size int) string {
	return "struct R { destruct {} }\n\nmain() {\n" +
		scaling.Repeat(size, "    var v%[1]d = R(); if (v%[1]d === __null) { return 1; }\n") + "}\n"
}

func longMatch(size int) string {
	return "main(args: String[]) {\n    match (args[0]) {\n" +
		scaling.Repeat(size, "        \"word%[1]d\" => { print(%[1]d); }\n") + "        else => {}\n    }\n}\n"
}

// A log is the text of a history of one object.
type log struct{ strings.Builder }

// add writes a call, whose other fields are given as a format.
func (l *log) add(client int, op string, call, end int, fields string, value int) {
	fmt.Fprintf(&l.Builder, `{"object": "x", "client": %d, "op": %q, "call": %d, "return": %d, %s}`+"\n", client, op, call, end, fmt.Sprintf(fields, value))
}

const argument, result = `"args": [%d]`, `"result": %d`

func history(name, unit, model string, write func(l *log, calls int)) scaling.Workload {
	generate := func(calls int) string {
		var l log
		fmt.Fprintf(&l.Builder, `{"object": "x", "model": %q}`+"\n", model)
		write(&l, calls)
		return l.String()
	}
	return scaling.Workload{Name: name, Unit: unit, Size: 20_000, File: name + ".jsonl", Generate: generate, Commands: scaling.Exits(0, "linearize FILE")}
}

func deepStack(l *log, calls int) {
	for i := range calls / 2 {
		l.add(0, "push", 2*i, 2*i+1, argument, i)
	}
	for i := range calls / 2 {
		l.add(0, "pop", calls+2*i, calls+2*i+1, result, calls/2-1-i)
	}
}

func lostCall(l *log, calls int) {
	l.WriteString(`{"object": "x", "client": 9, "op": "store", "args": [-1], "call": 0}` + "\n")
	for i := range calls / 2 {
		l.add(0, "store", 4*i+1, 4*i+2, argument, i)
		l.add(0, "load", 4*i+3, 4*i+4, result, i)
	}
}

func overlapping(l *log, calls int) {
	for i := range calls {
		l.add(i%2, "fetch_add", 10*i, 10*i+15, `"args": [1], `+result, i)
	}
}

func coarseClock(l *log, calls int) {
	for i := range calls / 2 {
		l.add(0, "store", i/10, i/10, argument, i)
		l.add(0, "load", i/10, i/10, result, i)
	}
}
