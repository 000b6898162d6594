package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/reports"
	"pepcheck/trace/debug"
	"pepcheck/trace/debug/value"
)

// The lengths of listings.
const (
	linesAround = 5
	maxFrames   = 50
)

// Show says where a move has left the program, unless that failed with err.
func (c *Console) Show(stop debug.Stop, err error) error {
	if err != nil {
		return err
	}
	c.Moved = &stop
	c.printLines("| ", stop.Output)
	if stop.Breakpoint != nil {
		c.printf("breakpoint %d", stop.Breakpoint.ID)
	} else if stop.Reason == debug.Paused {
		c.printf("paused")
	}
	c.printLines("", stop.Remark)
	if steps := c.session.Steps(); stop.Step > 0 && stop.Step <= len(steps) && stop.Reason != debug.Ended && stop.Reason != debug.Failed {
		step := &steps[stop.Step-1]
		c.printf("before step %d of %d: %s: %s", stop.Step, len(steps), step.Thread, reports.StepText(step))
	}
	if stop.Reason == debug.Gone {
		return nil
	}
	return c.showSelected()
}

func (c *Console) showSelected() error {
	thread, frame, err := c.session.Selected()
	if err != nil {
		return err
	}
	c.printf("thread %d %s%s", thread.Number, thread.Name, where(frame))
	if frame != nil && frame.File.Text != "" {
		c.sourceLine(frame.File, frame.Line, false)
	}
	return nil
}

func where(frame *debug.Frame) string {
	if frame == nil {
		return ""
	}
	return fmt.Sprintf(" in %s at %s:%d", frame.Function, frame.File.Path, frame.Line)
}

func pointer(here bool) string {
	if here {
		return ">"
	}
	return " "
}

func (c *Console) sourceLine(file *source.File, line int, here bool) {
	c.printf("%s", strings.TrimRight(fmt.Sprintf("%s%5d | %s", pointer(here), line, strings.TrimPrefix(file.Line(line), "\uFEFF")), " "))
}

func (c *Console) showBreakpoint(b *debug.Breakpoint) {
	text := fmt.Sprintf("breakpoint %d at %s:%d", b.ID, b.File.Path, b.Number)
	if b.Condition != "" {
		text += " if " + b.Condition
	}
	c.printf("%s", text)
}

func (c *Console) list(_ context.Context, argument string) error {
	_, frame, err := c.session.Selected()
	if argument == "" && frame == nil {
		return errors.Join(err, errors.New("this thread is in none of the program's functions"))
	} else if argument == "" {
		argument = fmt.Sprint(frame.Line)
	}
	file, line, err := c.place(argument)
	if err != nil {
		return err
	}
	last := strings.Count(strings.TrimSuffix(file.Text, "\n"), "\n") + 1
	if file.Text == "" {
		return fmt.Errorf("cannot read %s", file.Path)
	} else if line < 1 || line > last {
		return fmt.Errorf("%s has %d lines", file.Path, last)
	}
	for n := max(line-linesAround, 1); n <= min(line+linesAround, last); n++ {
		c.sourceLine(file, n, frame != nil && frame.File == file && frame.Line == n)
	}
	return nil
}

func (c *Console) steps(_ context.Context, argument string) (err error) {
	if c.session.Attached() {
		return debug.ErrAttached
	}
	steps, next := c.session.Steps(), c.session.NextStep()
	middle := next
	if argument != "" {
		if middle, err = number(argument, "step"); err != nil {
			return err
		}
	}
	middle = min(max(middle, 0), len(steps))
	for n := max(middle-2*linesAround, 1); n <= min(middle+2*linesAround, len(steps)); n++ {
		step := &steps[n-1]
		c.printf("%s%5d  %s:%d  %s: %s", pointer(n == next), n, step.File, step.Line, step.Thread, reports.StepText(step))
	}
	return nil
}

func (c *Console) print(_ context.Context, expression string) error {
	v, err := c.session.Evaluate(expression)
	if err == nil {
		c.printf("%s", v)
	}
	return err
}

func (c *Console) locals(context.Context, string) error  { return c.variables((*value.Scope).Locals) }
func (c *Console) globals(context.Context, string) error { return c.variables((*value.Scope).Globals) }

func (c *Console) variables(of func(*value.Scope) []value.Variable) error {
	scope, err := c.session.Scope()
	if err != nil {
		return err
	}
	variables := of(scope)
	for _, v := range variables {
		c.printf("%s = %s", v.Name, v.Value)
	}
	if len(variables) == 0 {
		c.printf("no variables")
	}
	return nil
}

func (c *Console) stack(_ context.Context, argument string) error {
	if argument != "" && argument != "all" {
		return errors.New("usage: stack [all]")
	}
	selected, current, err := c.session.Selected()
	if err != nil {
		return err
	}
	threads, err := c.session.Threads()
	for _, t := range threads {
		if argument == "all" {
			c.printf("thread %d %s", t.Number, t.Name)
		} else if t.Number != selected.Number {
			continue
		}
		for i := range t.Frames[:min(len(t.Frames), maxFrames)] {
			frame := &t.Frames[i]
			c.printf("%s%3d %s at %s:%d", pointer(frame == current), i, frame.Function, frame.File.Path, frame.Line)
		}
		if more := len(t.Frames) - maxFrames; more > 0 {
			c.printf("     ... and %d more", more)
		} else if len(t.Frames) == 0 {
			c.printf("     in none of the program's functions")
		}
	}
	return err
}

func (c *Console) threads(ctx context.Context, _ string) error {
	statuses, err := c.session.Statuses(ctx)
	if err != nil {
		return err
	}
	selected, _, err := c.session.Selected()
	column := 0
	for _, s := range statuses {
		column = max(column, len(s.Name))
	}
	for _, s := range statuses {
		text := [...]string{debug.Running: "runs", debug.Ready: "can go on", debug.Suspended: "is suspended", debug.Idle: "is idle"}[s.State]
		if s.State == debug.Blocked {
			text = reports.WaitText(&s.Wait)
		} else if s.State == debug.Suspended && !s.IsTask {
			text = "runs a task"
		} else if len(s.Frames) > 0 {
			text += where(&s.Frames[0])
		}
		c.printf("%s%3d %-*s  %s", pointer(s.Thread == selected), s.Number, column, s.Name, text)
	}
	return err
}

func (c *Console) locks(ctx context.Context, _ string) error {
	statuses, err := c.session.Statuses(ctx)
	if err != nil {
		return err
	}
	var cycle []debug.Status
	quiet := true
	for _, s := range statuses {
		for _, hold := range s.Wait.Holds {
			c.printf("%s %s", s.Name, reports.HoldText(hold))
		}
		if s.State == debug.Blocked {
			c.printf("%s %s", s.Name, reports.WaitText(&s.Wait))
		}
		if s.Wait.InCycle {
			cycle = append(cycle, s)
		}
		quiet = quiet && len(s.Wait.Holds) == 0 && s.State != debug.Blocked
	}
	if quiet {
		c.printf("no thread holds a lock or waits")
	}
	if len(cycle) > 0 {
		c.printf("cycle: %s", strings.Join(inOrder(cycle), " -> "))
	}
	return nil
}

// inOrder returns the names of a cycle's threads, each before the one that it waits for.
func inOrder(cycle []debug.Status) []string {
	names := []string{cycle[0].Name}
	for at := 0; len(names) <= len(cycle); {
		waitsFor := cycle[at].Wait.For
		at = slices.IndexFunc(cycle, func(s debug.Status) bool {
			return slices.Contains(waitsFor, s.Name) && !slices.Contains(names, s.Name)
		})
		if at < 0 {
			break
		}
		names = append(names, cycle[at].Name)
	}
	return append(names, names[0])
}
