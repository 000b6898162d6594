package debug

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pepcheck/compiler/gogen"
	"pepcheck/internal/source"
	"pepcheck/trace/debug/target"
	"pepcheck/trace/debug/value"
)

// A Breakpoint stops any thread that starts its line.
type Breakpoint struct {
	ID int
	gogen.Line
	Condition string

	index int // among the program's lines
	test  value.Expression
}

// Break sets a breakpoint at a line, or at the next that has code.
func (s *Session) Break(file *source.File, line int, condition string) (*Breakpoint, error) {
	if s.story == nil {
		return nil, ErrAttached
	}
	b := &Breakpoint{Condition: condition}
	for i, l := range s.subject.Binary.Go.Lines {
		if l.File == file && l.Number >= line && (b.File == nil || l.Number < b.Number) {
			b.Line, b.index = l, i
		}
	}
	if b.File == nil || line < 1 {
		return nil, fmt.Errorf("%s has no code that runs at or after line %d", file.Path, line)
	}
	if condition != "" {
		var err error
		if b.test, err = value.Parse(condition); err != nil {
			return nil, err
		}
	}
	s.lastID++
	b.ID, s.breakpoints = s.lastID, append(s.breakpoints, b)
	return b, nil
}

// Breakpoints returns the breakpoints, oldest first.
func (s *Session) Breakpoints() []*Breakpoint { return s.breakpoints }

// Clear removes the breakpoints that match, and returns how many there were.
func (s *Session) Clear(matches func(*Breakpoint) bool) int {
	before := len(s.breakpoints)
	s.breakpoints = slices.DeleteFunc(s.breakpoints, matches)
	return before - len(s.breakpoints)
}

// mark tells the process of the lines that have breakpoints, or of none.
func (s *Session) mark(armed bool) {
	want := map[int]bool{}
	for index := range s.marked {
		want[index] = false
	}
	for _, b := range s.breakpoints {
		want[b.index] = armed
	}
	for index, on := range want {
		if on == s.marked[index] {
			continue
		}
		bit := uint64(0)
		if s.marked[index] = on; on {
			bit = 1
		}
		s.process.Global("main", gogen.Breakpoints).Index(index).Set(bit)
	}
}

// AtBreakpoint reports whether the program is at a breakpoint, which may have been set since it stopped.
func (s *Session) AtBreakpoint() (Stop, bool) { return s.wanted(until{}) }

// hit finds a breakpoint at the frame's line whose condition holds. One whose
// condition cannot be evaluated counts too, so that the user learns of it.
func (s *Session) hit(frame target.Frame) (Stop, bool) {
	for _, b := range s.breakpoints {
		if b.File != s.files[frame.File] || b.Number != frame.Line {
			continue
		}
		stop := Stop{Reason: Hit, Breakpoint: b}
		if b.Condition == "" {
			return stop, true
		}
		holds, err := value.NewScope(s.process, s.subject.Binary.Go, &frame).Holds(b.test)
		if err != nil {
			stop.Remark = fmt.Sprintf("the condition of breakpoint %d has no value: %v", b.ID, err)
		}
		if holds || err != nil {
			return stop, true
		}
	}
	return Stop{}, false
}

// Files returns the program's source files, entry file first.
func (s *Session) Files() []*source.File {
	if s.story == nil {
		return nil
	}
	return s.subject.Program.Source.Files
}

// File finds one of Files by its path, or by the end of that.
func (s *Session) File(name string) (*source.File, error) {
	if s.story == nil {
		return nil, ErrAttached
	}
	var found []*source.File
	named, missing := os.Stat(name)
	for path, file := range s.files {
		if info, err := os.Stat(path); missing == nil && err == nil && os.SameFile(info, named) {
			return file, nil
		}
		if path == name || strings.HasSuffix(path, "/"+filepath.ToSlash(name)) {
			found = append(found, file)
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("several of the program's files are called %s; give more of the path", name)
	} else if len(found) == 0 {
		return nil, fmt.Errorf("the program has no file %s", name)
	}
	return found[0], nil
}
