package sample

import (
	"math/rand/v2"

	"pepcheck/internal/source"
	"pepcheck/sched"
)

// A lag finds a bug only if the run has come to a state in which the others can get far without
// the thread, and the thread then stops at the right place. Each of those is unlikely. So when the
// others come to a line that they rarely reach while that thread lags, the run is made again with
// the lag one line later, and so on for as long as that gives new pairs of lines. On three
// programs that it was not tuned to, that saves a quarter to a third of the runs up to the bug.

const (
	rareOneIn  = 6 // runs with a lag, or fewer
	mostMisses = 3 // runs in a row that give no new pair
)

// A sweep moves one lag of a run along its thread.
type sweep struct {
	random rand.PCG // as the run began
	spell           // as it was then
	lines  int      // how far the lag is put off; 0 if there is no sweep
	misses int
}

// A spell is one time that a thread lags, and the rarest line that the others came to meanwhile.
type spell struct {
	chance int // which of the run's chances to lag began it, from 1
	rarest source.Span
	runs   int // that had come to that line
}

// A meeting is a thread and a line.
type meeting struct {
	thread sched.ThreadID
	line   source.Span
}

// A tally counts runs.
type tally struct{ count, latest int }

// before returns the count as it was when the latest run began, which a sweep of that must see too.
func (t tally) before(run int) int {
	if t.latest == run {
		return t.count - 1
	}
	return t.count
}

type tallies map[meeting]tally

// add counts a run once, and returns the count.
func (all tallies) add(m meeting, run int) int {
	t := all[m]
	if t.latest != run {
		t = tally{t.count + 1, run}
		all[m] = t
	}
	return t.count
}

// rarities is what the lags so far have shown.
type rarities struct {
	runs     int                     // with a lag, apart from those of sweeps
	meetings tallies                 // of a thread that lagged, and a line that another came to meanwhile
	tries    tallies                 // of a thread, and a line at which it lagged
	swept    map[[2]source.Span]bool // where a thread lagged, and the rare line
}

// meet notes that a thread has come to a line while another lags.
func (s *Sampler) meet(line source.Span) {
	l, known := &s.run.lag, &s.rarities
	pair := [2]source.Span{l.line, line}
	if s.sweep.lines > 0 {
		if l.chances == s.sweep.chance && line == s.sweep.rarest && !known.swept[pair] {
			l.best, known.swept[pair] = s.sweep.spell, true
		}
		return
	}
	runs := known.meetings.add(meeting{l.thread.id, line}, known.runs)
	if rareOneIn*runs <= known.runs && (l.best.chance == 0 || runs <= l.best.runs) && !known.swept[pair] {
		l.best = spell{l.chances, line, runs}
	}
}

// after returns the sweep for the next run with a lag, once that with l has ended.
func (s sweep) after(l *lag) sweep {
	switch {
	case s.lines == 0 && l.best.chance == 0:
		return sweep{}
	case s.lines == 0:
		return sweep{random: s.random, spell: l.best, lines: 1}
	case l.best.chance > 0:
		s.misses = 0
	default:
		s.misses++
	}
	if s.lines++; s.misses == mostMisses || l.later > 0 { // the thread may have no more lines
		return sweep{}
	}
	return s
}
