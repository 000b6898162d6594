// Package commands times pepcheck's commands and output formats on an input of a usual
// size and on one ten times as large. It leaves out debug, which is interactive, and
// trace, which has a benchmark of its own.
//
//	go run ./bench commands [-runs 3] [-limit 20s] [-keep FOLDER] [-pepcheck BINARY] [WORKLOAD...]
package commands

import (
	"embed"
	"flag"

	"pepcheck/bench/internal/scaling"
)

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error { return scaling.Run(flags, args, workloads) }

//go:embed testdata
var programs embed.FS

const (
	fine = 0
	bug  = 1

	inconclusive = 3 // as any shard is, until it is merged
)

var (
	proof = scaling.Exits(fine, "explore FILE")

	workloads = []scaling.Workload{
		scaling.Program(programs, "heap", "private objects", 2000, proof),
		scaling.Program(programs, "collect", "messages collected", 2000, proof),
		scaling.Program(programs, "strings", "bytes in each message", 20_000, proof),
		scaling.Program(programs, "map", "entries under a lock", 1000, proof),
		scaling.Program(programs, "threads", "threads", 20, proof),
		scaling.Program(programs, "ring", "deadlocked threads", 20,
			scaling.Exits(bug, "explore FILE", "explore FILE --strategy sample", "replay SCHEDULE")),
		scaling.Program(programs, "deep", "nested calls", 150, proof),
		scaling.Program(programs, "printing", "lines printed", 2000, scaling.Exits(fine, "explore FILE", "explore FILE --outcomes")),
		scaling.Program(programs, "long", "messages before a failure", 2000, scaling.Exits(bug, append(views("explore FILE"),
			"explore FILE --strategy dpor", "explore FILE --strategy sample", "replay SCHEDULE", "replay SCHEDULE --format json")...)),
		{Name: "tests", Unit: "tests", Size: 100, File: "many_test.pep", Generate: tests,
			Commands: scaling.Exits(fine, views("test FILE")...)},
		{Name: "source", Unit: "functions", Size: 200, File: "source.pep", Generate: functions,
			Commands: scaling.Exits(fine, "check FILE", "check FILE --format json", "check FILE --format sarif", "explore FILE")},
		{Name: "native", Unit: "functions", Size: 40, File: "native.pep", Generate: functions,
			Commands: scaling.Exits(fine, "build FILE -o built", "run FILE")},
		{Name: "shards", Unit: "tests in one shard", Size: 100, File: "many_test.pep", Generate: tests,
			Commands: append(scaling.Exits(inconclusive, "test FILE --shard 0/1 --format json > report.json"), scaling.Exits(fine, "merge report.json")...)},
		{Name: "history", Unit: "calls", Size: 20_000, File: "history.jsonl", Generate: history,
			Commands: scaling.Exits(fine, "linearize FILE", "linearize FILE --format json", "linearize FILE --html page.html")},
	}
)

// views returns a command line in each format, and with each file that it can write.
func views(line string) (lines []string) {
	for _, view := range []string{"", " --format json", " --format sarif", " --format junit", " --html page.html", " --timeline steps.json"} {
		lines = append(lines, line+view)
	}
	return lines
}
