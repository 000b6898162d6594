package gogen

import (
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A Line is a line of the user's source at which a debugger can stop.
type Line struct {
	File   *source.File
	Number int
}

// Breakpoints is the variable of a program built with Options.Debug that has a
// bool for each of Output.Lines: whether to stop there.
const Breakpoints = "breakpointsΩ"

func lineOf(span source.Span) Line { return Line{span.File, span.Position().Line} }

// announce calls rt.Line before a statement that starts another line of the
// user's code than the one before it did.
func (f *function) announce(s ir.Stmt) {
	if !f.Debug || f.Library || !s.Pos().IsValid() || s.Pos().File.Library {
		return
	}
	line := lineOf(s.Pos())
	switch s := s.(type) {
	case *ir.Block:
		if s.Loop {
			f.announced = Line{} // each pass starts a line
		}
		return
	case *ir.Retain, *ir.Release, *ir.Seal, *ir.Label:
		return
	}
	// What stands for the function's own line moves its parameters and results.
	if line == f.announced || s.Pos() == f.Span {
		return
	}
	index, known := f.lineIndex[line]
	if !known {
		index = len(f.output.Lines)
		f.lineIndex[line], f.output.Lines = index, append(f.output.Lines, line)
	}
	f.announced = line
	f.effect("rt.Line(_t, _depth, %s[%d])", Breakpoints, index)
}
