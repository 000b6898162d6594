// Package console is the debugger's command line. On a terminal it has history
// and completion; from a pipe it echoes each command, so that the output reads
// like a session.
package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"pepcheck/internal/crash"
	"pepcheck/reports"
	"pepcheck/trace/debug"
)

const prompt = "(pepcheck) "

// A Console reads commands for a session.
type Console struct {
	Moved *debug.Stop // the latest stop that a command has come to, if any

	session *debug.Session
	out     io.Writer
	broken  error // of out
}

// New returns a console that writes to out.
func New(session *debug.Session, out io.Writer) *Console { return &Console{session: session, out: out} }

// printf writes one line. Its arguments may hold any of the user's text.
func (c *Console) printf(format string, args ...any) {
	line := reports.Visible(strings.ReplaceAll(fmt.Sprintf(format, args...), "\t", "    "))
	if _, err := fmt.Fprintln(c.out, line); err != nil {
		c.broken = err
	}
}

func (c *Console) printLines(prefix, text string) {
	for line := range strings.Lines(text) {
		c.printf("%s%s", prefix, strings.TrimRight(line, "\r\n"))
	}
}

var errQuit = errors.New("quit")

// Execute carries out one command, and reports whether there may be more.
func (c *Console) Execute(ctx context.Context, line string) bool {
	line = strings.TrimSpace(line)
	if line == "" || line[0] == '#' {
		return true
	}
	name, argument := firstWord(line)
	command, err := lookup(name)
	switch {
	case err != nil:
	case argument != "" && command.arguments == "":
		err = fmt.Errorf("'%s' takes no argument", command.name)
	case argument == "" && command.arguments != "" && command.arguments[0] != '[':
		err = fmt.Errorf("usage: %s %s", command.name, command.arguments)
	default:
		err = command.run(c, ctx, argument)
	}
	if err != nil && !errors.Is(err, errQuit) {
		c.printLines("error: ", err.Error())
	}
	return !errors.Is(err, errQuit) && c.broken == nil
}

func firstWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// Run reads and executes commands until quit, the end of the input or the end of
// ctx. On a terminal, an interrupt only stops the command that was entered before
// it, whether or not that has begun; otherwise it too ends the session. The channel
// must have room for one interrupt.
func (c *Console) Run(ctx context.Context, in io.Reader, interrupts <-chan os.Signal) error {
	input := c.open(in, interrupts)
	if !input.interactive {
		var release func()
		ctx, release = untilInterrupt(ctx, interrupts)
		defer release()
		interrupts = nil
	}
	for more := true; more && ctx.Err() == nil; {
		line, err := input.next(ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		command, release := untilInterrupt(ctx, interrupts)
		more = c.Execute(command, line)
		release()
	}
	return nil
}

// untilInterrupt returns a context that the next interrupt ends. None is taken from
// the channel once release has returned, so one that is meant for a later command stays there.
func untilInterrupt(parent context.Context, interrupts <-chan os.Signal) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer crash.Guard()
		select {
		case <-interrupts:
			cancel()
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		cancel()
		watcher.Wait()
	}
}

// An input is where commands come from.
type input struct {
	interactive bool
	prepare     func() (restore func(), err error)
	read        func() (string, error)
	echo        func(string)
}

// next returns the next line, or io.EOF, also if ctx ends first.
func (in *input) next(ctx context.Context) (string, error) {
	restore, err := in.prepare()
	if err != nil {
		return "", err
	}
	defer restore()
	type outcome struct {
		line string
		err  error
	}
	done := make(chan outcome, 1)
	go func() { // a read cannot be cancelled, so this one may be left to the process's end
		defer crash.Guard()
		line, err := in.read()
		done <- outcome{line, err}
	}()
	select {
	case <-ctx.Done():
		return "", io.EOF
	case o := <-done:
		if o.err == nil {
			in.echo(o.line)
		}
		return o.line, o.err
	}
}

func (c *Console) open(in io.Reader, interrupts <-chan os.Signal) *input {
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return c.openTerminal(keyboard{file, interrupts})
	}
	lines := bufio.NewScanner(in)
	return &input{
		prepare: func() (func(), error) { return func() {}, nil },
		read: func() (string, error) {
			if lines.Scan() {
				return strings.TrimPrefix(lines.Text(), "\uFEFF"), nil
			} else if err := lines.Err(); err != nil {
				return "", fmt.Errorf("cannot read a command: %w", err)
			}
			return "", io.EOF
		},
		echo: func(line string) {
			if strings.TrimSpace(line) != "" {
				c.printf("%s%s", prompt, line)
			}
		},
	}
}

// A keyboard forgets an interrupt when a key comes after it, so that one which
// was too late for its command does not stop the next.
type keyboard struct {
	*os.File
	interrupts <-chan os.Signal
}

func (k keyboard) Read(keys []byte) (int, error) {
	n, err := k.File.Read(keys)
	select {
	case <-k.interrupts:
	default:
	}
	return n, err
}

// openTerminal edits lines in raw mode, where Ctrl-C and Ctrl-D end the input.
func (c *Console) openTerminal(keys keyboard) *input {
	descriptor := int(keys.Fd())
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, c.out}, prompt)
	editor.AutoCompleteCallback = func(line string, cursor int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		completed, candidates := c.Complete(line[:cursor])
		if completed == line[:cursor] && len(candidates) > 1 {
			_, _ = fmt.Fprintln(editor, reports.Visible(strings.Join(candidates, "  ")))
		}
		return completed + line[cursor:], len(completed), true
	}
	return &input{
		interactive: true,
		prepare: func() (func(), error) {
			if columns, rows, err := term.GetSize(descriptor); err == nil && columns > 0 {
				_ = editor.SetSize(columns, rows)
			}
			before, err := term.MakeRaw(descriptor)
			return func() { _ = term.Restore(descriptor, before) }, err
		},
		read: func() (string, error) {
			line, err := editor.ReadLine()
			if errors.Is(err, io.EOF) {
				_, _ = io.WriteString(c.out, "\r\n")
			}
			return line, err
		},
		echo: func(string) {},
	}
}
