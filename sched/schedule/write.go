package schedule

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strconv"
)

const signature = "pepcheck schedule "

// Write validates s and writes it to w.
func (s *Schedule) Write(w io.Writer) error {
	if err := s.Validate(); err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), 64<<10)
	_, _ = out.Write(s.appendHead(nil)) // Flush reports the first error
	for i := 0; i < len(s.Steps); {
		next := i + 1
		for next < len(s.Steps) && s.Steps[next] == s.Steps[i] && s.hint(next) == s.hint(i) {
			next++
		}
		_, _ = out.Write(s.appendStep(out.AvailableBuffer(), i, next-i))
		i = next
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "end %d %08x\n", len(s.Steps), sum.Sum32())
	return err
}

func (s *Schedule) appendHead(b []byte) []byte {
	quoted := func(key string, values ...string) {
		for _, value := range values {
			b = fmt.Appendf(b, "%s %q\n", key, value)
		}
	}
	optional := func(key, value string) {
		if value != "" {
			quoted(key, value)
		}
	}
	b = fmt.Appendf(b, "%s%d\n", signature, Version)
	quoted("program", s.Program)
	optional("hash", s.Hash)
	quoted("include", s.Include...)
	quoted("define", s.Defines...)
	optional("test", s.Test)
	optional("linearizable", s.Linearizable)
	optional("scenario", s.Scenario)
	b = fmt.Appendf(b, "memory %s\nclock %s\ncpus %d\n", s.Config.Memory, s.Config.Clock, s.Config.CPUs)
	if s.Config.Patience != 0 {
		b = fmt.Appendf(b, "patience %d\n", s.Config.Patience)
	}
	if s.Config.FixedDraws {
		b = append(b, "fixed-draws\n"...)
	}
	if s.Config.NoSpurious {
		b = append(b, "no-spurious\n"...)
	}
	if s.Config.Faults != 0 {
		b = fmt.Appendf(b, "faults %s %d\n", s.Config.Faults, s.Config.MaxFaults)
	}
	if s.Config.LongStalls {
		b = append(b, "long-stalls\n"...)
	}
	if s.Config.Endless {
		b = append(b, "endless\n"...)
	}
	quoted("arg", s.Config.Args...)
	for _, name := range slices.Sorted(maps.Keys(s.Config.Env)) {
		b = fmt.Appendf(b, "env %q %q\n", name, s.Config.Env[name])
	}
	for piece := range slices.Chunk(s.Config.Stdin, 4096) {
		quoted("stdin", string(piece))
	}
	if s.Kind != "" {
		b = fmt.Appendf(b, "kind %s\n", s.Kind)
	}
	if s.Cycle != 0 {
		b = fmt.Appendf(b, "cycle %d\n", s.Cycle)
	}
	return append(b, "steps\n"...)
}

func (s *Schedule) appendStep(b []byte, i, times int) []byte {
	step, hint := s.Steps[i], s.hint(i)
	b = strconv.AppendInt(b, int64(step.Thread), 10)
	b = append(append(b, ' '), step.Op.String()...)
	if step.Choice != 0 {
		b = strconv.AppendInt(append(b, ' '), int64(step.Choice), 10)
	}
	if hint.Line != 0 {
		b = strconv.AppendInt(append(b, " @"...), int64(hint.Line), 10)
	}
	if hint.Object != "" {
		b = strconv.AppendQuote(append(b, ' '), hint.Object)
	}
	if times > 1 {
		b = strconv.AppendInt(append(b, " *"...), int64(times), 10)
	}
	return append(b, '\n')
}

func (s *Schedule) hint(i int) Hint {
	if len(s.Hints) == 0 {
		return Hint{}
	}
	return s.Hints[i]
}
