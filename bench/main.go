// Bench measures pepcheck and the programs that it builds, and prints Markdown tables.
//
//	go run ./bench SUBCOMMAND [FLAGS] [ARGUMENTS]
//
// Run it from the module's root. Each subcommand is a package, whose doc says what it
// measures and how; -h lists its flags.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"pepcheck/bench/commands"
	"pepcheck/bench/echo"
	"pepcheck/bench/growth"
	"pepcheck/bench/limits"
	"pepcheck/bench/metrics"
	"pepcheck/bench/native"
	"pepcheck/bench/peers"
	"pepcheck/bench/shards"
	"pepcheck/bench/trace"
)

var subcommands = []struct {
	name, measures string
	run            func(flags *flag.FlagSet, args []string) error
}{
	{"peers", "explore beside SPIN and GenMC, or beside another pepcheck", peers.Run},
	{"metrics", "proofs with and without metrics, log lines and timestamps", metrics.Run},
	{"commands", "each command and format, on a usual input and on one ten times as large", commands.Run},
	{"growth", "inputs that invite quadratic work, at two sizes", growth.Run},
	{"limits", "how closely hostile programs are held to --time and --max-memory", limits.Run},
	{"native", "built programs beside the same ones in Go or C", native.Run},
	{"echo", "an echo server beside the same one in Go", echo.Run},
	{"shards", "how a search divides among shards", shards.Run},
	{"trace", "what tracing costs; it needs root", trace.Run},
}

func main() {
	log.SetFlags(0)
	for _, s := range subcommands {
		if len(os.Args) > 1 && os.Args[1] == s.name {
			if err := s.run(flag.NewFlagSet("bench "+s.name, flag.ExitOnError), os.Args[2:]); err != nil {
				log.Fatal(err)
			}
			return
		}
	}
	fmt.Fprintln(os.Stderr, "usage: go run ./bench SUBCOMMAND [FLAGS] [ARGUMENTS]")
	for _, s := range subcommands {
		fmt.Fprintf(os.Stderr, "  %-9s %s\n", s.name, s.measures)
	}
	os.Exit(2)
}
