package reports

import (
	"slices"

	"pepcheck/reports/result"
)

const (
	screenful     = 24      // rows that a table may have without being shortened
	lastSteps     = 4       // that are shown of a run, whatever they do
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

// foldLoops returns rows for steps[from:to], with every step in exactly one. A short run
// is shown whole. Of a longer one it hides the middle rounds of loops; and if that
// leaves more than limit rows, those of threads that do the same in turn.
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

// rowsOf shortens a finding's run to about limit rows. If folding its loops is not enough,
// or hides a step that decides, it keeps the steps that tell most about the bug. The steps
// that repeat for ever start a row of their own.
func rowsOf(f *result.Finding, limit int) []row {
	end, split := len(f.Steps), len(f.Steps)-f.Cycle
	rows := append(foldLoops(f.Steps, 0, split, limit), foldLoops(f.Steps, split, end, limit)...)
	deciding := decidingSteps(f)
	if len(rows) <= max(limit, screenful) && !slices.ContainsFunc(rows, func(r row) bool {
		return r.hidden > 0 && slices.ContainsFunc(deciding, func(i int) bool { return r.first <= i && i < r.end() })
	}) {
		return rows
	}
	wanted := deciding
	for i := end - 1; i >= max(0, end-lastSteps); i-- {
		wanted = append(wanted, i)
	}
	kept := []int{}
	for _, i := range append(wanted, cause(f, rows)...) {
		if at, known := slices.BinarySearch(kept, i); !known && i < end {
			if more := slices.Insert(slices.Clone(kept), at, i); len(around(more, split, end)) <= limit {
				kept = more
			}
		}
	}
	// What room is left goes to the steps that lead up to those, from the end.
	for grew := true; grew; {
		grew = false
		for at := len(kept) - 1; at >= 0; at-- {
			if i := kept[at] - 1; i >= 0 && (at == 0 || kept[at-1] != i) && len(around(kept, split, end)) < limit {
				kept, grew = slices.Insert(kept, at, i), true
			}
		}
	}
	return around(kept, split, end)
}

// around returns rows that show some sorted steps, and any single step between them.
func around(kept []int, split, end int) (rows []row) {
	next := 0
	skipTo := func(i int) {
		if i == next+1 {
			rows = append(rows, row{first: next})
		} else if i > next {
			rows = append(rows, row{first: next, hidden: i - next})
		}
		next = max(next, i)
	}
	for _, i := range kept {
		skipTo(min(i, split))
		skipTo(i)
		rows, next = append(rows, row{first: i}), i+1
	}
	skipTo(split)
	skipTo(end)
	return rows
}

// decidingSteps returns the indices of the steps of a finding's causes.
func decidingSteps(f *result.Finding) (steps []int) {
	for _, c := range f.Causes {
		for _, s := range c.Steps {
			if s.Number > 0 {
				steps = append(steps, s.Number-1)
			}
		}
	}
	return steps
}
