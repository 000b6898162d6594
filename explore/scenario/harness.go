package scenario

import (
	"fmt"
	"strings"

	"pepcheck/compiler"
	"pepcheck/compiler/watch"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/linearize/monitor"
)

// A plan is a set of scenarios: one for each way to fill its slots.
type plan struct {
	typeName  string
	construct slot // expressions
	threads   [][]slot
	last      slot // what follows the joins; nil for nothing

	calls int // that the failing run began, once the plan is narrowed to it
}

// A slot holds the statements that may stand at one place.
type slot []string

func (s slot) statement(i int) string { return s[i] }

// The names in a harness, which shares a scope with the user's file.
const (
	harnessPath = "scenario"
	entryName   = "pepcheck_scenario"
	pickName    = "pepcheck_pick"
)

// harness returns the plan as Pepper, and its slots by the lines of their picks.
func (p *plan) harness() (string, map[int]*slot) {
	var text strings.Builder
	lines, picks := 0, map[int]*slot{}
	say := func(format string, args ...any) {
		fmt.Fprintf(&text, format+"\n", args...)
		lines++
	}
	fill := func(s *slot, indent string, statement func(i int) string) {
		if len(*s) == 1 {
			say("%s%s", indent, statement(0))
			return
		}
		say("%s{ var pepcheck_choice = %s(%d);", indent, pickName, len(*s))
		picks[lines] = s
		for i := range *s {
			say("%sif (pepcheck_choice == %d) { %s }", indent, i, statement(i))
		}
		say("%s}", indent)
	}
	say("import async as pepcheck;")
	say("%s(count: int): int { return 0; }", pickName)
	// A function for each way to make the object lets the specification make it the same way.
	for i, made := range p.construct {
		say("pepcheck_make_%d(): %s { return %s; }", i, p.typeName, made)
	}
	say("pepcheck_make(): %s {", p.typeName)
	fill(&p.construct, "    ", func(i int) string { return fmt.Sprintf("return pepcheck_make_%d();", i) })
	say("    panic(\"no constructor was picked\");")
	say("}")
	say("%s() {", entryName)
	say("    var subject = pepcheck_make();")
	for t, slots := range p.threads {
		say("    var thread_%d = pepcheck.Thread.spawn(() => {", t+1)
		for i := range slots {
			fill(&slots[i], "        ", slots[i].statement)
		}
		say("    });")
	}
	for t := range p.threads {
		say("    thread_%d.join();", t+1)
	}
	if p.last != nil {
		fill(&p.last, "    ", p.last.statement)
	}
	say("}")
	return text.String(), picks
}

// Watch makes a program log its calls on a type, which is given as TYPE or
// TYPE=MODEL. The error is a *watch.Error.
func Watch(program *ir.Program, linearizable string) error {
	return watchCalls(program, linearizable, false)
}

func watchCalls(program *ir.Program, linearizable string, scenario bool) error {
	name, model, _ := strings.Cut(linearizable, "=")
	if err := watch.Calls(program, &ir.CallLog{Type: name, Model: model, Scenario: scenario}); err != nil {
		return err
	}
	return monitor.CheckModel(program.Log)
}

// Compile compiles the program at path with a harness in place of its main, and
// watches it. The program is nil after an error or a diagnostic that is one.
func Compile(path string, options compiler.Options, linearizable, harness string) (*ir.Program, []source.Diagnostic, error) {
	file := &source.File{Path: harnessPath, Text: harness}
	program, all := compiler.CompileAppendix(path, file, entryName, options)
	var diagnostics []source.Diagnostic
	for _, d := range all {
		if d.Severity == source.Error || d.Span.File != file {
			diagnostics = append(diagnostics, d)
		}
	}
	if program == nil {
		return nil, diagnostics, nil
	}
	for _, fn := range program.Funcs {
		choose(fn.Body, file)
	}
	if err := watchCalls(program, linearizable, true); err != nil {
		return nil, diagnostics, err
	}
	return program, diagnostics, nil
}

// choose turns each pick of the harness into a Choose step.
func choose(body []ir.Stmt, harness *source.File) {
	for i, s := range body {
		switch s := s.(type) {
		case *ir.Call:
			if s.Func.Name == pickName && s.Span.File == harness {
				body[i] = &ir.Builtin{At: s.At, Dst: s.Dst, Op: ir.Choose, Args: s.Args}
			}
		case *ir.If:
			choose(s.Then, harness)
			choose(s.Else, harness)
		case *ir.Block:
			choose(s.Body, harness)
		}
	}
}
