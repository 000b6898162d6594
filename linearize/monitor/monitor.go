// Package monitor judges the calls that a watched program logs (see package
// compiler/watch), line by line, as a search or a replay goes.
//
// A history is not kept as a list. For each object the monitor keeps the calls
// that are open, and every way in which the specification could have come through
// those that have returned: a state, and the results of the open calls that have
// taken effect already (Lowe, "Testing for linearizability", 2017). That is all
// that a later call can depend on, so a search may merge runs that agree on it,
// and a program that polls or never ends still has finitely many histories. When
// no way is left, the history is not linearizable.
//
// Calls are ordered by real time, until a run has an access that passes over a
// newer write; from then on they are ordered by happens-before. As a later call may
// then go before one that has returned, runs that may come to that keep all their
// calls. Porcupine is no use for them: it orders calls by intervals, and
// happens-before is not an interval order.
package monitor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pepcheck/compiler/ir"
	"pepcheck/compiler/watch"
	"pepcheck/explore"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A Monitor is an explore.Monitor for one program.
type Monitor struct {
	log  *ir.CallLog
	spec specification

	mu        sync.Mutex
	histories []*history // by explore.History; each is immutable
	numbers   map[string]explore.History
	next      map[transition]explore.History
	texts     map[watch.Words]uint64 // numbers requests and results from 1
}

type transition struct {
	from explore.History
	line sched.Logged
}

type history struct {
	objects []object
	returns int // how many there have been, if they are kept
	stale   bool
	illegal bool
	failure error // why it cannot be judged
}

type object struct {
	number int64
	calls  []call // those that are open, or all if the run is weak
	ways   []way  // from before the first of calls that has returned
}

type call struct {
	thread  sched.ThreadID
	token   int64
	request watch.Words // ENTRY ARGUMENTS
	result  watch.Words

	// The run's returns are one bit each, if they are kept.
	returned bool
	bit      uint64
	after    uint64 // those that come before this call
	seen     uint64 // those that happen before it
}

// New returns the monitor of a program that logs its calls.
func New(program *ir.Program, options vm.Options) (*Monitor, error) {
	m := &Monitor{
		log: program.Log, histories: []*history{{}},
		numbers: map[string]explore.History{}, next: map[transition]explore.History{}, texts: map[watch.Words]uint64{},
	}
	var err error
	if m.log.Model == "" {
		m.spec, err = newItself(program, options)
	} else {
		m.spec, err = newBuiltin(m.log)
	}
	return m, err
}

// Next implements explore.Monitor.
func (m *Monitor) Next(h explore.History, line sched.Logged) explore.History {
	m.mu.Lock()
	defer m.mu.Unlock()
	if from := m.histories[h]; from.illegal || from.failure != nil {
		return h
	}
	to, known := m.next[transition{h, line}]
	if !known {
		after := *m.histories[h]
		after.objects = slices.Clone(after.objects)
		if err := m.add(&after, line); err != nil || after.illegal {
			after = history{illegal: err == nil, failure: err}
		}
		to = m.intern(&after)
		m.next[transition{h, line}] = to
	}
	return to
}

// Illegal implements explore.Monitor.
func (m *Monitor) Illegal(h explore.History) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.histories[h].illegal, m.histories[h].failure
}

// Excuses implements explore.Monitor. A scenario is excused if its open calls
// would also wait in the specification, after some order of all the others
// (Burckhardt et al., "Line-Up", 2010). A user's own program is not.
func (m *Monitor) Excuses(h explore.History) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if objects := m.histories[h].objects; m.log.Scenario && len(objects) == 1 {
		return m.waits(&objects[0])
	}
	return false, nil
}

// Follow returns the history of a whole log.
func (m *Monitor) Follow(log []sched.Logged) (h explore.History) {
	for _, line := range log {
		line.Weak = log[len(log)-1].Stale
		h = m.Next(h, line)
	}
	return h
}

var (
	errMakers   = errors.New("calls cannot be checked when several threads make objects of the type")
	errStranger = errors.New("calls cannot be checked on an object that the type has made for itself")
	errLong     = fmt.Errorf("stale reads matter here, and then at most %d calls of a run can be checked; try --memory sc", sched.MaxMarks)
)

func (m *Monitor) add(h *history, line sched.Logged) error {
	if line.Stale && !h.stale {
		h.stale = true
		for i := range h.objects {
			o := &h.objects[i]
			o.calls = slices.Clone(o.calls)
			for j := range o.calls {
				o.calls[j].after = o.calls[j].seen
			}
		}
	}
	switch words := watch.Words(line.Text); line.Stream {
	case sched.MadeStream:
		number := words.Next()
		if h.object(number) != nil {
			return errMakers
		}
		states, err := m.spec.start(words)
		made := object{number: number}
		for _, s := range states {
			made.ways = append(made.ways, way{state: s})
		}
		h.objects = append(h.objects, made)
		return err
	case sched.CallStream:
		c := call{thread: line.Thread, token: words.Next()}
		o := h.object(words.Next())
		if o == nil {
			return errStranger
		}
		if c.request = words; h.stale {
			c.seen, c.after = line.Seen, line.Seen
		} else if line.Weak {
			c.seen, c.after = line.Seen, 1<<h.returns-1
		}
		o.open(c)
	case sched.ReturnStream:
		token := words.Next()
		for i := range h.objects {
			o := &h.objects[i]
			if at := slices.IndexFunc(o.calls, func(c call) bool { return !c.returned && c.thread == line.Thread && c.token == token }); at >= 0 {
				return m.finish(h, o, at, words, line.Weak)
			}
		}
	}
	return nil
}

func (h *history) object(number int64) *object {
	if i := slices.IndexFunc(h.objects, func(o object) bool { return o.number == number }); i >= 0 {
		return &h.objects[i]
	}
	return nil
}

// finish has one of o's calls return.
func (m *Monitor) finish(h *history, o *object, at int, result watch.Words, weak bool) error {
	o.calls = slices.Clone(o.calls)
	c := &o.calls[at]
	if c.returned, c.result = true, result; weak {
		if h.returns == sched.MaxMarks {
			return errLong
		}
		c.bit = 1 << h.returns
		h.returns++
	}
	ways, err := m.explanations(o)
	if h.illegal = len(ways) == 0; !weak {
		o.forget(at, ways)
	}
	return err
}

func (m *Monitor) number(words watch.Words) uint64 {
	if m.texts[words] == 0 {
		m.texts[words] = uint64(len(m.texts)) + 1
	}
	return m.texts[words]
}

func (m *Monitor) intern(h *history) explore.History {
	key := fmt.Append(nil, h.returns, h.stale, h.illegal, h.failure, ";")
	put := func(words ...uint64) {
		for _, word := range words {
			key = binary.AppendUvarint(key, word)
		}
	}
	for _, o := range h.objects {
		put(uint64(o.number), uint64(len(o.calls)), uint64(len(o.ways)))
		for _, c := range o.calls {
			put(uint64(c.thread), uint64(c.token), m.number(c.request), m.number(c.result), c.bit, c.after, c.seen)
		}
		for _, w := range o.ways {
			key = m.appendWay(key, w)
		}
	}
	n, known := m.numbers[string(key)]
	if !known {
		n = explore.History(len(m.histories))
		m.histories, m.numbers[string(key)] = append(m.histories, h), n
	}
	return n
}
