package fusion

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/sched/vm/mem"
)

// releasesEarly reports whether the pending Release is a left mover: that of the closure which a spawn has
// just been given, if the thread still holds all of its counted captures by other references.
//
// To bring it forward can only leave the last release to the new thread. That comes while this one would still
// have been waiting, so it runs no destructor either; and the spawn has passed all the view that the release
// would. The closure is then the new thread's own, and needs no name that would tell that thread from its twins.
func (d *driver) releasesEarly(closure word) bool {
	events := d.Out.Events
	if !mem.InHeap(closure) || d.M.LayoutAt(closure).Invoke == nil || len(events) == 0 || events[len(events)-1].Kind != parts.Spawns {
		return false
	}
	var held []word
	for pc, fp := range d.M.Frames {
		for _, r := range d.M.LiveIn(pc, fp).Refs {
			held = append(held, d.M.Stack[fp+r])
		}
	}
	return !slices.ContainsFunc(d.M.LayoutAt(closure).Refs, func(offset int32) bool {
		capture := d.M.Heap[closure+word(offset)]
		isObject := mem.InHeap(capture) || capture&mem.TagMask == mem.TagName
		return isObject && d.M.LayoutOf(capture).Counted && !slices.Contains(held, capture)
	})
}
