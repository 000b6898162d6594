package robustness

import (
	"testing"

	"pepcheck/explore/internal/parts"
	"pepcheck/sched/vm/machine"
)

// A search can find the way to a part after the step from it. The order must not matter.
func TestPassagesInAnyOrder(t *testing.T) {
	const (
		atomic                         parts.Slot   = 2
		start, atLoad, loaded, written parts.PartID = 1, 2, 3, 4
	)
	way := passage{thread: holder{before: start, after: atLoad}}
	load := passage{
		step:    &parts.Outcome{Events: []parts.Effect{{Kind: parts.Accesses, Slot: atomic, Access: machine.Read}}},
		thread:  holder{before: atLoad, after: loaded},
		objects: []holder{{slot: atomic, before: written, after: written}},
	}
	for name, passages := range map[string][]passage{"first": {way, load}, "last": {load, way}} {
		f := &flow{passages: passages}
		*f.part(start) = awareness{unacquired: 1, accessed: order{known: 1, exposed: 1}}
		if f.solve(&model{racing: []parts.Slot{atomic}}) {
			t.Errorf("the stale load is missed if the way to it is found %s", name)
		}
	}
}
