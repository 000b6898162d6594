package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"pepcheck/compiler/gogen/mangle"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/trace"
	"pepcheck/trace/debug/target"
	"pepcheck/trace/debug/value"
)

// A Thread is a thread that has not finished, or a task on one.
type Thread struct {
	Number int    // from 1
	Name   string // a task's is "thread/task"
	IsTask bool
	Frames []Frame

	id     sched.ThreadID // a task has its thread's
	token  uint32
	active bool // it takes its thread's next step
	stack  target.Stack
}

// A Frame is a call of one of the user's functions.
type Frame struct {
	Function string
	File     *source.File // its Text is empty if it cannot be found
	Line     int

	raw target.Frame
}

// Path returns the absolute path of the frame's file.
func (f *Frame) Path() string { return f.raw.File }

var errNoProcess = errors.New("the program is not running")

func noThread(number int) error { return fmt.Errorf("there is no thread %d now", number) }

// Threads returns the threads and tasks, by Number.
func (s *Session) Threads() ([]Thread, error) {
	if s.process == nil {
		return nil, errNoProcess
	}
	if s.threads != nil {
		return s.threads, nil
	}
	stacks, err := s.process.Stacks()
	if err != nil {
		return nil, err
	}
	threads := make([]Thread, len(stacks))
	for i, stack := range stacks {
		t := &threads[i]
		*t = Thread{stack: stack, token: uint32(stack.Thread.Field("token").Uint()), IsTask: stack.Thread.Field("fiber").Uint() != 0}
		for _, raw := range stack.Frames {
			t.Frames = append(t.Frames, Frame{mangle.Source(raw.Function), s.sourceFile(raw.File), raw.Line, raw})
		}
	}
	slices.SortFunc(threads, func(a, b Thread) int { return cmp.Compare(a.token, b.token) })
	if s.story == nil {
		nameAttached(threads)
	} else {
		s.nameScheduled(threads)
	}
	busy := map[sched.ThreadID]bool{} // running a task
	for i := range threads {
		if t := &threads[i]; t.IsTask {
			t.Name += "/" + t.stack.Thread.Field("fiber", "name").Text()
			if s.story == nil { // on OS threads, the library gives tasks no numbers
				t.Name += "#" + strconv.Itoa(t.Number)
			}
			t.active = !t.stack.Suspended
			busy[t.id] = busy[t.id] || t.active
		}
	}
	for i := range threads {
		threads[i].active = threads[i].active || !threads[i].IsTask && !busy[threads[i].id]
	}
	slices.SortFunc(threads, func(a, b Thread) int { return a.Number - b.Number })
	s.threads = threads
	return threads, s.process.Fault()
}

func (s *Session) nameScheduled(threads []Thread) {
	for i := range threads {
		t := &threads[i]
		t.id = sched.ThreadID(t.stack.Thread.Field("actor", "ID").Int())
		t.Number, t.Name = int(t.id)+1, "thread" // until the machine has seen it start
		if int(t.id) < len(s.story.Threads) {
			t.Name = s.story.Threads[t.id]
		}
		if t.IsTask {
			t.Number = len(s.story.Threads) + int(t.token)
		}
	}
}

var taskName = regexp.MustCompile(`/[^/]*(#\d+)$`)

// listed returns the Name of what a report calls name. A report names a task for its
// variable or its function, which the process does not know.
func listed(name string) string { return taskName.ReplaceAllString(name, "/task$1") }

// selectActive selects the thread that the present moment is about.
func (s *Session) selectActive() error {
	threads, err := s.Threads()
	if err != nil || len(threads) == 0 {
		return err
	}
	id, steps := s.lastMover(), s.story.Run.Steps
	if s.at.steps < len(steps) && steps[s.at.steps].Thread != sched.NoThread {
		id = steps[s.at.steps].Thread
	}
	i := slices.IndexFunc(threads, func(t Thread) bool {
		return t.token == s.at.token || s.at.token == 0 && t.id == id && t.active
	})
	if f := s.story.Finding; s.atEnd() && s.story.Run.Kind == sched.Deadlock {
		if w := slices.IndexFunc(f.Waits, func(w result.Wait) bool { return w.Location == f.Location }); w >= 0 {
			i = slices.IndexFunc(threads, func(t Thread) bool { return t.Name == listed(f.Waits[w].Thread) })
		}
	}
	s.thread, s.frame = threads[max(i, 0)].Number, 0
	return nil
}

// Select picks the thread and the frame that values and stepping refer to.
func (s *Session) Select(thread, frame int) error {
	t, err := s.Find(thread)
	if err != nil {
		return err
	}
	if frame < 0 || frame >= max(len(t.Frames), 1) {
		return fmt.Errorf("%s has no frame %d", t.Name, frame)
	}
	s.thread, s.frame = thread, frame
	return nil
}

// Find returns the thread or task with a Number.
func (s *Session) Find(number int) (*Thread, error) {
	threads, err := s.Threads()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(threads, func(t Thread) bool { return t.Number == number }); i >= 0 {
		return &threads[i], nil
	}
	return nil, noThread(number)
}

// Selected returns the selected thread, and its selected frame. That is nil if
// the thread is in none of the user's functions.
func (s *Session) Selected() (*Thread, *Frame, error) {
	t, err := s.Find(s.thread)
	if err != nil || len(t.Frames) == 0 {
		return t, nil, err
	}
	return t, &t.Frames[s.frame], nil
}

// Scope returns what can be named in the selected frame.
func (s *Session) Scope() (*value.Scope, error) {
	if s.story == nil {
		return nil, ErrAttached
	}
	_, frame, err := s.Selected()
	if err != nil {
		return nil, err
	} else if frame == nil {
		return value.NewScope(s.process, s.subject.Binary.Go, nil), nil
	}
	return value.NewScope(s.process, s.subject.Binary.Go, &frame.raw), nil
}

// Evaluate returns the value of an expression in the selected frame.
func (s *Session) Evaluate(text string) (value.Value, error) {
	expression, err := value.Parse(text)
	if err != nil {
		return value.Value{}, err
	}
	scope, err := s.Scope()
	if err != nil {
		return value.Value{}, err
	}
	return scope.Evaluate(expression)
}

// A Status is what a thread is doing.
type Status struct {
	*Thread
	State State
	Wait  result.Wait // the next operation, unless it is Running or Suspended; and its locks

	blocked bool // at its next operation, which a running thread has yet to come to
}

// State is whether a thread can go on.
type State int

// The states.
const (
	Running   State = iota // in its own code
	Ready                  // at a step that it can take
	Blocked                // at one that it cannot
	Suspended              // a task that waits for its turn, or a thread that runs one of its tasks
	Idle                   // a worker without a task to run
)

// Statuses returns the status of each of Threads.
func (s *Session) Statuses(ctx context.Context) ([]Status, error) {
	threads, err := s.Threads()
	if err != nil {
		return nil, err
	} else if s.story == nil {
		return attachedStatuses(threads), s.process.Fault()
	}
	reported, err := s.standings(ctx)
	standings := make(map[string]trace.Standing, len(reported))
	for name, standing := range reported {
		standing.Thread, standing.Object = listed(name), listed(standing.Object)
		for i, other := range standing.For {
			standing.For[i] = listed(other)
		}
		standings[standing.Thread] = standing
	}
	statuses := make([]Status, len(threads))
	for i := range threads {
		t, status := &threads[i], &statuses[i]
		*status = Status{Thread: t, State: Suspended}
		standing, known := standings[t.Name]
		status.Wait, status.blocked = standing.Wait, standing.Blocked
		// The machine has run all the local code of the latest step, and the process may not have.
		arrived := s.at.token == 0 || len(t.Frames) > 0 && t.Frames[0].Line == standing.Line
		switch {
		case t.token == s.at.token:
			status.State, status.Wait.InCycle = Running, false
		case !known || !arrived && !t.active:
		case standing.Idle:
			status.State = Idle
		case standing.Blocked:
			status.State = Blocked
		case t.active:
			status.State = Ready
		}
	}
	return statuses, err
}
