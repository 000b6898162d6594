//go:build unix

// Commands times pepcheck's commands and output formats on an input of a usual size
// and on one ten times as large, and prints a table. It leaves out debug, which is
// interactive, and trace, which bench/trace measures.
//
//	go run ./bench/commands [-runs 3] [-limit 20s] [-keep FOLDER] [WORKLOAD...]
//
// Each figure is the least of the runs, for the whole command and what it starts.
// A command that takes over a second runs only once.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	runs   = flag.Int("runs", 3, "how often to run each command")
	limit  = flag.Duration("limit", 20*time.Second, "when to give up on a command")
	keep   = flag.String("keep", "", "leave the inputs in this folder")
	binary = flag.String("pepcheck", "", "the absolute path of a binary to time, instead of one built from this tree")
)

func main() {
	flag.Parse()
	if err := tabulate(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func tabulate(names []string) (err error) {
	scratch, err := os.MkdirTemp("", "commands")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if *binary == "" {
		*binary = filepath.Join(scratch, "pepcheck")
		if output, err := exec.Command("go", "build", "-o", *binary, "pepcheck/cmd/pepcheck").CombinedOutput(); err != nil {
			return fmt.Errorf("building pepcheck: %w\n%s", err, output)
		}
	}

	fmt.Println("| Input | Command | Wall | CPU | Wall at 10x | CPU at 10x | Growth in CPU |\n|---|---|--:|--:|--:|--:|--:|")
	for _, w := range workloads {
		if len(names) == 0 || slices.Contains(names, w.name) {
			if err := w.rows(cmp.Or(*keep, scratch)); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

func (w workload) rows(parent string) (err error) {
	var folders [2]string
	for i, size := range w.sizes {
		if folders[i], err = w.write(parent, size); err != nil {
			return err
		}
	}
	input := fmt.Sprint(w.sizes[0], " ", w.unit)
	for _, c := range w.commands {
		var times [2]timing
		for i, folder := range folders {
			if times[i], err = c.measure(folder, w.file); err != nil {
				return fmt.Errorf("%s: %w", c.line, err)
			}
		}
		growth := "-"
		if times[0].cpu > 0 && times[1].cpu > 0 {
			growth = fmt.Sprintf("%.1fx", times[1].cpu.Seconds()/times[0].cpu.Seconds())
		}
		shown := strings.NewReplacer(" FILE", "", " SCHEDULE", "", " page.html", "", " steps.json", "", " -o built", "", " > report.json", "", " report.json", "").Replace(c.line)
		fmt.Printf("| %s | `%s` | %s | %s | %s |\n", input, shown, times[0], times[1], growth)
		input = ""
	}
	return nil
}

// A timing is zero if the command passed the limit.
type timing struct{ wall, cpu time.Duration }

func (t timing) String() string {
	if t.wall == 0 {
		return "over " + limit.String() + " | -"
	}
	return fmt.Sprintf("%d ms | %d ms", t.wall.Milliseconds(), t.cpu.Milliseconds())
}

func (c command) measure(folder, file string) (best timing, err error) {
	args := strings.Fields(strings.Replace(c.line, "FILE", file, 1))
	if i := slices.Index(args, "SCHEDULE"); i >= 0 {
		saved, err := os.ReadDir(filepath.Join(folder, ".pepcheck"))
		if len(saved) == 0 {
			return timing{}, errors.Join(errors.New("no schedule was saved"), err)
		}
		args[i] = filepath.Join(".pepcheck", saved[0].Name())
	}
	for run := 0; run < *runs && best.wall < time.Second; run++ {
		t, err := c.time(folder, args)
		if err != nil || t.wall == 0 {
			return timing{}, err
		}
		best = timing{min(t.wall, cmp.Or(best.wall, t.wall)), min(t.cpu, cmp.Or(best.cpu, t.cpu))}
	}
	return best, nil
}

func (c command) time(folder string, args []string) (timing, error) {
	// Otherwise every build but the first would only be a look-up.
	cache, err := os.MkdirTemp(folder, "cache")
	if err != nil {
		return timing{}, err
	}
	output := os.DevNull
	if i := slices.Index(args, ">"); i >= 0 {
		args, output = args[:i], filepath.Join(folder, args[i+1])
	}
	stdout, err := os.Create(output)
	if err != nil {
		return timing{}, err
	}
	defer func() { _ = stdout.Close() }() // only the command writes to it
	ctx, cancel := context.WithTimeout(context.Background(), *limit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, *binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, stdout, &stderr, time.Second
	cmd.Env = append(os.Environ(), "PEPCHECK_CACHE="+cache)
	start := time.Now()
	err = cmd.Run()
	switch state := cmd.ProcessState; {
	case ctx.Err() != nil:
		return timing{}, nil
	case state == nil:
		return timing{}, err
	case state.ExitCode() != c.status:
		return timing{}, fmt.Errorf("%s, where %d was expected\n%s", state, c.status, &stderr)
	default:
		return timing{time.Since(start), state.UserTime() + state.SystemTime()}, nil
	}
}
