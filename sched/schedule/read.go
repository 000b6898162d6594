package schedule

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"pepcheck/sched"
)

// maxLine bounds the memory spent on a file that is something else.
const maxLine = 4 << 20

// Read reads and validates a schedule. A fault in its contents is an *Error.
func Read(r io.Reader) (*Schedule, error) {
	p := newParser(r)
	if err := p.file(); err != nil {
		return nil, err
	}
	if err := p.schedule.Validate(); err != nil {
		return nil, err
	}
	return &p.schedule, nil
}

type parser struct {
	lines  *bufio.Scanner
	number int    // of the current line
	rest   string // what is left of it
	bad    bool   // some field of it was malformed
	sum    uint32 // of the lines before it

	labels   map[string]string // each distinct label is kept once
	schedule Schedule
}

func newParser(r io.Reader) *parser {
	p := &parser{lines: bufio.NewScanner(r), labels: map[string]string{}}
	p.lines.Buffer(make([]byte, 64<<10), maxLine)
	return p
}

func (p *parser) errorf(format string, args ...any) error {
	return &Error{Line: p.number, Message: fmt.Sprintf(format, args...)}
}

func (p *parser) file() error {
	if err := p.version(); err != nil {
		return err
	}
	line := p.setting
	for {
		sum := p.sum
		if !p.next() {
			return p.early()
		}
		switch {
		case p.rest == "steps":
			line = p.step
		case strings.HasPrefix(p.rest, "end "):
			return p.end(sum)
		default:
			text := p.rest
			if line(); p.bad || p.rest != "" {
				return p.malformed(text)
			}
		}
	}
}

// next moves to the next line that counts.
func (p *parser) next() bool {
	for p.lines.Scan() {
		line := p.lines.Bytes()
		if p.number++; p.number == 1 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if line = bytes.TrimSpace(line); len(line) != 0 && line[0] != '#' {
			p.sum = crc32.Update(crc32.Update(p.sum, crc32.IEEETable, line), crc32.IEEETable, newline)
			p.rest = string(line)
			return true
		}
	}
	return false
}

var newline = []byte{'\n'}

// early explains why there are no more lines.
func (p *parser) early() error {
	switch err := p.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return &Error{Line: p.number + 1, Message: "this is not a schedule: the line is longer than 4 MiB"}
	case err != nil:
		return err
	case p.sum == 0:
		return &Error{Message: "this is not a schedule: the file is empty"}
	}
	return p.errorf("the schedule is cut off: it has no 'end' line")
}

func (p *parser) malformed(text string) error {
	if len(p.schedule.Steps) >= MaxSteps {
		return p.errorf(tooLong)
	}
	err := p.errorf("the schedule is damaged: cannot read %.60q", text)
	if !p.next() {
		return p.early()
	}
	return err
}

func (p *parser) version() error {
	if !p.next() {
		return p.early()
	}
	number, found := strings.CutPrefix(p.rest, signature)
	version, err := strconv.Atoi(number)
	switch {
	case strings.ContainsRune(p.rest, 0):
		return p.errorf("this is not a schedule in UTF-8: it has NUL bytes, as UTF-16 and binary files do")
	case found && strings.ContainsRune(p.rest, '\r'):
		return p.errorf("the schedule's lines end in a bare CR; they must end in LF or CRLF")
	case !found || err != nil:
		return p.errorf("this is not a schedule: it does not start with '%s%d'", signature, Version)
	case version > Version:
		return p.errorf("the schedule has format %d, and this pepcheck reads format %d: upgrade pepcheck", version, Version)
	case version < 1:
		return p.errorf("the schedule has format %d, which no pepcheck has written", version)
	}
	p.schedule.Config.FixedDraws = version == 1
	return nil
}

func (p *parser) end(sum uint32) error {
	if p.rest != fmt.Sprintf("end %d %08x", len(p.schedule.Steps), sum) {
		return p.errorf("the schedule is damaged or was edited: its checksum does not match")
	}
	if p.next() {
		return p.errorf("the schedule is damaged: there is more after its 'end' line")
	}
	return p.lines.Err()
}

func (p *parser) setting() {
	s, config := &p.schedule, &p.schedule.Config
	switch p.word() {
	case "program":
		s.Program = p.quoted()
	case "hash":
		s.Hash = p.quoted()
	case "include":
		s.Include = append(s.Include, p.quoted())
	case "define":
		s.Defines = append(s.Defines, p.quoted())
	case "test":
		s.Test = p.quoted()
	case "linearizable":
		s.Linearizable = p.quoted()
	case "scenario":
		s.Scenario = p.quoted()
	case "memory":
		config.Memory = sched.Memory(p.word())
	case "clock":
		config.Clock = sched.Clock(p.word())
	case "cpus":
		config.CPUs = int(p.integer())
	case "patience":
		config.Patience = int(p.integer())
	case "fixed-draws":
		config.FixedDraws = true
	case "no-spurious":
		config.NoSpurious = true
	case "faults":
		faults, err := sched.ParseFaults(p.word())
		config.Faults, config.MaxFaults = faults, int(p.integer())
		p.bad = p.bad || err != nil || faults == 0
	case "long-stalls":
		config.LongStalls = true
	case "endless":
		config.Endless = true
	case "arg":
		config.Args = append(config.Args, p.quoted())
	case "env":
		if config.Env == nil {
			config.Env = map[string]string{}
		}
		name := p.quoted()
		config.Env[name] = p.quoted()
	case "stdin":
		config.Stdin = append(config.Stdin, p.quoted()...)
	case "kind":
		s.Kind = sched.Kind(p.word())
	case "cycle":
		s.Cycle = int(p.integer())
	default:
		p.bad = true
	}
}

func (p *parser) step() {
	s := &p.schedule
	step, hint, times := sched.Step{Thread: sched.ThreadID(p.integer())}, Hint{}, 1
	op, known := sched.ParseOp(p.word())
	step.Op = op
	if p.rest != "" && ('0' <= p.rest[0] && p.rest[0] <= '9' || p.rest[0] == '-' && op == sched.Tick) {
		step.Choice = p.integer()
	}
	if p.skip("@") {
		hint.Line = p.integer()
	}
	if strings.HasPrefix(p.rest, `"`) {
		hint.Object = p.label()
	}
	if p.skip("*") {
		times = int(p.integer())
	}
	if !known || times < 1 || times > MaxSteps-len(s.Steps) {
		p.bad = true
		return
	}
	hinted := s.Hints != nil || hint != Hint{}
	if hinted && s.Hints == nil {
		s.Hints = make([]Hint, len(s.Steps))
	}
	for range times {
		s.Steps = append(s.Steps, step)
		if hinted {
			s.Hints = append(s.Hints, hint)
		}
	}
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) word() (word string) {
	word, p.rest, _ = strings.Cut(p.rest, " ")
	return word
}

func (p *parser) integer() int32 {
	n, err := strconv.ParseInt(p.word(), 10, 32)
	p.bad = p.bad || err != nil
	return int32(n)
}

func (p *parser) quoted() string {
	literal, _ := strconv.QuotedPrefix(p.rest) // empty if malformed, which Unquote refuses
	text, err := strconv.Unquote(literal)
	p.bad = p.bad || err != nil
	p.rest = strings.TrimPrefix(p.rest[len(literal):], " ")
	return text
}

func (p *parser) label() string {
	label := p.quoted()
	if kept, ok := p.labels[label]; ok {
		return kept
	}
	p.labels[label] = label
	return label
}
