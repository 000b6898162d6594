// Package debug is the debugger, without its front ends (console and dap).
//
// A Session runs the real built program under Delve, along a schedule. Two things
// work together:
//
//   - The process gives stacks and values. Each moment at which it can stop has
//     a number (see rt.Debug), and a schedule fixes what happens at each. So going
//     back is starting the program again and letting it run, at full speed, to an
//     earlier moment.
//   - The checker's machine tells the same run as a trace.Story, which gives the
//     names and step numbers of the reports, and who waits for whom. To let another
//     thread go next, it plans the rest of a new run, which the process then follows.
//     It does not wait for a long computation, which the process runs first (plan.go).
//
// A Session can instead be attached to a program on OS threads. That has no
// schedule, and so can only be looked at and let go on.
package debug

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"pepcheck/compiler/gogen"
	"pepcheck/compiler/native"
	"pepcheck/internal/outfile"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
	"pepcheck/trace"
	"pepcheck/trace/debug/target"
)

// A Subject is a program to debug.
type Subject struct {
	Program *vm.Program
	Binary  *native.Binary // built in mode Debug, from this working directory

	// Schedule has paths that open from the working directory. If it has no steps,
	// the threads take turns, and the user can change their order.
	Schedule *schedule.Schedule
	Path     string // of the schedule's file, if it has one, which Save does not replace
}

// A Session is one program in the debugger, stopped. It is not safe for concurrent
// use: a method that lets the program run is interrupted through its context.
type Session struct {
	process *target.Process
	threads []Thread // nil until they are asked for at this stop
	thread  int      // the selected one's Number
	frame   int      // and the index of its selected frame
	files   map[string]*source.File

	// The rest is zero in a session that is attached.
	subject Subject
	story   *trace.Story
	outlook outlook
	remark  string // for the next stop
	folder  string // holds the executable, the schedule and the output
	shown   [2]int64
	hooks   target.Memory // rt.Debug
	at      moment

	breakpoints []*Breakpoint
	lastID      int
	marked      map[int]bool // the lines that the process has been told of, by index
}

// A moment is a place in a run: the start of a line, or the gap between two steps.
type moment struct {
	clock uint64
	steps int    // the kernel steps that have been taken
	token uint32 // of the thread that starts a line; 0 between steps
}

// The files in a session's folder.
const (
	executableFile = "program.exe"
	scheduleFile   = "run" + schedule.Extension
)

var outputFiles = [2]string{"stdout", "stderr"}

// Open starts a program, and stops it at its first line.
func Open(ctx context.Context, subject Subject) (_ *Session, first Stop, err error) {
	s := &Session{subject: subject, files: map[string]*source.File{}}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	directory, err := os.Getwd()
	if err != nil {
		return nil, first, err
	}
	for _, file := range subject.Program.Source.Files {
		s.files[gogen.LinePath(directory, file)] = file
	}
	if s.folder, err = os.MkdirTemp("", "pepcheck-debug-"); err != nil {
		return nil, first, err
	}
	if err := subject.Binary.Install(filepath.Join(s.folder, executableFile)); err != nil {
		return nil, first, err
	}
	if err := s.begin(ctx); err != nil {
		return nil, first, err
	}
	if first, err = s.Goto(ctx, 0); err != nil {
		return nil, first, err
	}
	first.Remark = strings.TrimSpace(s.process.Caveat() + "\n" + first.Remark)
	return s, first, nil
}

// Save writes the whole of the session's run as a schedule.
func (s *Session) Save(ctx context.Context, path string) error {
	if s.story == nil {
		return ErrAttached
	}
	if filepath.Ext(path) == ".pep" {
		return fmt.Errorf("%s is the name of a program; end the schedule's with %s", path, schedule.Extension)
	}
	if err := outfile.Check(path, outfile.Schedule, s.subject.Path); err != nil {
		return err
	}
	if s.outlook == unread {
		return s.write(path, s.subject.Schedule.Run, s.subject.Schedule.Hints, s.subject.Schedule.Hash)
	}
	run, hash := s.story.Run, trace.SourceHash(s.subject.Program.Source)
	if s.outlook == computing {
		if run.Steps = run.Steps[:max(len(run.Steps)-1, 0)]; len(run.Steps) == 0 {
			return s.write(path, run, nil, hash)
		}
	}
	hints, err := trace.Hints(s.subject.Program, trace.Options(ctx, s.subject.Schedule.Config), run)
	if err != nil {
		return err
	}
	return s.write(path, run, hints, hash)
}

func (s *Session) write(path string, run sched.Run, hints []schedule.Hint, hash string) error {
	file := *s.subject.Schedule
	file.Run, file.Hints, file.Hash = run, hints, hash
	file.Program, file.Include = schedule.Relative(path, file.Program), nil
	for _, folder := range s.subject.Schedule.Include {
		file.Include = append(file.Include, schedule.Relative(path, folder))
	}
	return outfile.Write(path, outfile.Schedule, file.Write)
}

// launch replaces the process with one that has not begun.
func (s *Session) launch() (err error) {
	if err := s.kill(); err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(s.folder, name) }
	s.process, err = target.Launch(in(executableFile), map[string]string{
		"PEP_SCHED": "replay:" + in(scheduleFile),

		// A stop must not find the collector halfway through moving a stack. Each OS
		// thread makes a stop dearer.
		"GODEBUG": "gcshrinkstackoff=1", "GOMAXPROCS": "2",
	}, in(outputFiles[0]), in(outputFiles[1]))
	if err != nil {
		return err
	}
	s.hooks, s.at, s.shown, s.marked = s.process.Global(target.Runtime, "Debug"), moment{}, [2]int64{}, map[int]bool{}
	return s.process.Fault()
}

func (s *Session) kill() error {
	process := s.process
	if s.process, s.threads = nil, nil; process == nil {
		return nil
	}
	return process.Close()
}

// Close ends a program that the session started, or lets one that it attached to run on.
func (s *Session) Close() error { return errors.Join(s.kill(), os.RemoveAll(s.folder)) }

// Attached reports whether the program was running before the session began.
func (s *Session) Attached() bool { return s.story == nil }

// Steps returns the steps of the whole run, as a report lists them.
func (s *Session) Steps() []result.Step {
	if s.story == nil {
		return nil
	}
	return s.story.Steps
}

// maxOutput is the most bytes of a stream that one stop shows: the last ones.
const maxOutput = 1 << 20

// output returns what the program has printed since the last call.
func (s *Session) output() (text string) {
	for i, name := range outputFiles {
		file, err := os.Open(filepath.Join(s.folder, name))
		if err != nil {
			continue
		}
		if size, err := file.Seek(0, io.SeekEnd); err == nil {
			from := max(s.shown[i], size-maxOutput)
			data, _ := io.ReadAll(io.NewSectionReader(file, from, size-from))
			text, s.shown[i] = text+string(data), size
		}
		_ = file.Close()
	}
	return text
}
