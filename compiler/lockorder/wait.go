package lockorder

import (
	"fmt"
	"slices"
)

// A thread is the synchronisation that one spawn, or the main thread, may do.
type thread struct {
	spawn *event // nil for the main thread
	steps []step // in source order, with calls expanded
}

type step struct {
	*event
	inLoop bool // here or in a caller
}

func newThread(spawn *event, starts []*frame) *thread {
	t := &thread{spawn: spawn}
	seen := map[*frame]bool{}
	var expand func(f *frame, inLoop bool)
	expand = func(f *frame, inLoop bool) {
		if seen[f] {
			return
		}
		seen[f] = true
		for _, e := range f.events {
			if e.objects != nil {
				t.steps = append(t.steps, step{e, inLoop || e.inLoop})
			} else if e.action == call {
				for _, target := range e.targets {
					expand(target, inLoop || e.inLoop)
				}
			}
		}
	}
	for _, f := range starts {
		expand(f, false)
	}
	return t
}

func (t *thread) isUnique() bool { return t.spawn == nil || !t.spawn.inLoop && !t.spawn.frame.repeats }

// threads indexes all the threads of a process.
type threads struct {
	bySpawn map[*event]*thread
	using   map[*object][]*thread
	doing   map[*event]int // how many of them include the event
}

func (g *graph) threads() threads {
	all := threads{map[*event]*thread{}, map[*object][]*thread{}, map[*event]int{}}
	add := func(spawn *event, starts []*frame) {
		t := newThread(spawn, starts)
		all.bySpawn[spawn] = t
		for _, s := range t.steps {
			all.doing[s.event]++
			for _, o := range s.objects.all() {
				if users := all.using[o]; len(users) == 0 || users[len(users)-1] != t {
					all.using[o] = append(users, t)
				}
			}
		}
	}
	add(nil, g.entries)
	for _, f := range g.frames {
		for _, e := range f.events {
			if e.action == spawn {
				add(e, e.targets)
			}
		}
	}
	return all
}

func (r *Result) checkWaits(g *graph, waits []cover) {
	if len(waits) == 0 {
		return
	}
	all := g.threads()
	for _, c := range waits {
		for _, o := range c.event.objects.all() {
			if need, awaited := all.blocker(c, o); need != nil {
				r.reportWait(c, need, awaited)
				break
			}
		}
	}
}

// blocker finds an acquisition of the held lock that keeps a wait on o from
// ending, and the event that the wait is for.
func (all threads) blocker(c cover, o *object) (need, awaited *event) {
	switch {
	case c.event.action == join:
		return all.neededToFinish(c, o, map[*thread]bool{}), o.origin
	case c.event.side == sender && !o.bounded:
		return nil, nil
	case o.typ.Name == "Condition" && o.field(nil).overlaps(c.lock.objects): // the wait gives this lock up
		return nil, nil
	}
	suspects := all.using[o] // one that blocks the wait uses both o and the lock
	if held := c.lock.objects.only(); held != nil && len(all.using[held]) < len(suspects) {
		suspects = all.using[held]
	}
	for _, t := range suspects {
		isWaiter := slices.ContainsFunc(t.steps, func(s step) bool { return s.event == c.event })
		if isWaiter && t.isUnique() && all.doing[c.event] == 1 {
			continue
		}
		for i, s := range t.steps {
			if !s.ends(c.event.primitive) || !slices.Contains(s.objects.all(), o) {
				continue
			}
			for j, before := range t.steps {
				if (j < i || before.inLoop && s.inLoop) && c.blocks(before.event) {
					return before.event, s.event
				}
			}
		}
	}
	return nil, nil
}

// blocks reports whether the held lock makes another thread's event wait.
func (c cover) blocks(e *event) bool {
	return e.acquires() && (!e.shared || !c.lock.shared) && e.objects.overlaps(c.lock.objects)
}

// neededToFinish finds an acquisition of the held lock in a thread, or in one that it joins.
func (all threads) neededToFinish(c cover, handle *object, seen map[*thread]bool) *event {
	t := all.bySpawn[handle.origin]
	if handle.origin == nil || seen[t] {
		return nil
	}
	seen[t] = true
	for _, s := range t.steps {
		if c.blocks(s.event) {
			return s.event
		}
		if s.action == join {
			for _, joined := range s.objects.all() {
				if need := all.neededToFinish(c, joined, seen); need != nil {
					return need
				}
			}
		}
	}
	return nil
}

func (r *Result) reportWait(c cover, need, awaited *event) {
	name, who, what := c.lock.name(), "the thread that would end the wait", "before it can end the wait here"
	if c.event.action == join {
		who, what = "that thread", "the thread is started here"
	}
	message := fmt.Sprintf("'%s' is held while %s '%s', and %s needs it", name, c.event.verb, c.event.name(), who)
	notes := append(c.notes(name), note(need, "the other thread locks it here, in %s", need.path()), note(awaited, "%s", what))
	r.warn(CodeAcrossWait, c.event, message, notes, c.lock, c.event, need)
}
