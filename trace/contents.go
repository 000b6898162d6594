package trace

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pepcheck/reports/result"
	"pepcheck/sched"
)

// A thread changes what its locks guard between steps, where no event tells of it. So
// each step also says what they hold by then, if a reader would take it for something else.

// A guarded is a result.Guarded that still lacks its name.
type guarded struct {
	lock  int // its serial
	state string
}

// guardedBy returns what the locks of a thread, or of the task that it runs, hold now.
func (n *narrator) guardedBy(t sched.ThreadID, fiber string) (list []guarded) {
	holds := n.thread(t).holds
	if len(holds) == 0 {
		return nil
	}
	states := n.world.Guarded(t)
	for _, h := range holds {
		if h.Fiber == fiber && states[h.Serial] != "" {
			list = append(list, guarded{h.Serial, states[h.Serial]})
			delete(states, h.Serial) // it may be held twice
		}
	}
	return list
}

// dropKnown leaves out of a step that is shown the contents that earlier ones have
// given, or that it gives anyway. A failure keeps them all.
func (n *narrator) dropKnown(e *entry, op sched.Op) {
	if e.step.State != "" {
		n.known[e.object] = e.step.State
	}
	e.guarded = slices.DeleteFunc(e.guarded, func(g guarded) bool {
		if g.lock == e.object && e.step.State != "" || n.known[g.lock] == g.state && op != sched.Fail {
			return true
		}
		n.known[g.lock] = g.state
		return false
	})
	e.guarded = append([]guarded(nil), e.guarded...) // without the room for the rest
}

// tellContents names what a step shows of the program's memory, and masks it.
func (n *narrator) tellContents(s *result.Step, e *entry, names *names) {
	if s.Value, s.Result, s.State = n.mask(s.Value), n.mask(s.Result), n.mask(s.State); e.printed {
		s.Value = e.step.Value
	}
	for _, g := range e.guarded {
		s.Guarded = append(s.Guarded, result.Guarded{Object: names.objects[g.lock], State: n.mask(g.state)})
	}
}

// minSecret is the length in bytes from which the value of a variable is masked. Shorter
// ones, such as "2" or "true", would match much that never came from the environment.
const minSecret = 8

// masker returns a function that puts ${NAME} for the value of each variable in a
// formatted value, where it is escaped and may be cut short.
func masker(variables map[string]string) func(string) string {
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(variables[b])-len(variables[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(variables), longestFirst) {
		value := variables[name]
		if len(value) < minSecret {
			break
		}
		pairs = append(pairs, escaped(value), "${"+name+"}")
		for end := min(len(value)-1, maxFormatted); end >= minSecret; end-- {
			if utf8.RuneStart(value[end]) {
				pairs = append(pairs, escaped(value[:end])+`"...`, "${"+name+`}"...`)
			}
		}
	}
	if pairs == nil {
		return func(text string) string { return text }
	}
	return strings.NewReplacer(pairs...).Replace
}

// maxFormatted is more bytes than a formatted value shows of one text.
const maxFormatted = 512

func escaped(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
