package trace

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"pepcheck/reports/result"
)

// A listed step takes about a kilobyte by the time that it is printed, and a run can
// have millions. So only its end is listed, although its schedule has every step.
const (
	MostListed    = 1 << 17
	mostReplayed  = 1 << 19
	outputPerStep = 32 // bytes
)

// An abridgement is what a narrator has left out of the start of a run.
type abridgement struct {
	mostSteps, mostOutput int // 0 for no limit

	omitted, omittedOutput int
	remarked               []entry // among the omitted steps; see withRemarks
}

// abridge keeps to the limits, once they have been passed this many times over.
func (n *narrator) abridge(times int) {
	if n.mostSteps > 0 && len(n.entries) > times*n.mostSteps {
		excess := len(n.entries) - n.mostSteps
		n.remarked = withRemarks(n.remarked, n.entries[:excess])
		n.entries, n.omitted, n.cycleFrom = slices.Delete(n.entries, 0, excess), n.omitted+excess, max(0, n.cycleFrom-excess)
	}
	if n.mostOutput > 0 && len(n.output) > times*n.mostOutput {
		excess := len(n.output) - n.mostOutput
		for i := 1; i < utf8.UTFMax && !utf8.RuneStart(n.output[excess]); i++ {
			excess++
		}
		n.output, n.omittedOutput = slices.Delete(n.output, 0, excess), n.omittedOutput+excess
	}
}

// omissions says what has been left out.
func (a *abridgement) omissions() (sentences []string) {
	if a.omitted > 0 {
		sentences = append(sentences, fmt.Sprintf("the first %s steps of this long run are in its schedule but not listed, and the rest are numbered from 1",
			humanize.Comma(int64(a.omitted))))
	}
	if a.omittedOutput > 0 {
		sentences = append(sentences, fmt.Sprintf("the first %s of the output is left out", humanize.IBytes(uint64(a.omittedOutput))))
	}
	return sentences
}

// A remarkAt is one way in which steps go as people do not expect.
type remarkAt struct {
	remark string
	result.Location
}

func remarkOf(e *entry) remarkAt {
	if e.step.Remark == remarkNoticed {
		return remarkAt{remark: remarkNoticed} // once is enough
	}
	return remarkAt{e.step.Remark, e.step.Location}
}

// withRemarks appends to list the first of the entries with each remark that it lacks.
func withRemarks(list, entries []entry) []entry {
	for i := range entries {
		e := &entries[i]
		if e.step.Remark != "" && !slices.ContainsFunc(list, func(known entry) bool { return remarkOf(&known) == remarkOf(e) }) {
			list = append(list, *e)
		}
	}
	return list
}

// clipped returns text, or its first characters and an ellipsis.
func clipped(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			return text[:at] + "..."
		}
	}
	return text
}
