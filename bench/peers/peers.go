// Package peers times `pepcheck explore` beside SPIN and GenMC, where those are on PATH,
// or beside another build of pepcheck.
//
//	go run ./bench peers [-near] [-runs 3] [-limit 30s] [-pepcheck BINARY] [-against BINARY] [WORKLOAD...] [-- EXPLORE FLAGS]
//
// A figure is the least of the runs, for the whole command; SPIN's is that of pan
// alone, without generating and compiling it.
package peers

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pepcheck/bench/internal/harness"
	"pepcheck/explore/gen"
)

// A bench is what all the workloads are run with.
type bench struct {
	near     bool
	runs     int
	limit    time.Duration
	flags    []string // of explore
	folder   string
	pepcheck string
}

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	var b bench
	flags.BoolVar(&b.near, "near", false, "use the sizes near the large ones")
	harness.Count(flags, &b.runs, "runs", 3, "how often to run each command")
	flags.DurationVar(&b.limit, "limit", 30*time.Second, "when to give up on a command")
	given := harness.PepcheckFlag(flags)
	against := flags.String("against", "", "compare with this pepcheck `binary`, instead of SPIN and GenMC")
	names, passed := harness.Parse(flags, args)
	chosen, err := harness.Select(workloads, func(w workload) string { return w.name }, names)
	if err != nil {
		return err
	}
	return harness.InFolder("", func(folder string) (err error) {
		b.folder, b.flags = folder, passed
		if b.pepcheck, err = harness.Pepcheck(*given, folder); err != nil {
			return err
		}
		if *against != "" {
			return b.compareBuilds(chosen, *against)
		}
		return b.comparePeers(chosen)
	})
}

func (b bench) comparePeers(chosen []workload) error {
	harness.Header(2, "Workload", "Size", "pepcheck", "pan", "GenMC", "Ratio")
	ratios := harness.Ratios{Format: "%.1fx"}
	for _, w := range chosen {
		explore, errOurs := b.explore(w, b.pepcheck)
		pan, errPan := b.spin(w)
		genmc, errGenMC := b.genMC(w)
		if err := errors.Join(errOurs, errPan, errGenMC); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		costs, err := harness.InTurns(b.runs, b.proof("verified", explore), b.proof("errors: 0", pan), b.proof("No errors", genmc))
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		fastest := min(cmp.Or(costs[1].Wall, costs[2].Wall), cmp.Or(costs[2].Wall, costs[1].Wall))
		harness.Row(w.name, b.size(w).String(), b.cell(costs[0]), b.cell(costs[1]), b.cell(costs[2]), ratios.Add(fastest, costs[0].Wall))
	}
	fmt.Printf("\nThe faster peer's time over ours: %s.\n", ratios.Mean())
	return nil
}

func (b bench) size(w workload) size {
	if b.near {
		return w.near
	}
	return w.large
}

func (b bench) cell(c harness.Cost) string {
	switch {
	case c.TimedOut:
		return "over " + b.limit.String()
	case c.Wall == 0:
		return "-"
	}
	return fmt.Sprintf("%.3f s, %d MiB", c.Wall.Seconds(), c.Peak>>20)
}

// write puts one of a workload's sources into the folder, and returns its name.
func (b bench) write(w workload, extension string) (string, error) {
	name := w.name + extension
	source, err := sources.ReadFile("testdata/" + name)
	if err == nil && extension == ".pep" {
		source, err = gen.Resize(source, b.size(w).String())
	}
	if err != nil {
		return "", err
	}
	return name, os.WriteFile(filepath.Join(b.folder, name), source, 0o644)
}

// explore, spin and genMC prepare a workload, and return the command line that checks
// it. That is nil for a peer that is missing or cannot finish.
func (b bench) explore(w workload, binary string) ([]string, error) {
	name, err := b.write(w, ".pep")
	return slices.Concat([]string{binary, "explore", name, "--time", "1h"}, b.flags), err
}

func (b bench) spin(w workload) ([]string, error) {
	if _, err := exec.LookPath("spin"); err != nil {
		return nil, nil
	}
	name, err := b.write(w, ".pml")
	if err == nil {
		err = harness.Tool(b.folder, "spin", append(b.size(w).each("-D%s=%d"), "-a", name)...)
	}
	if err == nil {
		err = harness.Tool(b.folder, "gcc", "-O2", "-DSAFETY", "-DMEMLIM=10000", "-w", "-o", "pan", "pan.c")
	}
	return []string{"./pan", "-n", "-w" + strconv.Itoa(w.table), "-m10000"}, err
}

func (b bench) genMC(w workload) ([]string, error) {
	if _, err := exec.LookPath("genmc"); err != nil || !w.genmc {
		return nil, nil
	}
	name, err := b.write(w, ".c")
	return slices.Concat([]string{"genmc", "-disable-estimation", "--"}, b.size(w).each("-D%s=%d"), []string{name}), err
}

// proof returns the measurement of a command, whose output must hold the text that says it succeeded.
func (b bench) proof(success string, args []string) func() (harness.Cost, error) {
	return func() (harness.Cost, error) {
		if args == nil {
			return harness.Cost{}, nil
		}
		cost, output, err := harness.Command{Args: args, Folder: b.folder, Limit: b.limit, Merged: true}.Output()
		if err == nil && !cost.TimedOut && (!strings.Contains(output, success) || strings.Contains(output, "max search depth too small")) {
			err = fmt.Errorf("%s did not succeed:\n%s", args[0], output)
		}
		return cost, err
	}
}
