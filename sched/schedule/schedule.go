// Package schedule reads and writes schedule files: everything that is needed to
// run a program again step for step.
//
// A file is lines of text. The first gives the format's version, and the last
// the number of steps and a CRC-32 of the lines before it, so a file that was cut
// off or damaged is refused instead of replayed wrongly:
//
//	pepcheck schedule 2
//	program "../bank.pep"
//	hash "6c62272e07bb0142"
//	memory ra
//	clock any
//	cpus 2
//	arg "bank"
//	kind deadlock
//	steps
//	0 spawn
//	0 lock @7 "accounts"
//	1 load 2 @19 "ready" *3
//	end 5 8f3a09c1
//
// A step is its thread, its operation, its choice unless that is 0, perhaps the
// line and object it had when it was recorded, and *N if it is taken N times in
// a row. Strings are quoted as in Go. A byte order mark, blank lines, comments
// that start with #, and space around a line (CRLF included) do not count.
//
// This package is linked into built programs, and imports only Go's library.
package schedule

import (
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pepcheck/sched"
)

// Version is the version of the format that this package writes. It reads earlier ones too.
const Version = 2

// Extension ends the names of schedule files.
const Extension = ".schedule"

// MaxSteps is the most steps that a file may hold.
const MaxSteps = 1 << 26

// A Schedule is one run of one program.
type Schedule struct {
	// Program is the entry file. It and Include are stored as Relative returns
	// them, so that a project can move; Resolve gives back paths that open.
	Program string
	Hash    string   // of the program's sources
	Include []string // folders searched for imports
	Defines []string // build options, as NAME=VALUE
	Test    string   // the [Test] function that stands for main, if any

	Linearizable string // the type whose calls are checked, as TYPE or TYPE=MODEL
	Scenario     string // Pepper code that calls it, and stands for main

	Config sched.Config
	sched.Run

	// Hints is empty, or has one entry for each step.
	Hints []Hint
}

// A Hint is what a step was about when it was recorded. Replay does not need it,
// but can use it to say what differs after an edit.
type Hint struct {
	Line   int32  // in the user's source; 0 if unknown
	Object string // the label of the object; "" if there is none
}

// Hash returns the Hash of a program with these sources, entry file first. Line
// endings and byte order marks, which checkouts change, do not count.
func Hash(sources ...string) string {
	hash := fnv.New128a()
	for _, text := range sources {
		text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
		_, _ = fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// JoinDefines returns build options in the form of Defines.
func JoinDefines(options map[string]string) (defines []string) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		defines = append(defines, name+"="+options[name])
	}
	return defines
}

// SplitDefines undoes JoinDefines.
func SplitDefines(defines []string) map[string]string {
	options := make(map[string]string, len(defines))
	for _, define := range defines {
		name, value, _ := strings.Cut(define, "=")
		options[name] = value
	}
	return options
}

// Relative returns path in the form to store in the schedule file at
// schedulePath: with slashes, and from that file's folder where possible.
func Relative(schedulePath, path string) string {
	path = canonical(path)
	if relative, err := filepath.Rel(filepath.Dir(canonical(schedulePath)), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Resolve undoes Relative. Its result is relative to the working directory if it
// lies within it. A link to a schedule stands for its target, unless only the link
// has the file beside it, as in a tree of links into a store.
func Resolve(schedulePath, stored string) string {
	path := filepath.FromSlash(stored)
	if !filepath.IsAbs(path) {
		besideLink := filepath.Join(canonical(filepath.Dir(schedulePath)), path)
		if path = filepath.Join(filepath.Dir(canonical(schedulePath)), path); !exists(path) && exists(besideLink) {
			path = besideLink
		}
	}
	if relative, err := filepath.Rel(canonical("."), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// canonical makes path absolute and follows the links in as much of it as exists,
// because ".." from a linked folder leads elsewhere than it appears to.
func canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		return followed
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(canonical(parent), filepath.Base(path))
	}
	return path
}

// ReadFile reads the schedule at path. A fault in its contents is an *Error.
func ReadFile(path string) (*Schedule, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	s, err := Read(file)
	if invalid := (*Error)(nil); errors.As(err, &invalid) {
		invalid.Path = path
	}
	return s, err
}

// An Error says why a file is not a schedule that can be replayed.
type Error struct {
	Path    string // "" if the schedule did not come from a file
	Line    int    // 0 if the fault has no one place
	Message string
}

func (e *Error) Error() string {
	switch {
	case e.Path != "" && e.Line != 0:
		return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
	case e.Path != "":
		return e.Path + ": " + e.Message
	case e.Line != 0:
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return e.Message
}

// Validate checks what can be checked without the program. Its error is an
// *Error. Kind may be empty, for a run that shows no bug.
func (s *Schedule) Validate() error {
	if message := s.fault(); message != "" {
		return &Error{Message: message}
	}
	return nil
}

func (s *Schedule) fault() string {
	switch s.Kind {
	case "", sched.Deadlock, sched.Livelock, sched.Assertion, sched.Panic, sched.NotLinearizable:
	case sched.LeftWaiting, sched.MissedWakeup, sched.Starvation, sched.StatusVaries:
	default:
		return fmt.Sprintf("unknown kind of bug %q", s.Kind)
	}
	_, badClock := sched.ParseClock(string(s.Config.Clock))
	switch c := s.Config; {
	case s.Program == "":
		return "the schedule names no program"
	case c.Memory != sched.ReleaseAcquire && c.Memory != sched.Sequential:
		return fmt.Sprintf("unknown memory model %q", c.Memory)
	case badClock != nil:
		return fmt.Sprintf("unknown clock %q", c.Clock)
	case c.CPUs < 1:
		return "the number of CPUs must be at least 1"
	case c.Faults != 0 && (c.MaxFaults < 1 || c.MaxFaults > sched.MostFaults):
		return fmt.Sprintf("the number of faults must be from 1 to %d", sched.MostFaults)
	case c.Patience < 0:
		return "the patience cannot be negative"
	case len(s.Steps) > MaxSteps:
		return tooLong
	case s.Cycle < 0 || s.Cycle > len(s.Steps):
		return fmt.Sprintf("a cycle of %d steps does not fit in %d steps", s.Cycle, len(s.Steps))
	case len(s.Hints) != 0 && len(s.Hints) != len(s.Steps):
		return fmt.Sprintf("%d hints for %d steps", len(s.Hints), len(s.Steps))
	}
	threads := sched.Main + 1
	for i, step := range s.Steps {
		switch {
		case step.Op > sched.Tick || step.Choice < 0 && step.Op != sched.Tick || len(s.Hints) != 0 && s.Hints[i].Line < 0:
			return fmt.Sprintf("step %d has no valid operation, choice or line", i+1)
		case (step.Op == sched.Tick) != (step.Thread == sched.NoThread):
			return fmt.Sprintf("step %d: tick steps, and no others, belong to thread %d", i+1, sched.NoThread)
		case step.Thread < sched.NoThread || step.Thread >= threads:
			return fmt.Sprintf("step %d belongs to thread %d, which has not been spawned", i+1, step.Thread)
		case step.Op == sched.Spawn:
			threads++
		}
	}
	return ""
}

const tooLong = "the schedule has more than 67,108,864 steps"
