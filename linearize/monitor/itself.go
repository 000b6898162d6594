package monitor

import (
	"errors"
	"fmt"

	"pepcheck/compiler/watch"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// itself is the specification that a type gives by running one call at a time. A
// state is a World in which a watch.Driver is about to read a request.
type itself struct {
	world   *vm.World
	states  []*vm.Snapshot
	numbers map[string]state
	booted  []state
	known   map[question]behaviour
}

type question struct {
	state   state
	request watch.Words
}

// maxCallStates bounds the states that one call may pass through.
const maxCallStates = 100_000

var (
	errRestless = fmt.Errorf("a call that runs alone passes through more than %d states", maxCallStates)
	errUnmade   = errors.New("the type's constructor does not return when it runs alone")
)

func newItself(program *ir.Program, options vm.Options) (*itself, error) {
	driver, err := vm.Compile(watch.Driver(program))
	if err != nil {
		return nil, err
	}
	options.Config.Memory = sched.Sequential
	s := &itself{numbers: map[string]state{}, known: map[question]behaviour{}}
	if s.world, err = vm.NewWorld(driver, options); err != nil {
		return nil, err
	}
	b, err := s.run()
	for _, e := range b.effects {
		s.booted = append(s.booted, e.next)
	}
	return s, err
}

func (s *itself) start(request watch.Words) (states []state, err error) {
	for _, from := range s.booted {
		b, err := s.apply(from, request)
		if err != nil {
			return nil, err
		}
		for _, e := range b.effects {
			states = append(states, e.next)
		}
	}
	if states == nil {
		return nil, errUnmade
	}
	return states, nil
}

func (*itself) fits(_, expected, logged watch.Words) bool { return expected == logged }

func (s *itself) apply(from state, request watch.Words) (behaviour, error) {
	if b, ok := s.known[question{from, request}]; ok {
		return b, nil
	}
	s.world.Restore(s.states[from])
	for _, choice := range request.Choices() {
		if err := s.world.Step(sched.Step{Thread: sched.Main, Op: sched.Choose, Choice: choice}); err != nil {
			return behaviour{}, err
		}
	}
	b, err := s.run()
	if err == nil {
		s.known[question{from, request}] = b
	}
	return b, err
}

// run follows the world until the driver is ready again. There can be many ways
// to that, through timeouts or the type's own threads. Those that fail give nothing.
func (s *itself) run() (b behaviour, err error) {
	type position struct {
		key    string
		result watch.Words
	}
	type stop struct {
		snapshot *vm.Snapshot
		result   watch.Words
	}
	w := s.world
	work, seen, ends := []stop{{snapshot: w.Snapshot()}}, map[position]bool{}, false
	for len(work) > 0 {
		from := work[len(work)-1]
		work = work[:len(work)-1]
		w.Restore(from.snapshot)
		b.waits = b.waits || w.Stalled()
		for _, step := range w.AllMoves(nil) {
			if step.Op == sched.Fail || step.Op == sched.Exit {
				ends = true
				continue
			} else if vm.IsSpurious(step) {
				continue
			}
			w.Restore(from.snapshot)
			lines := len(w.Log())
			if err := w.Step(step); err != nil {
				return b, err
			}
			to, ready := stop{w.Snapshot(), from.result}, false
			if log := w.Log(); len(log) > lines && step.Thread == sched.Main {
				if ready = log[lines].Text == ""; log[lines].Stream == sched.ReturnStream {
					to.result = watch.Words(log[lines].Text)
					to.result.Next()
				}
			}
			at := position{to.snapshot.Key(), to.result}
			switch {
			case seen[at]:
			case len(seen) == maxCallStates:
				return b, errRestless
			case ready:
				b.effects = append(b.effects, effect{s.number(at.key, to.snapshot), to.result})
			default:
				work = append(work, to)
			}
			seen[at] = true
		}
	}
	b.waits = b.waits || b.effects == nil && !ends // it spins
	return b, nil
}

func (s *itself) number(key string, snapshot *vm.Snapshot) state {
	n, known := s.numbers[key]
	if !known {
		n = state(len(s.states))
		s.states, s.numbers[key] = append(s.states, snapshot), n
	}
	return n
}
