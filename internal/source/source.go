// Package source holds program text, positions in it, and the diagnostics that
// point at them. Every compiler phase imports it; it imports none of them.
package source

import (
	"fmt"
	"sort"
	"strings"
	"sync"
)

// A File is one Pepper source file.
type File struct {
	Path    string // as the user would type it; library files are "std/NAME.pep"
	Text    string
	Library bool // part of the standard library

	// Installed marks a library file that comes from the user's toolchain, not from pepcheck.
	Installed bool

	index  sync.Once
	starts []int32 // offset of each line
}

// A Span is a half-open range of bytes in a file. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int32
}

// A Position is a place as people count it: from 1, with columns in bytes.
type Position struct {
	Path         string
	Line, Column int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Column) }

// IsValid reports whether s is somewhere.
func (s Span) IsValid() bool { return s.File != nil }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.File, s.Start, last.End} }

// Text returns the source text that s covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// Position returns where s starts.
func (s Span) Position() Position {
	if s.File == nil {
		return Position{}
	}
	starts := s.File.lineStarts()
	line := sort.Search(len(starts), func(i int) bool { return starts[i] > s.Start })
	return Position{s.File.Path, line, int(s.Start-starts[line-1]) + 1}
}

// Line returns line n without its line ending, or "" if there is none.
func (f *File) Line(n int) string {
	starts := f.lineStarts()
	if n < 1 || n > len(starts) {
		return ""
	}
	text, _, _ := strings.Cut(f.Text[starts[n-1]:], "\n")
	return strings.TrimSuffix(text, "\r")
}

func (f *File) lineStarts() []int32 {
	f.index.Do(func() {
		f.starts = []int32{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.starts = append(f.starts, int32(i+1))
			}
		}
	})
	return f.starts
}

// SpanAt undoes Position, for a span of some bytes. It is nowhere if f has no such place.
func (f *File) SpanAt(line, column, length int) Span {
	starts := f.lineStarts()
	if line < 1 || line > len(starts) || column < 1 || column > len(f.Line(line))+2 {
		return Span{}
	}
	start := min(int(starts[line-1])+column-1, len(f.Text))
	return Span{f, int32(start), int32(start + min(max(length, 0), len(f.Text)-start))}
}
