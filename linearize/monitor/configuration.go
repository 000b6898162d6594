package monitor

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"pepcheck/compiler/watch"
)

// A specification says what calls do when they run one at a time. Requests are
// logged lines from ENTRY on.
type specification interface {
	// start returns the states that a constructor can leave.
	start(request watch.Words) ([]state, error)
	// apply returns all that a call can do in a state.
	apply(s state, request watch.Words) (behaviour, error)
	// fits reports whether a call's logged result is one that apply gave.
	fits(request watch.Words, expected, logged watch.Words) bool
}

// A state numbers a state of a specification.
type state int32

type behaviour struct {
	effects []effect
	waits   bool // it can go on for ever without returning
}

type effect struct {
	next   state
	result watch.Words
}

// A configuration is where some order of an object's calls leads.
type configuration struct {
	state state
	calls []progress // beside object.calls
}

type progress struct {
	taken  bool
	result watch.Words // that the specification gave
}

func (m *Monitor) appendConfiguration(key []byte, config configuration) []byte {
	key = binary.AppendUvarint(key, uint64(config.state))
	for _, p := range config.calls {
		if p.taken {
			key = binary.AppendUvarint(key, m.number(p.result))
		} else {
			key = append(key, 0)
		}
	}
	return key
}

// open adds a call. Keeping them by thread makes the order of calls irrelevant.
func (o *object) open(c call) {
	at, _ := slices.BinarySearchFunc(o.calls, c, func(a, b call) int { return cmp.Or(cmp.Compare(a.thread, b.thread), -1) })
	o.calls, o.configs = slices.Insert(slices.Clone(o.calls), at, c), slices.Clone(o.configs)
	for i := range o.configs {
		o.configs[i].calls = slices.Insert(slices.Clone(o.configs[i].calls), at, progress{})
	}
}

// forget drops a call that each of configs has taken, and goes on from those.
func (o *object) forget(at int, configs []configuration) {
	o.calls, o.configs = slices.Delete(o.calls, at, at+1), configs
	for i := range configs {
		configs[i].calls = slices.Delete(slices.Clone(configs[i].calls), at, at+1)
	}
}

// explanations extends o's configurations until they have taken every call that
// has returned, and returns those that get there, in a fixed order.
func (m *Monitor) explanations(o *object) ([]configuration, error) {
	var work []configuration
	seen, found := map[string]bool{}, map[string]configuration{}
	reach := func(config configuration) {
		complete := true
		for i, c := range o.calls {
			switch p := &config.calls[i]; {
			case !c.returned:
			case !p.taken:
				complete = false
			case !m.spec.fits(c.request, p.result, c.result):
				return
			}
		}
		if key := string(m.appendConfiguration(nil, config)); complete {
			found[key] = config
		} else if !seen[key] {
			seen[key], work = true, append(work, config)
		}
	}
	for _, config := range o.configs {
		reach(config)
	}
	for next := 0; next < len(work); next++ {
		if next%1024 == 1023 && m.interrupt != nil {
			if err := m.interrupt(); err != nil {
				return nil, err
			}
		}
		config := work[next]
		var untaken uint64
		for i, c := range o.calls {
			if !config.calls[i].taken {
				untaken |= c.bit
			}
		}
		for i, c := range o.calls {
			if config.calls[i].taken || c.after&untaken != 0 {
				continue
			}
			b, err := m.spec.apply(config.state, c.request)
			if err != nil {
				return nil, err
			}
			for _, e := range b.effects {
				longer := configuration{e.next, slices.Clone(config.calls)}
				longer.calls[i] = progress{true, e.result}
				reach(longer)
			}
		}
	}
	var configs []configuration
	for _, key := range slices.Sorted(maps.Keys(found)) {
		configs = append(configs, found[key])
	}
	return configs, nil
}

// waits reports whether o has open calls, and an explanation after which all of
// them would wait.
func (m *Monitor) waits(o *object) (bool, error) {
	configs, err := m.explanations(o)
	for _, config := range configs {
		open, waiting := 0, 0
		for i, c := range o.calls {
			if c.returned {
				continue
			}
			b, err := m.spec.apply(config.state, c.request)
			if err != nil {
				return false, err
			}
			if open++; b.waits && !config.calls[i].taken {
				waiting++
			}
		}
		if open > 0 && waiting == open {
			return true, nil
		}
	}
	return false, err
}
