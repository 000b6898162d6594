package result

import (
	"cmp"
	"slices"

	"pepcheck/internal/source"
)

// A Mark is a piece of compiled code, and whether any run has reached it.
type Mark struct {
	Span  source.Span
	Entry bool // of the function at Span
	Ran   bool
}

// Coverage is what the runs of one or more searches have reached, by file in the order of their paths.
type Coverage []FileCoverage

// FileCoverage is the coverage of one file. Each list is in source order.
type FileCoverage struct {
	File      string             `json:"file"`
	Lines     []LineCoverage     `json:"lines"`
	Branches  []BranchCoverage   `json:"branches,omitempty"`
	Functions []FunctionCoverage `json:"functions,omitempty"`
}

// LineCoverage is a line that has code.
type LineCoverage struct {
	Line    int  `json:"line"`
	Reached bool `json:"reached"`
}

// BranchCoverage is code that can be passed over: the body of an if, an arm of a match or a closure.
type BranchCoverage struct {
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Code    string `json:"code,omitempty"` // how it starts, unless it has lines of its own
	Reached bool   `json:"reached"`
}

// Compare orders branches by their places.
func (b BranchCoverage) Compare(other BranchCoverage) int {
	return cmp.Or(cmp.Compare(b.Line, other.Line), cmp.Compare(b.Column, other.Column))
}

// FunctionCoverage is a function, from its first line to its last.
type FunctionCoverage struct {
	Name    string `json:"name"`
	Line    int    `json:"line"`
	End     int    `json:"end"`
	Reached bool   `json:"reached"`
}

// Add returns what either of two searches of the same sources has reached.
func (c Coverage) Add(other Coverage) Coverage {
	return union(c, other, func(a, b FileCoverage) int { return cmp.Compare(a.File, b.File) }, func(a, b FileCoverage) FileCoverage {
		a, b = a.without(b), b.without(a)
		return FileCoverage{
			File: a.File,
			Lines: union(a.Lines, b.Lines, func(x, y LineCoverage) int { return cmp.Compare(x.Line, y.Line) },
				func(x, y LineCoverage) LineCoverage { x.Reached = x.Reached || y.Reached; return x }),
			Branches: union(a.Branches, b.Branches, BranchCoverage.Compare,
				func(x, y BranchCoverage) BranchCoverage { x.Reached = x.Reached || y.Reached; return x }),
			Functions: union(a.Functions, b.Functions, compareFunctions,
				func(x, y FunctionCoverage) FunctionCoverage { x.Reached = x.Reached || y.Reached; return x }),
		}
	})
}

func compareFunctions(a, b FunctionCoverage) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
}

// without leaves out the unreached code that the other search does not count although it
// has been there: only a search that reaches code finds out that it compiles to nothing.
func (f FileCoverage) without(other FileCoverage) FileCoverage {
	empty := func(line int) bool {
		i, _ := slices.BinarySearchFunc(other.Functions, line+1, func(g FunctionCoverage, line int) int { return g.Line - line })
		return i > 0 && other.Functions[i-1].Reached && line <= other.Functions[i-1].End
	}
	f.Lines = slices.DeleteFunc(slices.Clone(f.Lines), func(l LineCoverage) bool {
		_, counted := other.line(l.Line)
		return !l.Reached && !counted && empty(l.Line)
	})
	f.Branches = slices.DeleteFunc(slices.Clone(f.Branches), func(b BranchCoverage) bool {
		_, counted := slices.BinarySearchFunc(other.Branches, b, BranchCoverage.Compare)
		return !b.Reached && !counted && empty(b.Line)
	})
	return f
}

func (f FileCoverage) line(number int) (reached, counted bool) {
	i, counted := slices.BinarySearchFunc(f.Lines, number, func(l LineCoverage, number int) int { return l.Line - number })
	return counted && f.Lines[i].Reached, counted
}

// union merges two sorted lists, and joins the items that are in both.
func union[T any](a, b []T, compare func(T, T) int, join func(T, T) T) (all []T) {
	for len(a) > 0 && len(b) > 0 {
		switch order := compare(a[0], b[0]); {
		case order < 0:
			all, a = append(all, a[0]), a[1:]
		case order > 0:
			all, b = append(all, b[0]), b[1:]
		default:
			all, a, b = append(all, join(a[0], b[0])), a[1:], b[1:]
		}
	}
	return slices.Concat(all, a, b)
}

// Hidden returns the unreached branches that lie within a line that was reached.
func (f FileCoverage) Hidden() []BranchCoverage {
	return slices.DeleteFunc(slices.Clone(f.Branches), func(b BranchCoverage) bool {
		reached, counted := f.line(b.Line)
		return b.Reached || b.Code == "" || counted && !reached
	})
}

// Unreached returns the lines that no run has reached, and the hidden branches with their columns.
func (c Coverage) Unreached() (places []Location) {
	for _, f := range c {
		for _, l := range f.Lines {
			if !l.Reached {
				places = append(places, Location{File: f.File, Line: l.Line})
			}
		}
		for _, b := range f.Hidden() {
			places = append(places, Location{f.File, b.Line, b.Column})
		}
	}
	slices.SortFunc(places, Location.Compare)
	return places
}
