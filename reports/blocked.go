package reports

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/reports/result"
)

// This file shows the waits of a trace that have not ended.

// hangs prints the deadlocks and the stalled workers.
func (p *printer) hangs(c *result.Contention) {
	for _, d := range c.Deadlocks {
		p.paragraph()
		p.line(bad.of("deadlock: "), strong.of(DeadlockSummary(d)))
		p.deadlockedWaits(d)
	}
	for _, s := range c.Stalls {
		p.paragraph()
		p.line(caution.of("stalled: "), strong.of(stallSummary(s)))
		p.frames(spaces(6), s.Frames, false)
	}
}

func (p *printer) deadlockedWaits(d result.Deadlock) {
	crowds := crowdsOf(d.Waits)
	for _, crowd := range first(crowds, shownBlocked) {
		w, verb := crowd[0], " waits for "
		if len(crowd) > 1 {
			verb = " wait for "
		}
		text := "  " + series(waiters(crowd)) + verb + awaited(w) + heldBy(w)
		if w.StalledBy != "" && w.Kind != "worker" {
			text += ", on a worker that " + w.StalledBy + " keeps"
		}
		p.line(plain.of(text))
		p.frames(spaces(6), w.Frames, false)
	}
	p.more(spaces(2), len(crowds)-shownBlocked)
}

// DeadlockSummary says in one line who waits for what. It is not yet safe to print.
func DeadlockSummary(d result.Deadlock) string {
	var locks []string
	for _, lock := range d.Locks {
		if len(locks) < shownLocks && !slices.Contains(locks, lock) {
			locks = append(locks, lock)
		}
	}
	who, what := series(waiters(d.Waits)), series(locks)
	switch {
	case d.Total:
		return "nothing is left to wake " + who + ", on " + what
	case len(d.Waits) == 1:
		return who + " waits for itself, on " + what
	}
	return who + " wait for each other, on " + what
}

func stallSummary(s result.Stall) string {
	how := "without a pause"
	if s.Call != "" {
		how = "in " + s.Call
	}
	text := fmt.Sprintf("%s has kept worker %s for %s, %s", s.Task, threadName(s.Worker, s.TID), brief(s.For), how)
	if s.Stalled > 0 {
		text += "; " + count(int64(s.Stalled), "other task") + " cannot run"
	}
	return text
}

// crowdsOf joins the waits that differ only in who waits, and since when.
func crowdsOf(waits []result.Blocked) (crowds [][]result.Blocked) {
	index := map[string]int{}
	for _, w := range waits {
		key := fmt.Sprint(w.Lock, w.Kind, w.Full, w.StalledBy, heldBy(w), w.Frames)
		if w.TID != 0 { // threads are few, and their ids of use to other tools
			key += threadName(w.Thread, w.TID)
		}
		if _, found := index[key]; !found {
			index[key], crowds = len(crowds), append(crowds, nil)
		}
		crowds[index[key]] = append(crowds[index[key]], w)
	}
	return crowds
}

func waiters(waits []result.Blocked) (names []string) {
	for _, w := range waits {
		names = append(names, threadName(w.Thread, w.TID))
	}
	return names
}

func threadName(name string, tid int) string {
	if tid == 0 {
		return name
	}
	return fmt.Sprintf("%s (%d)", name, tid)
}

func awaited(w result.Blocked) string {
	switch {
	case w.Full:
		return "room in " + w.Lock
	case w.Kind == "worker":
		return "worker " + threadName(w.Worker, w.WorkerTID)
	}
	return w.Lock
}

func heldBy(w result.Blocked) string {
	switch {
	case w.Holder == "":
		return ""
	case w.Kind == "join":
		return " of " + threadName(w.Holder, w.HolderTID)
	case w.HeldAt != nil:
		return ", held by " + threadName(w.Holder, w.HolderTID) + " since " + place(*w.HeldAt)
	}
	return ", held by " + threadName(w.Holder, w.HolderTID)
}

func (p *printer) blockedTable(blocked []result.Blocked) {
	rows, crowds := [][]string{{"BLOCKED NOW", "FOR", "ON", "KIND", "HOLDER", "AT"}}, crowdsOf(blocked)
	for _, crowd := range first(crowds, shownBlocked) {
		w := crowd[0]
		who, since, kind, holder, at := threadName(w.Thread, w.TID), brief(w.For), w.Kind, "", ""
		if len(crowd) > 1 {
			who += " and " + comma(uint64(len(crowd)-1)) + " more"
		}
		if w.Longer {
			since = strings.TrimPrefix("> "+since, "> -")
		}
		if w.Full {
			kind = "full " + kind
		}
		if w.Holder != "" {
			holder = threadName(w.Holder, w.HolderTID)
		}
		if len(w.Frames) > 0 {
			at = frameText(w.Frames[max(0, slices.IndexFunc(w.Frames, func(f result.Frame) bool { return f.Line > 0 }))])
		}
		rows = append(rows, []string{who, since, clip(w.Lock, nameWidth), kind, holder, at})
	}
	p.grid("lrllll", rows, len(crowds))
}
