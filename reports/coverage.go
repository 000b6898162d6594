package reports

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"pepcheck/reports/result"
)

const (
	maxGaps   = 16 // items in the text on what no run reached
	maxRanges = 20 // of lines, in one of them
)

// A share counts how many of some things were reached.
type share struct{ reached, all int }

func (s *share) add(reached bool) { s.all, s.reached = s.all+1, s.reached+hits(reached) }

func hits(reached bool) int {
	if reached {
		return 1
	}
	return 0
}

func shares(files ...result.FileCoverage) (lines, branches, functions share) {
	for _, f := range files {
		for _, l := range f.Lines {
			lines.add(l.Reached)
		}
		for _, b := range f.Branches {
			branches.add(b.Reached)
		}
		for _, g := range f.Functions {
			functions.add(g.Reached)
		}
	}
	return lines, branches, functions
}

// coverageTotals says how much the runs have reached.
func coverageTotals(c result.Coverage) string {
	lines, branches, functions := shares(c...)
	var parts []string
	add := func(s share, nouns string) {
		if s.all > 0 {
			parts = append(parts, fmt.Sprintf("%s of %s %s", humanize.Comma(int64(s.reached)), humanize.Comma(int64(s.all)), nouns))
		}
	}
	add(lines, "lines")
	add(branches, "branches")
	add(functions, "functions")
	return strings.Join(parts, ", ")
}

// gaps lists what no run has reached: lines and uncalled functions by file, and then the branches within lines.
func gaps(c result.Coverage) (items []string) {
	for _, f := range c {
		var uncalled []string
		for _, g := range f.Functions {
			if !g.Reached {
				uncalled = append(uncalled, g.Name)
			}
		}
		if item := lineRanges(f.Lines); item != "" && uncalled != nil {
			items = append(items, f.File+item+"; never called: "+series(uncalled))
		} else if item != "" {
			items = append(items, f.File+item)
		}
	}
	for _, f := range c {
		for _, b := range f.Hidden() {
			items = append(items, fmt.Sprintf("%s:%d:%d: %s", f.File, b.Line, b.Column, b.Code))
		}
	}
	return items
}

// lineRanges writes the unreached lines as " lines 3, 7-9". A range runs on over lines without code.
func lineRanges(lines []result.LineCoverage) string {
	var ranges []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		if first.Reached {
			continue
		}
		for i+1 < len(lines) && !lines[i+1].Reached {
			i++
		}
		text := strconv.Itoa(first.Line)
		if lines[i] != first {
			text += "-" + strconv.Itoa(lines[i].Line)
		}
		ranges = append(ranges, text)
	}
	switch {
	case ranges == nil:
		return ""
	case len(ranges) == 1 && !strings.Contains(ranges[0], "-"):
		return " line " + ranges[0]
	case len(ranges) > maxRanges:
		ranges = append(ranges[:maxRanges], "...")
	}
	return " lines " + strings.Join(ranges, ", ")
}

// coverage prints the totals and the first of the gaps.
func (p *printer) coverage(c result.Coverage) {
	if len(c) == 0 {
		return
	}
	p.paragraph()
	items := gaps(c)
	if items == nil {
		p.wrapped(strong.of("Reached: "), coverageTotals(c))
		return
	}
	p.wrapped(strong.of("Reached: "), coverageTotals(c)+". No run reached:")
	if len(items) > maxGaps {
		items = append(items[:maxGaps-1], fmt.Sprintf("%d more, which --html and --coverage show", len(items)-maxGaps+1))
	}
	p.items(items)
}

// WriteLCOV writes coverage as an LCOV tracefile. Every count is 0 or 1.
func WriteLCOV(w io.Writer, c result.Coverage) error {
	out := bufio.NewWriter(w) // Flush reports the first error
	record := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	for _, f := range c {
		lines, branches, functions := shares(f)
		record("TN:\nSF:%s", Visible(f.File))
		names, uses := make([]string, len(f.Functions)), map[string]int{}
		for i, g := range f.Functions { // a name is a key, and ends at a comma
			names[i] = strings.NewReplacer(",", ";", " ", "").Replace(Visible(g.Name))
			if uses[names[i]]++; uses[names[i]] > 1 {
				names[i] += "#" + strconv.Itoa(uses[names[i]])
			}
			record("FN:%d,%s", g.Line, names[i])
		}
		for i, g := range f.Functions {
			record("FNDA:%d,%s", hits(g.Reached), names[i])
		}
		record("FNF:%d\nFNH:%d", functions.all, functions.reached)
		onLine := map[int]int{}
		for _, b := range f.Branches {
			record("BRDA:%d,0,%d,%d", b.Line, onLine[b.Line], hits(b.Reached))
			onLine[b.Line]++
		}
		record("BRF:%d\nBRH:%d", branches.all, branches.reached)
		for _, l := range f.Lines {
			record("DA:%d,%d", l.Line, hits(l.Reached))
		}
		record("LF:%d\nLH:%d\nend_of_record", lines.all, lines.reached)
	}
	return out.Flush()
}
