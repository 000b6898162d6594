// Package scaling times commands on an input and on one ten times as large.
//
// Each figure is the least of the runs, for the whole command and what it starts.
// A command that takes over a second runs only once.
package scaling

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pepcheck/bench/internal/harness"
)

type timer struct {
	runs     int
	limit    time.Duration
	pepcheck string
}

// Run is a subcommand that prints the table of the workloads that its arguments name.
func Run(flags *flag.FlagSet, args []string, workloads []Workload) error {
	var t timer
	harness.Count(flags, &t.runs, "runs", 3, "how often to run each command")
	flags.DurationVar(&t.limit, "limit", 20*time.Second, "when to give up on a command")
	keep, given := flags.String("keep", "", "leave the inputs in this `folder`"), harness.PepcheckFlag(flags)
	names, _ := harness.Parse(flags, args)
	workloads, err := harness.Select(workloads, func(w Workload) string { return w.Name }, names)
	if err != nil {
		return err
	}
	return harness.InFolder(*keep, func(folder string) (err error) {
		if t.pepcheck, err = harness.Pepcheck(*given, folder); err != nil {
			return err
		}
		harness.Header(2, "Input", "Command", "Wall", "CPU", "Wall at 10x", "CPU at 10x", "Growth in CPU")
		for _, w := range workloads {
			if err := t.rows(w, folder); err != nil {
				return fmt.Errorf("%s: %w", w.Name, err)
			}
		}
		return nil
	})
}

var withoutFiles = strings.NewReplacer(" FILE", "", " SCHEDULE", "", " page.html", "", " steps.json", "", " -o built", "", " > report.json", "", " report.json", "")

func (t timer) rows(w Workload, parent string) error {
	small, errSmall := w.write(parent, w.Size)
	large, errLarge := w.write(parent, 10*w.Size)
	if err := errors.Join(errSmall, errLarge); err != nil {
		return err
	}
	input := fmt.Sprint(w.Size, " ", w.Unit)
	for _, c := range w.Commands {
		row := []string{input, Built}
		if c.Line != Built {
			row[1] = "`" + withoutFiles.Replace(c.Line) + "`"
		}
		var cpu [2]time.Duration
		for i, folder := range []string{small, large} {
			cost, err := t.measure(c, folder, w.File)
			switch cpu[i] = cost.CPU; {
			case err != nil:
				return err
			case cost.TimedOut:
				row = append(row, "over "+t.limit.String(), "-")
			default:
				row = append(row, fmt.Sprint(cost.Wall.Milliseconds(), " ms"), fmt.Sprint(cost.CPU.Milliseconds(), " ms"))
			}
		}
		harness.Row(append(row, harness.Ratio("%.1fx", cpu[1], cpu[0]))...)
		input = ""
	}
	return nil
}

func (t timer) measure(c Command, folder, file string) (least harness.Cost, err error) {
	args, err := t.arguments(c, folder, file)
	for run := 0; err == nil && run < t.runs && least.Wall < time.Second && !least.TimedOut; run++ {
		var cost harness.Cost
		cost, err = t.time(args, folder, c.Status)
		least = least.Least(cost)
	}
	return least, err
}

// arguments returns a command's, with the program first, and makes what they name.
func (t timer) arguments(c Command, folder, file string) ([]string, error) {
	if c.Line == Built {
		return []string{filepath.Join(folder, "built")}, harness.Tool(folder, t.pepcheck, "build", file, "-o", "built")
	}
	args := append([]string{t.pepcheck}, strings.Fields(strings.Replace(c.Line, "FILE", file, 1))...)
	if i := slices.Index(args, "SCHEDULE"); i >= 0 {
		saved, err := os.ReadDir(filepath.Join(folder, ".pepcheck"))
		if len(saved) == 0 {
			return nil, errors.Join(errors.New("no schedule was saved"), err)
		}
		args[i] = filepath.Join(".pepcheck", saved[0].Name())
	}
	return args, nil
}

func (t timer) time(args []string, folder string, status int) (harness.Cost, error) {
	// Otherwise every build but the first would only be a look-up.
	cache, err := os.MkdirTemp(folder, "cache")
	if err != nil {
		return harness.Cost{}, err
	}
	output := os.DevNull
	if i := slices.Index(args, ">"); i >= 0 {
		args, output = args[:i], filepath.Join(folder, args[i+1])
	}
	stdout, err := os.Create(output)
	if err != nil {
		return harness.Cost{}, err
	}
	defer func() { _ = stdout.Close() }() // only the command writes to it
	return harness.Command{
		Args: args, Folder: folder, Env: []string{"PEPCHECK_CACHE=" + cache}, Stdout: stdout, Limit: t.limit, Statuses: []int{status},
	}.Time()
}
