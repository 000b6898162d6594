package reports

import (
	"slices"

	"pepcheck/reports/result"
)

const (
	screenful     = 24      // rows that a table may have without being shortened
	maxCandidates = 24      // lengths of a round that are tried at each step
	maxPeriod     = 1 << 12 // steps in a round
	minHidden     = 4       // steps that a fold must hide to be worth its row
)

// A row of a table is one step, or stands for the steps first..first+hidden.
type row struct {
	first  int
	hidden int // 0 for a step that is shown
	period int // the hidden steps repeat this many steps before them; 0 if they are merely left out
}

func (r row) end() int { return r.first + max(r.hidden, 1) }

// shorten returns rows for steps[from:to] that fit in about limit lines. Every
// step is in exactly one row. A short run is shown whole. Of a longer one it hides
// the middle rounds of loops; if that is not enough, those of threads that do the
// same in turn; and only then the middle of the run.
func shorten(steps []result.Step, from, to, limit int) []row {
	rows := foldLoops(steps, from, to, limit)
	if len(rows) > limit {
		return elide(steps, rows, limit)
	}
	return rows
}

// foldLoops is shorten without its last resort.
func foldLoops(steps []result.Step, from, to, limit int) []row {
	if to-from <= limit/2 {
		return unfolded(from, to)
	}
	if rows := newFolder(steps[:to], true).fold(nil, from, to); len(rows) <= limit {
		return rows
	}
	return newFolder(steps[:to], false).fold(nil, from, to)
}

func unfolded(from, to int) []row {
	rows := make([]row, to-from)
	for i := range rows {
		rows[i].first = from + i
	}
	return rows
}

// A folder finds rounds: runs of steps that come again at once, whatever their values.
type folder struct {
	shape []int32 // equal for steps that count as the same
	next  []int   // the next step of the same shape, or len(shape)
}

func newFolder(steps []result.Step, byThread bool) *folder {
	type key struct {
		thread, op, remark string
		at                 result.Location
	}
	f := &folder{shape: make([]int32, len(steps)), next: make([]int, len(steps))}
	following := map[key]int{}
	for i := len(steps) - 1; i >= 0; i-- {
		s := &steps[i]
		k := key{op: s.Op, remark: s.Remark, at: s.Location}
		if byThread {
			k.thread = s.Thread
		}
		f.shape[i], f.next[i] = int32(len(following)), len(steps)
		if j, ok := following[k]; ok {
			f.shape[i], f.next[i] = f.shape[j], j
		}
		following[k] = i
	}
	return f
}

// fold appends the rows of steps from..to. Of a repeat it keeps the first round,
// which shows the pattern, and the last, whose values lead to the bug.
func (f *folder) fold(rows []row, from, to int) []row {
	for i := from; i < to; {
		period, rounds := f.longestRepeat(i, to)
		if rounds == 0 {
			rows = append(rows, row{first: i})
			i++
			continue
		}
		end := i + rounds*period
		rows = f.fold(rows, i, i+period)
		rows = append(rows, row{first: i + period, hidden: (rounds - 2) * period, period: period})
		rows = f.fold(rows, end-period, end)
		i = end
	}
	return rows
}

// longestRepeat returns the repeat that starts at step i and hides the most steps.
func (f *folder) longestRepeat(i, to int) (period, rounds int) {
	most := minHidden - 1
	for j, tries := f.next[i], 0; tries < maxCandidates && j-i <= maxPeriod; j, tries = f.next[j], tries+1 {
		p := j - i
		if i+3*p > to {
			break
		}
		if period > 0 && p%period == 0 && p < period*rounds {
			continue // several rounds of the repeat already found
		}
		end := j
		for end < to && f.shape[end] == f.shape[end-p] {
			end++
		}
		if n := (end - i) / p; (n-2)*p > most {
			period, rounds, most = p, n, (n-2)*p
		}
	}
	return period, rounds
}

// elide keeps the first and last rows, and between them only the first few
// steps that carry a remark, since the bug depends on those.
func elide(steps []result.Step, rows []row, limit int) []row {
	head, tail := limit/4, len(rows)-limit*3/4
	kept := slices.Clone(rows[:head])
	skipTo := func(step int) {
		if from := kept[len(kept)-1].end(); step > from {
			kept = append(kept, row{first: from, hidden: step - from})
		}
	}
	for _, r := range rows[head:tail] {
		if r.hidden == 0 && steps[r.first].Remark != "" && len(kept) < 2*head {
			skipTo(r.first)
			kept = append(kept, r)
		}
	}
	for rows[tail].hidden > 0 && tail < len(rows)-1 { // a fold means nothing without the round above it
		tail++
	}
	skipTo(rows[tail].first)
	return append(kept, rows[tail:]...)
}
