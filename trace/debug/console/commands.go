package console

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/trace/debug"
)

type command struct {
	name, alias string
	arguments   string // in brackets if they may be left out
	help        string
	run         func(*Console, context.Context, string) error
	complete    func(*Console) []string
}

func commands() []command {
	return []command{
		{"break", "b", "[FILE:LINE [if COND]]", "stop at a line, or list the breakpoints", (*Console).setBreakpoint, (*Console).fileNames},
		{"clear", "", "[N]", "remove a breakpoint, or all", (*Console).clear, nil},
		{"continue", "c", "", "run to a breakpoint, the failure or the end", moving((*debug.Session).Continue), nil},
		{"next", "n", "", "run to this thread's next line, over calls", moving((*debug.Session).Next), nil},
		{"step", "s", "", "run to this thread's next line, into calls", moving((*debug.Session).Step), nil},
		{"out", "", "", "run until this function has returned", moving((*debug.Session).Out), nil},
		{"previous", "", "", "go back to this thread's line before, over calls", moving((*debug.Session).Previous), nil},
		{"back", "", "", "go back one step of the schedule", moving((*debug.Session).Back), nil},
		{"reverse-continue", "rc", "", "go back to the last breakpoint passed, or the start", moving((*debug.Session).ReverseContinue), nil},
		{"goto", "", "STEP", "go to just before a step; 0 is the start, and 'end' the end", (*Console).goTo, nil},
		{"steps", "", "[STEP]", "list the steps around this one", (*Console).steps, nil},
		{"print", "p", "EXPR", "show a value", (*Console).print, (*Console).variableNames},
		{"locals", "", "", "show this frame's variables", (*Console).locals, nil},
		{"globals", "", "", "show the module variables", (*Console).globals, nil},
		{"stack", "bt", "[all]", "show this thread's calls, or every thread's", (*Console).stack, nil},
		{"frame", "", "N", "look at one of those calls", (*Console).frame, nil},
		{"list", "l", "[FILE:LINE]", "show the source around a line", (*Console).list, (*Console).fileNames},
		{"threads", "", "", "show what each thread and task is doing", (*Console).threads, nil},
		{"thread", "", "N", "look at a thread, by number or name", (*Console).thread, (*Console).threadNames},
		{"locks", "", "", "show who holds and who waits for what, and any cycle", (*Console).locks, nil},
		{"switch", "", "N", "let another thread go next, which changes the rest of the run", (*Console).switchTo, (*Console).threadNames},
		{"save", "", "FILE", "write the run as a schedule", (*Console).save, nil},
		{"help", "h", "[COMMAND]", "list the commands", (*Console).help, (*Console).commandNames},
		{"quit", "q", "", "end the program, or leave one that was attached to running", quit, nil},
	}
}

func lookup(name string) (command, error) {
	for _, c := range commands() {
		if c.name == name || c.alias == name {
			return c, nil
		}
	}
	return command{}, fmt.Errorf("there is no command '%s'; 'help' lists them", name)
}

func quit(*Console, context.Context, string) error { return errQuit }

func (c *Console) help(_ context.Context, name string) error {
	list := commands()
	if name != "" {
		one, err := lookup(name)
		if err != nil {
			return err
		}
		list = []command{one}
	}
	for _, command := range list {
		if command.alias != "" {
			command.help += " (" + command.alias + ")"
		}
		c.printf("%-28s %s", command.name+" "+command.arguments, command.help)
	}
	return nil
}

func moving(move func(*debug.Session, context.Context) (debug.Stop, error)) func(*Console, context.Context, string) error {
	return func(c *Console, ctx context.Context, _ string) error { return c.Show(move(c.session, ctx)) }
}

func number(text, what string) (int, error) {
	n, err := strconv.Atoi(strings.NewReplacer(",", "", "_", "").Replace(text))
	if err != nil {
		return 0, fmt.Errorf("'%s' is not the number of a %s", text, what)
	}
	return n, nil
}

func (c *Console) goTo(ctx context.Context, argument string) error {
	if argument == "end" {
		return c.Show(c.session.End(ctx))
	}
	step, err := number(argument, "step")
	if err != nil {
		return err
	}
	return c.Show(c.session.Goto(ctx, step))
}

// place reads FILE:LINE, or a LINE of the current file.
func (c *Console) place(text string) (file *source.File, line int, err error) {
	colon := strings.LastIndex(text, ":")
	if line, err = strconv.Atoi(text[colon+1:]); err != nil {
		return nil, 0, fmt.Errorf("'%s' is not FILE:LINE or LINE", text)
	}
	if colon >= 0 {
		file, err = c.session.File(text[:colon])
		return file, line, err
	}
	if _, frame, _ := c.session.Selected(); frame != nil {
		return frame.File, line, nil
	} else if files := c.session.Files(); len(files) > 0 {
		return files[0], line, nil
	}
	return nil, 0, errors.New("there is no current file")
}

func (c *Console) setBreakpoint(_ context.Context, argument string) error {
	if argument == "" {
		if len(c.session.Breakpoints()) == 0 {
			c.printf("no breakpoints")
		}
		for _, b := range c.session.Breakpoints() {
			c.showBreakpoint(b)
		}
		return nil
	}
	where, condition, _ := strings.Cut(argument, " if ")
	file, line, err := c.place(strings.TrimSpace(where))
	if err != nil {
		return err
	}
	b, err := c.session.Break(file, line, strings.TrimSpace(condition))
	if err == nil {
		c.showBreakpoint(b)
	}
	return err
}

func (c *Console) clear(_ context.Context, argument string) error {
	cleared := c.session.Clear(func(b *debug.Breakpoint) bool { return argument == "" || strconv.Itoa(b.ID) == argument })
	if cleared == 0 && argument != "" {
		return fmt.Errorf("there is no breakpoint %s", argument)
	}
	return nil
}

func (c *Console) threadNumber(text string) (int, error) {
	threads, err := c.session.Threads()
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(threads, func(t debug.Thread) bool { return t.Name == text }); i >= 0 {
		return threads[i].Number, nil
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n, nil
	}
	return 0, fmt.Errorf("there is no thread '%s' now", text)
}

func (c *Console) thread(_ context.Context, argument string) error {
	n, err := c.threadNumber(argument)
	if err != nil {
		return err
	}
	return c.choose(n, 0)
}

func (c *Console) frame(_ context.Context, argument string) error {
	n, err := number(argument, "frame")
	if err != nil {
		return err
	}
	thread, _, err := c.session.Selected()
	if err != nil {
		return err
	}
	return c.choose(thread.Number, n)
}

func (c *Console) choose(thread, frame int) error {
	if err := c.session.Select(thread, frame); err != nil {
		return err
	}
	return c.showSelected()
}

func (c *Console) switchTo(ctx context.Context, argument string) error {
	n, err := c.threadNumber(argument)
	if err != nil {
		return err
	}
	return c.Show(c.session.Switch(ctx, n))
}

func (c *Console) save(ctx context.Context, path string) error {
	err := c.session.Save(ctx, path)
	if err == nil {
		c.printf("saved %s", path)
	}
	return err
}
