// Package cover says what the runs of some programs have reached of their source.
//
// The machine knows only the code that it was given, as marks: the places of lowered
// statements, each run or not. This package lays them over the syntax tree, which also
// has the functions that lowering left out because nothing calls them.
//
// A line counts if a function, a statement or a branch starts on it, and is reached if
// any of those is. A branch is the body of an if, else, loop, with or match arm, a side of
// a conditional, or a closure, such as a select's arm. Code that compiles to nothing, or
// that a condition of the build leaves out, does not count; nor do tests that were not run.
package cover

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

// Of sums the marks of some reports over their files. It is nil if none has any.
func Of(reports ...*result.Report) (sum result.Coverage) {
	files, marks := map[string]*source.File{}, map[string]map[point]bool{}
	for _, r := range reports {
		if r.Marks == nil {
			continue
		}
		for _, f := range r.Files {
			if files[f.Path] == nil {
				files[f.Path], marks[f.Path] = f, map[point]bool{}
			}
		}
		for _, m := range r.Marks {
			if own := marks[m.Span.File.Path]; own != nil {
				at := startOf(m.Span)
				if m.Entry {
					at++
				}
				own[at] = own[at] || m.Ran
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if file := outlineOf(files[path], marks[path]); len(file.Lines) > 0 {
			sum = append(sum, file)
		}
	}
	return sum
}

// A point is twice an offset in a file, plus one for the entry of a function that starts
// there. That keeps the call of a closure apart from the statement that makes it.
type point int

func startOf(span source.Span) point { return 2 * point(span.Start) }

type outline struct {
	result.FileCoverage
	marks, ran []point // sorted
	lines      map[int]bool
	lastLine   int // the latest that has been counted
}

func outlineOf(file *source.File, marks map[point]bool) result.FileCoverage {
	o := outline{FileCoverage: result.FileCoverage{File: file.Path}, marks: slices.Sorted(maps.Keys(marks)), lines: map[int]bool{}}
	o.ran = slices.DeleteFunc(slices.Clone(o.marks), func(p point) bool { return !marks[p] })
	if tree, _ := syntax.Parse(file); tree != nil { // it has been parsed before
		o.declarations("", tree.Decls)
	}
	for _, line := range slices.Sorted(maps.Keys(o.lines)) {
		o.Lines = append(o.Lines, result.LineCoverage{Line: line, Reached: o.lines[line]})
	}
	slices.SortStableFunc(o.Functions, func(a, b result.FunctionCoverage) int { return a.Line - b.Line })
	slices.SortStableFunc(o.Branches, result.BranchCoverage.Compare)
	return o.FileCoverage
}

// within reports whether any of the points is in span, from a point on.
func within(points []point, from point, span source.Span) bool {
	i, _ := slices.BinarySearch(points, from)
	return i < len(points) && points[i] < 2*point(span.End)
}

func conditional(attrs syntax.Attributes) bool {
	return attrs.Has("Test") || attrs.Has("Target") || attrs.Has("BuildOption")
}

func (o *outline) declarations(owner string, decls []syntax.Decl) {
	for _, decl := range decls {
		head := decl.Head()
		if conditional(head.Attrs) && !within(o.marks, startOf(head.At), head.At) {
			continue
		}
		name := owner + head.Name.Text
		switch d := decl.(type) {
		case *syntax.Func:
			o.function(name, d.At, d.Body)
		case *syntax.Property:
			if o.function(name, d.Get.At, d.Get.Body); d.Set != nil {
				o.function(name+".set", d.Set.At, d.Set.Body)
			}
		case *syntax.Var:
			o.children(d, true)
		case *syntax.Struct:
			o.declarations(name+".", d.Members)
		case *syntax.Enum:
			o.declarations(name+".", d.Members)
		case *syntax.Trait:
			o.declarations(name+".", d.Members)
		case *syntax.Extend:
			o.declarations(d.Target.Span().Text()+".", d.Members)
		}
	}
}

func (o *outline) function(name string, span source.Span, body *syntax.Body) {
	if body == nil {
		return
	}
	called := within(o.ran, startOf(span), span)
	end := source.Span{File: span.File, Start: span.End - 1}
	o.Functions = append(o.Functions, result.FunctionCoverage{Name: name, Line: o.count(span, called), End: end.Position().Line, Reached: called})
	o.children(body.Block(), called)
}

// count counts the line on which span starts, and returns it.
func (o *outline) count(span source.Span, reached bool) int {
	o.lastLine = span.Position().Line
	o.lines[o.lastLine] = o.lines[o.lastLine] || reached
	return o.lastLine
}

// children counts what is in a node. If the node is not live, none of that has run.
func (o *outline) children(node syntax.Node, live bool) {
	for i, child := range syntax.Children(node) {
		span := child.Span()
		switch c := child.(type) {
		case *syntax.StaticDecl:
		case *syntax.Closure:
			o.branch(c, startOf(span)+1, live)
		case *syntax.Arm:
			o.branch(c, startOf(cmp.Or(syntax.Node(c.Value), syntax.Node(c.Body)).Span()), live)
		case *syntax.Block:
			switch node.(type) {
			case *syntax.Block, *syntax.Arm, *syntax.Closure:
				if !conditional(c.Attrs) || within(o.marks, startOf(span), span) {
					o.children(c, live)
				}
			default:
				o.branch(c, startOf(span), live)
			}
		case syntax.Stmt:
			reached := within(o.ran, startOf(span), span)
			if !live || within(o.marks, startOf(span), span) {
				o.count(span, reached)
			}
			o.children(c, live)
		default:
			if _, isSide := node.(*syntax.Conditional); isSide && i > 0 {
				o.branch(c, startOf(span), live)
			} else {
				o.children(c, live)
			}
		}
	}
}

// branch counts a node whose own code starts at a point.
func (o *outline) branch(node syntax.Node, from point, live bool) {
	span := node.Span()
	block, isBlock := node.(*syntax.Block)
	if live && !within(o.marks, from, span) || isBlock && len(block.Stmts) == 0 {
		return
	}
	at, reached := span.Position(), within(o.ran, from, span)
	if o.lastLine = at.Line; !isBlock {
		o.count(span, reached)
	}
	o.children(node, reached)
	b := result.BranchCoverage{Line: at.Line, Column: at.Column, Reached: reached}
	if o.lastLine == at.Line {
		b.Code = excerpt(span.Text())
	}
	o.Branches = append(o.Branches, b)
}

// excerpt returns the start of some code, on one line.
func excerpt(code string) string {
	const most = 60 // characters
	var words []string
	length := 0
	for word := range strings.FieldsSeq(code) {
		if length += len([]rune(word)) + 1; length > most && words != nil {
			return strings.Join(words, " ") + " ..."
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
