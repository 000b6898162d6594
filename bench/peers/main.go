//go:build unix

// Peers times `pepcheck explore` beside SPIN and GenMC, where those are on PATH,
// and prints a table of the ratios.
//
//	go run ./bench/peers [-near] [-runs 3] [-limit 30s] [WORKLOAD...] [-- EXPLORE FLAGS]
//
// A time is the least wall time of the runs, for the whole command; SPIN's is that
// of pan alone, without generating and compiling it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var (
	near  = flag.Bool("near", false, "use the sizes near the large ones")
	runs  = flag.Int("runs", 3, "how often to run each command")
	limit = flag.Duration("limit", 30*time.Second, "when to give up on a command")
)

func main() {
	flag.Parse()
	names, flags := flag.Args(), []string(nil)
	if i := slices.Index(os.Args, "--"); i >= 0 {
		flags = os.Args[i+1:]
		names = names[:max(0, len(names)-len(flags)-1)]
	}
	if err := compare(names, flags); err != nil {
		log.Fatal(err)
	}
}

func compare(names, flags []string) (err error) {
	folder, err := os.MkdirTemp("", "peers")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	pepcheck := filepath.Join(folder, "pepcheck")
	if output, err := exec.Command("go", "build", "-o", pepcheck, "pepcheck/cmd/pepcheck").CombinedOutput(); err != nil {
		return fmt.Errorf("building pepcheck: %w\n%s", err, output)
	}

	fmt.Println("| Workload | Size | pepcheck | pan | GenMC | Ratio |\n|---|---|---|---|---|---|")
	var logs []float64
	for _, w := range workloads {
		if len(names) > 0 && !slices.Contains(names, w.name) {
			continue
		}
		b := bench{workload: w, size: w.large, folder: folder}
		if *near {
			b.size = w.near
		}
		ours, errOurs := b.pepcheck(pepcheck, flags)
		pan, errPan := b.spin()
		genmc, errGenMC := b.genMC()
		if err := errors.Join(errOurs, errPan, errGenMC); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		ratio := "-"
		if peer := min(pan.seconds(), genmc.seconds()); !math.IsInf(peer/ours.seconds(), 0) && peer/ours.seconds() > 0 {
			ratio, logs = fmt.Sprintf("%.1fx", peer/ours.seconds()), append(logs, math.Log(peer/ours.seconds()))
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", w.name, b.size, ours, pan, genmc, ratio)
	}
	if len(logs) > 0 {
		var sum float64
		for _, l := range logs {
			sum += l
		}
		fmt.Printf("\nGeometric mean of %d ratios: %.1fx\n", len(logs), math.Exp(sum/float64(len(logs))))
	}
	return nil
}

// A bench is one workload at one size.
type bench struct {
	workload
	size   size
	folder string
}

// A measure is the best of a command's runs. Its zero value is a command not run.
type measure struct {
	wall     time.Duration
	peak     int64 // bytes
	timedOut bool
}

func (m measure) seconds() float64 {
	if m.wall == 0 {
		return math.Inf(1)
	}
	return m.wall.Seconds()
}

func (m measure) String() string {
	switch {
	case m.timedOut:
		return "over " + limit.String()
	case m.wall == 0:
		return "-"
	}
	return fmt.Sprintf("%.3f s, %d MiB", m.seconds(), m.peak>>20)
}

func (b bench) write(extension string, edit func([]byte) []byte) (string, error) {
	name := b.name + extension
	source, err := sources.ReadFile("testdata/" + name)
	if err != nil {
		return "", err
	}
	return name, os.WriteFile(filepath.Join(b.folder, name), edit(source), 0o644)
}

func (b bench) pepcheck(binary string, flags []string) (measure, error) {
	name, err := b.write(".pep", b.size.resize)
	if err != nil {
		return measure{}, err
	}
	return b.measure("verified", binary, append([]string{"explore", name, "--time", "1h"}, flags...)...)
}

func (b bench) spin() (measure, error) {
	if _, err := exec.LookPath("spin"); err != nil {
		return measure{}, nil
	}
	name, err := b.write(".pml", slices.Clone)
	if err != nil {
		return measure{}, err
	}
	for _, args := range [][]string{
		slices.Concat([]string{"spin"}, b.size.each("-D%s=%d"), []string{"-a", name}),
		{"gcc", "-O2", "-DSAFETY", "-DMEMLIM=10000", "-w", "-o", "pan", "pan.c"},
	} {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir = b.folder
		if output, err := cmd.CombinedOutput(); err != nil {
			return measure{}, fmt.Errorf("%s: %w\n%s", args[0], err, output)
		}
	}
	return b.measure("errors: 0", "./pan", "-n", "-w"+strconv.Itoa(b.table), "-m10000")
}

func (b bench) genMC() (measure, error) {
	if _, err := exec.LookPath("genmc"); err != nil || !b.genmc {
		return measure{}, nil
	}
	name, err := b.write(".c", slices.Clone)
	if err != nil {
		return measure{}, err
	}
	return b.measure("No errors", "genmc", slices.Concat([]string{"-disable-estimation", "--"}, b.size.each("-D%s=%d"), []string{name})...)
}

// measure runs a command, whose output must hold the text that says it succeeded.
func (b bench) measure(success, name string, args ...string) (best measure, err error) {
	for range *runs {
		ctx, cancel := context.WithTimeout(context.Background(), *limit)
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir = b.folder
		start := time.Now()
		output, err := cmd.CombinedOutput()
		wall, late := time.Since(start), ctx.Err() != nil
		cancel()
		switch text := string(output); {
		case late:
			return measure{timedOut: true}, nil
		case err != nil || !strings.Contains(text, success) || strings.Contains(text, "max search depth too small"):
			return measure{}, fmt.Errorf("%s did not succeed (%v):\n%s", name, err, output)
		case best.wall == 0 || wall < best.wall:
			best = measure{wall: wall, peak: int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)}
			if runtime.GOOS != "darwin" { // which alone counts bytes
				best.peak <<= 10
			}
		}
	}
	return best, nil
}
