package native

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pepcheck/compiler/gogen"
	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

var (
	oraclePrograms = flag.Uint64("oracle", 24, "how many generated programs to run under the race detector")
	oracleSeed     = flag.Uint64("oracle-seed", 0, "the seed of the first of them")
)

const (
	threadedRuns = 3
	randomRuns   = 8
	raceStatus   = 66
)

// TestOracle holds the checker to built programs, which share neither its machine nor its
// belief that local code is atomic. Each runs under random schedules, and on OS threads under
// Go's race detector. Nothing may happen there that the search did not find. For a long run:
//
//	go test ./compiler/native -run Oracle -oracle 10000 -timeout 0
func TestOracle(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("gcc"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("the race detector needs gcc")
	}
	const batchSize = 100
	tally := map[string]int{}
	for first := *oracleSeed; first < *oracleSeed+*oraclePrograms; first += batchSize {
		t.Run(fmt.Sprint("from", first), func(t *testing.T) {
			var batch []*claim
			for seed := first; seed < min(first+batchSize, *oracleSeed+*oraclePrograms); seed++ {
				if c := newClaim(t, gen.New(seed)); c != nil {
					batch = append(batch, c)
				} else {
					tally["too large"]++
				}
			}
			binary := buildWithRaceDetector(t, batch)
			for i, c := range batch {
				c.check(t, binary, i, tally)
			}
		})
	}
	if t.Log(tally); tally["on threads"] < int(*oraclePrograms/4) {
		t.Error("too few ran on OS threads")
	}
}

// A claim is what the state search says that a program can do.
type claim struct {
	gen.Program
	*subject
	races    bool
	bugs     []string // as search.Key gives them
	outcomes []result.Outcome
}

// newClaim returns nil for a program with too many states.
func newClaim(t *testing.T, p gen.Program) *claim {
	c := &claim{Program: p, subject: compile(t, p.Name, p.Source)}
	code, err := vm.Compile(c.program)
	if err != nil {
		t.Fatal(err)
	}
	task := &search.Task{Program: code, Config: p.Config, Outcomes: true}
	asked := 0 // a look for livelock asks too, and counts no states
	room := func(uint64) bool {
		asked++
		return asked < 128 && task.States.Load() < 1<<15
	}
	err = states.Search(search.Options{Room: room})(t.Context(), task)
	if c.races = errors.Is(err, machine.ErrRace) && p.MayRace(); errors.Is(err, search.ErrMemory) {
		return nil
	} else if err != nil && !c.races {
		t.Fatalf("%v\n%s", err, p.Source)
	}
	c.bugs, c.outcomes = task.Keys(), task.Endings()
	return c
}

func (c *claim) has(kind sched.Kind) bool {
	return slices.ContainsFunc(c.bugs, func(key string) bool { return strings.HasPrefix(key, string(kind)) })
}

// buildWithRaceDetector links the programs into one executable, whose argument picks one.
func buildWithRaceDetector(t *testing.T, batch []*claim) string {
	files := map[string][]byte{}
	var imports, cases strings.Builder
	for i, c := range batch {
		settings, err := translation(c.program, Options{Mode: Quick})
		if err != nil {
			t.Fatal(err)
		}
		settings.Package = fmt.Sprint("program", i)
		files[settings.Package+"/program.go"] = gogen.Generate(c.program, settings).Source
		fmt.Fprintf(&imports, "import %q\n", "program/"+settings.Package)
		fmt.Fprintf(&cases, "case \"%d\": %s.Main()\n", i, settings.Package)
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	files["main.go"] = fmt.Appendf(nil, "package main\nimport \"os\"\n%sfunc main() { switch os.Args[1] {\n%s} }\n", &imports, &cases)
	files["go.mod"] = fmt.Appendf(nil, "module program\ngo 1.26.0\nrequire pepcheck v0.0.0\nreplace pepcheck => %q\n", root)
	dir := t.TempDir()
	if err := writeFiles(dir, files); err != nil {
		t.Fatal(err)
	}
	// Unoptimised code builds sooner, and keeps every access for the detector to see.
	cmd := exec.CommandContext(t.Context(), "go", "build", "-race", "-mod=mod", "-gcflags=program/...=-N -l -dwarf=false", "-ldflags=-s -w", "-o", "all")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=1")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.4000s", err, output)
	}
	return filepath.Join(dir, "all")
}

// assumed matches the programs whose results on OS threads depend on what the checker
// lists as an assumption: the clock's readings, how long things take, and where objects lie.
var assumed = regexp.MustCompile(`Instant|is_expired|hash\(`)

func (c *claim) check(t *testing.T, binary string, index int, tally map[string]int) {
	var settings []string
	for seed := range randomRuns {
		settings = append(settings, fmt.Sprintf("random:%d,memory=%s,clock=%s,spurious=%t,steps=2000", seed, c.Config.Memory, c.Config.Clock, !c.Config.NoSpurious))
	}
	hangs := c.has(sched.Deadlock) || c.has(sched.Livelock) || c.Config.Endless
	// Only the checker can tell that local code never ends.
	if localLoop.MatchString(c.Source) || c.races {
		settings = nil
	}
	if c.Config.Clock == sched.AnyClock && !hangs && !assumed.MatchString(c.Source) {
		settings = append(settings, slices.Repeat([]string{"os"}, threadedRuns)...)
		tally["on threads"]++
	}
	tally["programs"]++
	for _, setting := range settings {
		limit := time.Minute
		if c.races { // so nothing is known of whether it ends
			limit = time.Second / 4
		}
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, binary, fmt.Sprint(index))
		cmd.Env = append(os.Environ(), "PEP_SCHED="+setting, "PEP_OUT="+filepath.Dir(binary), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		err := cmd.Run()
		if cancel(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		seen := ending{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
		if tally["runs"]++; c.races && seen.Status == raceStatus {
			tally["races seen"]++
			return
		} else if !c.races && !c.allows(seen) {
			t.Errorf("%s under %s ends with %+v (%v)\nbut the search found only %q and %+v in:\n%s", c.Name, setting, seen, err, c.bugs, c.outcomes, c.Source)
			return
		}
	}
}

// localLoop matches an endless loop that has no step.
var localLoop = regexp.MustCompile(`while \(true\) {(\s*(var r: .*|r = see\(r, \(async.Thread.current.*|assert\(r .*))*\s*}`)

var failurePlace = regexp.MustCompile(`seed\d+\.pep:\d+:\d+`)

func (c *claim) allows(seen ending) bool {
	switch {
	case strings.Contains(seen.Stderr, "DATA RACE"):
		return false
	case strings.Contains(seen.Stderr, "pepcheck: deadlock"):
		return c.has(sched.Deadlock)
	case strings.Contains(seen.Stderr, "pepcheck: inconclusive"):
		return true
	case seen.Status == prim.PanicStatus && seen.Stderr != "":
		place := failurePlace.FindString(seen.Stderr)
		return slices.ContainsFunc(c.bugs, func(key string) bool { return strings.HasSuffix(key, " "+place) })
	}
	return slices.ContainsFunc(c.outcomes, func(o result.Outcome) bool { return o.Stdout == seen.Stdout && o.Exit&255 == seen.Status })
}
