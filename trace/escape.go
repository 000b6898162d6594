package trace

import (
	"context"
	"fmt"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// An escape says whether a cycle is a trap.
type escape int

const (
	unknown escape = iota
	trapped
	wayOut
)

// maxEscapeBytes bounds the states that findEscape visits, by their size.
const maxEscapeBytes = 8 << 20

// findEscape searches all that can follow the state of from, which is on the
// cycle of b, without spurious wakeups. The way out of a livelock is to end, fail
// or deadlock; out of an endless program's deadlock, for each stuck thread to go on.
func findEscape(ctx context.Context, program *vm.Program, config sched.Config, from *vm.World, b *bug) (escape, error) {
	w, err := vm.NewWorld(program, Options(ctx, config))
	if err != nil {
		return unknown, err
	}
	stuck := slices.Clone(b.threads)
	queue, seen, size := []*vm.Snapshot{from.Snapshot()}, map[string]bool{}, 0
	for ; len(queue) > 0; queue = queue[1:] {
		w.Restore(queue[0])
		if b.kind == sched.Deadlock {
			if stuck = slices.DeleteFunc(stuck, w.Ready); len(stuck) == 0 && slices.ContainsFunc(b.tasks, task.CanBeStuck) {
				return unknown, nil // this search follows only threads
			} else if len(stuck) == 0 {
				return wayOut, nil
			}
		} else if w.Ended() || deadlock(w) != nil {
			return wayOut, nil
		}
		for _, step := range slices.DeleteFunc(w.AllMoves(nil), vm.IsSpurious) {
			w.Restore(queue[0])
			if err := w.Step(step); err != nil {
				return unknown, err
			}
			next := w.Snapshot()
			key := next.Key()
			for _, t := range b.threads { // a key knows threads only by their places
				key += fmt.Sprint(" ", slices.Index(w.Threads(), t))
			}
			if !seen[key] {
				seen[key], queue, size = true, append(queue, next), size+len(key)
			}
		}
		if size > maxEscapeBytes || ctx.Err() != nil {
			return unknown, nil
		}
	}
	return trapped, nil
}
