package abstract

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pepcheck/internal/source"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/opaque"
)

// A Proof is what a proof did not keep track of.
type Proof struct {
	Loops  []bytecode.Loop
	Values []string // that never steer the program
	Names  []string // the atomics whose values are only told apart

	Selects bool // the order in which a Select looks at its arms

	Horizon time.Duration // if it matters, the longest that a run can last

	Additions uint64 // if not 0, no run is taken to make more to a sum
	Wakeups   uint64 // if not 0, every run is taken to have fewer that are spurious
	Durations bool   // lengths of time are summed
	Endless   bool   // a reading was taken to be at most opaque.LongestRun
	Nanos     bool   // readings were taken to add less than a millisecond in all
}

// Covered says what the proof ranges over that the runs of its search do not show.
func (p Proof) Covered() (list []string) {
	if p.Values != nil {
		list = append(list, "any value of what never steers the program: "+strings.Join(p.Values, ", "))
	}
	if p.Names != nil {
		list = append(list, "every way to hand out the ids from "+strings.Join(p.Names, ", "))
	}
	if p.Horizon > 0 {
		list = append(list, fmt.Sprintf("every timing under those stalls: no run lasts over %s, so no longer timeout fires", p.Horizon))
	}
	if p.Selects {
		list = append(list, "any choice by a Select among the arms that are ready")
	}
	for _, loop := range p.Loops {
		at, passes := loop.Increment.Span.Position(), "any number of passes"
		if loop.Pooled {
			passes = "every way for threads to share out the passes"
		}
		list = append(list, fmt.Sprintf("%s of the loop that counts at %s:%d", passes, at.Path, at.Line))
	}
	return list
}

// Assumptions lists what the proof takes as given, and a search of the program as it is would not.
func (p Proof) Assumptions() (list []string) {
	if p.Additions > 0 {
		list = append(list, "no run adds to a 64-bit metric more than 10^"+strconv.Itoa(len(strconv.FormatUint(p.Additions, 10))-1)+" times")
	}
	if p.Wakeups > 0 {
		list = append(list, "a run has fewer than "+humanize.Comma(int64(p.Wakeups))+" spurious wakeups, so no 32-bit metric overflows")
	}
	if p.Durations {
		list = append(list, "a run lasts under 73 years, and so does each sum of its times")
	} else if p.Endless {
		list = append(list, "a run lasts under 73 years")
	}
	if p.Nanos {
		list = append(list, "a run reads the clock fewer than a million times")
	}
	return list
}

// describe fills in what the guess left out.
func (g *guess) describe(p *Proof, found opaque.Findings) {
	for _, s := range g.paying() {
		if s.Level == opaque.Named {
			p.Names = append(p.Names, g.name(s))
		} else if s.Level != opaque.Timed {
			p.Values = append(p.Values, g.name(s))
		}
	}
	slices.Sort(p.Values)
	slices.Sort(p.Names)
	p.Values, p.Names = slices.Compact(p.Values), slices.Compact(p.Names)
	if g.Time == opaque.Horizon && (found.Reads || found.ShortestLong > 0) {
		p.Horizon = time.Duration(g.Horizon) * time.Millisecond
	}
	p.Endless, p.Nanos = found.Reads && g.Time != opaque.Horizon, found.Reads && (g.Time == opaque.Horizon || g.Time == opaque.Punctual)
}

func (g *guess) name(s *opaque.Source) string {
	switch s.Kind {
	case opaque.Text:
		return "the text made at " + where(s.Span)
	case opaque.Logged:
		return "the count logged at " + where(s.Span)
	case opaque.Reading:
		if g.Time == opaque.Mixed || g.Time == opaque.Punctual {
			return "the time read at " + where(s.Span)
		}
		return "the time"
	case opaque.Lock:
		return "all in a locked " + s.Name
	case opaque.Atomic:
		if label := g.LabelOf(s); label != "" && !strings.HasPrefix(label, "_") && !g.sharesPlace(s) {
			return label
		}
		return "the atomic made at " + where(s.Span)
	}
	return s.Name
}

// sharesPlace reports whether another source than s makes atomics at the same place, for another caller.
func (g *guess) sharesPlace(s *opaque.Source) bool {
	return slices.ContainsFunc(g.Sources(), func(other *opaque.Source) bool {
		return other != s && other.Kind == s.Kind && other.Places[0] == s.Places[0]
	})
}

func where(span source.Span) string {
	if !span.IsValid() || span.File.Library {
		return "a call of the library"
	}
	return fmt.Sprintf("%s:%d", filepath.Base(span.File.Path), span.Position().Line)
}

func isElements(s *opaque.Source) bool { return strings.HasPrefix(s.Name, elementsOf) }
