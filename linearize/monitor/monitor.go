// Package monitor judges the calls that a watched program logs (see package
// compiler/watch), line by line, as a search or a replay goes.
//
// A history is not kept as a list. For each object the monitor keeps the calls
// that are open, and every configuration that the specification could be in after
// those that have returned: a state, and the results of the open calls that have
// taken effect already (Lowe, "Testing for linearizability", 2017). That is all
// that a later call can depend on, so a search may merge runs that agree on it,
// and a program that polls or never ends still has finitely many histories. When
// no configuration is left, the history is not linearizable.
//
// Calls are ordered by real time, or in a weak run by happens-before. There a later
// call may go before one that has returned, so all calls are kept. Porcupine is no
// use for those: it orders calls by intervals, and happens-before is not an
// interval order.
package monitor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"pepcheck/compiler/watch"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A Monitor is a search.Monitor for one program.
type Monitor struct {
	log       *ir.CallLog
	spec      specification
	interrupt func() error // may be nil

	mu        sync.Mutex
	histories []*history // by sched.History; each is immutable
	numbers   map[string]sched.History
	next      map[transition]sched.History
	texts     map[watch.Words]uint64 // numbers requests and results from 1
}

type transition struct {
	from sched.History
	line sched.Logged
}

type history struct {
	objects []object
	illegal bool
	failure error // why it cannot be judged
}

type object struct {
	number  int64
	calls   []call          // those that are open, or all if the run is weak
	configs []configuration // from before the first of calls that has returned
}

type call struct {
	thread  sched.ThreadID
	token   int64
	request watch.Words // ENTRY ARGUMENTS
	result  watch.Words

	returned bool

	// In a weak run each return has a bit, as in sched.Logged.
	bit   uint64
	after uint64 // those that happen before this call
}

// New returns the monitor of a program that logs its calls.
func New(program *ir.Program, options vm.Options) (*Monitor, error) {
	m := &Monitor{
		log: program.Log, interrupt: options.Interrupt, histories: []*history{{}},
		numbers: map[string]sched.History{}, next: map[transition]sched.History{}, texts: map[watch.Words]uint64{},
	}
	var err error
	if m.log.Model == "" {
		m.spec, err = newItself(program, options)
	} else {
		m.spec, err = newBuiltin(m.log)
	}
	return m, err
}

// Next implements search.Monitor.
func (m *Monitor) Next(h sched.History, line sched.Logged) sched.History {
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

// Illegal implements search.Monitor.
func (m *Monitor) Illegal(h sched.History) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.histories[h].illegal, m.histories[h].failure
}

// Excuses implements search.Monitor. A scenario is excused if its open calls
// would also wait in the specification, after some order of all the others
// (Burckhardt et al., "Line-Up", 2010). A user's own program is not.
func (m *Monitor) Excuses(h sched.History) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if objects := m.histories[h].objects; m.log.Scenario && len(objects) == 1 {
		return m.waits(&objects[0])
	}
	return false, nil
}

// Follow returns the history of a whole log.
func (m *Monitor) Follow(log []sched.Logged) (h sched.History) {
	for _, line := range log {
		line.Weak = log[len(log)-1].Weak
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
	switch words := watch.Words(line.Text); line.Stream {
	case sched.MadeStream:
		number := words.Next()
		if h.object(number) != nil {
			return errMakers
		}
		states, err := m.spec.start(words)
		made := object{number: number}
		for _, s := range states {
			made.configs = append(made.configs, configuration{state: s})
		}
		h.objects = append(h.objects, made)
		return err
	case sched.CallStream:
		c := call{thread: line.Thread, token: words.Next()}
		o := h.object(words.Next())
		if o == nil {
			return errStranger
		}
		if c.request = words; line.Weak {
			c.after = line.Seen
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
	var bit uint64
	if weak {
		if bit = h.makeRoom(o.calls[at].thread); bit == 0 {
			return errLong
		}
	}
	o.calls = slices.Clone(o.calls)
	o.calls[at].returned, o.calls[at].result, o.calls[at].bit = true, result, bit
	configs, err := m.explanations(o)
	if h.illegal = len(configs) == 0; !weak {
		o.forget(at, configs)
	}
	return err
}

// makeRoom frees and returns the bit for the next return of t; 0 if none is left.
func (h *history) makeRoom(t sched.ThreadID) uint64 {
	var all, below uint64
	for _, o := range h.objects {
		for _, c := range o.calls {
			if all |= c.bit; c.thread <= t {
				below |= c.bit
			}
		}
	}
	if bits.OnesCount64(all) == sched.MaxMarks {
		return 0
	}
	for i := range h.objects {
		calls := slices.Clone(h.objects[i].calls)
		for j, c := range calls {
			calls[j].bit, calls[j].after = c.bit&below|c.bit&^below<<1, c.after&below|c.after&^below<<1
		}
		h.objects[i].calls = calls
	}
	return below + 1
}

func (m *Monitor) number(words watch.Words) uint64 {
	if m.texts[words] == 0 {
		m.texts[words] = uint64(len(m.texts)) + 1
	}
	return m.texts[words]
}

func (m *Monitor) intern(h *history) sched.History {
	key := fmt.Append(nil, h.illegal, h.failure, ";")
	put := func(words ...uint64) {
		for _, word := range words {
			key = binary.AppendUvarint(key, word)
		}
	}
	for _, o := range h.objects {
		put(uint64(o.number), uint64(len(o.calls)), uint64(len(o.configs)))
		for _, c := range o.calls {
			put(uint64(c.thread), uint64(c.token), m.number(c.request), m.number(c.result), c.bit, c.after)
		}
		for _, config := range o.configs {
			key = m.appendConfiguration(key, config)
		}
	}
	n, known := m.numbers[string(key)]
	if !known {
		n = sched.History(len(m.histories))
		m.histories, m.numbers[string(key)] = append(m.histories, h), n
	}
	return n
}
