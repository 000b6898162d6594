package compiler

import (
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// Unused returns the lines of the user's functions, tests aside, that lowering left
// out of a program because nothing can call them. Where such a function shares a line
// with other code, its position has a column.
func Unused(program *ir.Program) (places []source.Position) {
	starts := map[*source.File][]int32{}
	for _, f := range program.Funcs {
		if !f.Library {
			starts[f.Span.File] = append(starts[f.Span.File], f.Span.Start)
		}
	}
	for _, file := range program.Files {
		slices.Sort(starts[file])
		if tree, _ := syntax.Parse(file); tree != nil { // it has been parsed before
			for _, span := range declared(tree.Decls) {
				if i, _ := slices.BinarySearch(starts[file], span.Start); i == len(starts[file]) || starts[file][i] >= span.End {
					places = append(places, codeLines(span)...)
				}
			}
		}
	}
	return places
}

// declared returns the text of each function and property that has code.
func declared(decls []syntax.Decl) (spans []source.Span) {
	for _, decl := range decls {
		switch d := decl.(type) {
		case *syntax.Func:
			if d.Body != nil && !d.Attrs.Has("Test") {
				spans = append(spans, d.Span())
			}
		case *syntax.Property:
			if !d.Stored {
				spans = append(spans, d.Span())
			}
		case *syntax.Struct:
			spans = append(spans, declared(d.Members)...)
		case *syntax.Enum:
			spans = append(spans, declared(d.Members)...)
		case *syntax.Trait:
			spans = append(spans, declared(d.Members)...)
		case *syntax.Extend:
			spans = append(spans, declared(d.Members)...)
		}
	}
	return spans
}

// codeLines returns the lines of a span that hold more than a comment or a closing brace.
func codeLines(span source.Span) (places []source.Position) {
	at := span.Position()
	before := span.File.Line(at.Line)[:at.Column-1]
	if !strings.ContainsAny(before, "{};") {
		at.Column = 0
	}
	for line := range strings.Lines(span.Text()) {
		if code := strings.TrimSpace(line); code != "" && code != "}" && code[0] != '#' {
			places = append(places, at)
		}
		at.Line, at.Column = at.Line+1, 0
	}
	return places
}
