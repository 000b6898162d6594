package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"pepcheck/compiler"
	"pepcheck/explore/scenario"
	"pepcheck/internal/ir"
	"pepcheck/internal/outfile"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/trace"
)

// maxScheduleStem keeps a schedule's name within the 255 bytes that file systems
// allow, also as a temporary file with a longer one.
const maxScheduleStem = 160

// saveSchedule writes a run of a subject into the folder out, and returns the file's
// path. The name ends in a sum of the contents, so that searches which share a
// folder do not overwrite each other's findings.
func (c *searchFlags) saveSchedule(out string, sub subject, config sched.Config, run sched.Run) (string, error) {
	hints, config, err := trace.Record(sub.program, config, run)
	if err != nil {
		return "", err
	}
	sibling := filepath.Join(out, schedule.Extension) // only the folder counts for relative paths
	s := schedule.Schedule{
		Program: schedule.Relative(sibling, sub.program.Files[0].Path), Hash: trace.SourceHash(sub.program),
		Defines: schedule.JoinDefines(c.options.Defines), Test: sub.test, Config: config, Run: run, Hints: hints,
		Linearizable: sub.linearizable, Scenario: sub.scenario,
	}
	for _, folder := range c.options.Include {
		s.Include = append(s.Include, schedule.Relative(sibling, folder))
	}
	var text bytes.Buffer
	if err := s.Write(&text); err != nil {
		return "", err
	}
	stem := strings.TrimSuffix(sub.name()+"-"+sub.test, "-")
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxScheduleStem)], "")
	path := filepath.Join(out, fmt.Sprintf("%s-%s-%08x%s", stem, run.Kind, crc32.ChecksumIEEE(text.Bytes()), schedule.Extension))
	if err := outfile.WriteBytes(path, outfile.Schedule, text.Bytes()); err != nil {
		return "", err
	}
	held := slices.Sorted(maps.Keys(config.Env))
	for i, name := range held {
		held[i] = "the value of " + name
	}
	if len(config.Stdin) > 0 {
		held = append(held, humanize.IBytes(uint64(len(config.Stdin)))+" of standard input")
	}
	c.disclose(path+" holds", held)
	return path, nil
}

// compileScheduled compiles the program of the schedule s, which was read from
// path, or else the given entry file. It adds the schedule's -I and -D to the
// flags' own, which win. The program is nil if a diagnostic rejects it.
func (c *compileFlags) compileScheduled(path string, s *schedule.Schedule, entry string) (*ir.Program, []source.Diagnostic) {
	if entry == "" {
		entry = schedule.Resolve(path, s.Program)
	}
	for _, folder := range s.Include {
		c.options.Include = append(c.options.Include, schedule.Resolve(path, folder))
	}
	defines := schedule.SplitDefines(s.Defines)
	maps.Copy(defines, c.options.Defines)
	c.options.Defines, c.options.Test = defines, s.Test != ""
	if s.Scenario != "" {
		program, diagnostics, err := scenario.Compile(entry, c.options, s.Linearizable, s.Scenario)
		if err != nil {
			diagnostics = append(diagnostics, scenario.Diagnostic(err))
		}
		return program, diagnostics
	}
	if s.Test == "" {
		program, diagnostics := c.compile(entry)
		return watched(program, diagnostics, s.Linearizable)
	}
	unit, diagnostics := compiler.Check(entry, c.options)
	if source.HasErrors(c.judge(diagnostics)) {
		return nil, diagnostics
	}
	i := slices.IndexFunc(unit.Tests, func(t compiler.Test) bool { return t.Name == s.Test })
	if i < 0 {
		message := fmt.Sprintf("there is no test '%s' in '%s'", s.Test, entry)
		return nil, append(diagnostics, source.Diagnostic{Severity: source.Error, Code: "input", Message: message})
	}
	program, more := unit.Test(unit.Tests[i])
	return program, append(diagnostics, more...)
}
