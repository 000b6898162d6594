package trace

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// clockName stands for the thread of a Tick.
const clockName = "clock"

// names are what a report calls the threads and objects of one run. No two
// threads have the same, nor any two objects.
type names struct {
	threads []string       // by ThreadID
	objects map[int]string // by serial
}

func (n *names) thread(t sched.ThreadID, fiber string) string {
	switch {
	case t == sched.NoThread:
		return clockName
	case fiber != "":
		return n.threads[t] + "/" + fiber
	}
	return n.threads[t]
}

func (n *names) threadList(threads []sched.ThreadID) (list []string) {
	for _, t := range threads {
		list = append(list, n.threads[t])
	}
	return list
}

func (n *narrator) names() *names {
	n.thread(sched.ThreadID(n.world.Started() - 1))
	infos := make([]vm.ThreadInfo, len(n.threads))
	for t, story := range n.threads {
		infos[t] = story.ThreadInfo
	}
	return &names{threads: ThreadNames(infos), objects: n.objectNames()}
}

// ThreadNames names each thread as the program did; or else after the variable
// that holds it, if that holds no other; or else after the function that it runs.
func ThreadNames(threads []vm.ThreadInfo) []string {
	labelled := map[string]int{}
	for _, t := range threads {
		labelled[t.Label]++
	}
	list := make([]string, len(threads))
	for i, t := range threads {
		if t.Label == "Thread" { // the type's name stands in for a variable's
			t.Label = ""
		}
		if labelled[t.Label] == 1 {
			list[i] = cmp.Or(t.Name, t.Label, t.Body, "thread")
		} else {
			list[i] = cmp.Or(t.Name, t.Body, t.Label, "thread")
		}
	}
	number(list[1:], "main", clockName)
	return list
}

// mostWalks bounds how often the program's data is walked in search of paths.
const mostWalks = 256

// A pathFinder has the paths by which the source reaches objects.
type pathFinder struct {
	known  map[int]vm.Path // by serial
	sought map[int]bool
	walks  int
}

// findPaths looks for paths from t, and from main, if t's next operation is on a new object,
// or starts a thread: that is when the variables that lead to shared objects are still alive.
func (n *narrator) findPaths(t sched.ThreadID, op vm.Operation) {
	p := &n.paths
	isNew := op.Object.Label != "" && !p.sought[op.Object.Serial] && p.known[op.Object.Serial].Text == ""
	if p.walks >= mostWalks || !isNew && (op.Op != sched.Spawn || p.walks >= mostWalks/2) {
		return
	}
	if p.walks++; p.known == nil {
		p.known, p.sought = map[int]vm.Path{}, map[int]bool{}
	}
	p.sought[op.Object.Serial] = true
	for _, from := range slices.Compact([]sched.ThreadID{sched.Main, t}) {
		n.world.Paths(from, func(object vm.Object, path vm.Path) {
			if path.Better(p.known[object.Serial], object.Label) {
				p.known[object.Serial] = path
			}
		})
	}
}

// objectNames names the objects that the run mentions, by their paths or else their labels. They are numbered among
// all that were made in the same places, so that fork#3 is the third fork.
func (n *narrator) objectNames() map[int]string {
	places := map[source.Span]bool{}
	for _, object := range n.objects {
		places[object.Made] = object.Made.IsValid()
	}
	all := maps.Clone(n.objects)
	for _, object := range n.world.Made() {
		if _, known := all[object.Serial]; !known && places[object.Made] {
			all[object.Serial] = object
		}
	}
	serials := slices.Sorted(maps.Keys(all))
	list := make([]string, len(serials))
	for i, serial := range serials {
		list[i] = cmp.Or(n.paths.known[serial].Text, all[serial].Label, "object")
	}
	number(list)
	byserial := make(map[int]string, len(serials))
	for i, serial := range serials {
		byserial[serial] = list[i]
	}
	return byserial
}

// number makes names differ from each other and from the reserved ones.
func number(list []string, reserved ...string) {
	uses, next := map[string]int{}, map[string]int{}
	for _, name := range slices.Concat(list, reserved) {
		uses[name]++
	}
	for i, name := range list {
		for taken := uses[name] > 1; taken; taken = uses[list[i]] > 0 {
			next[name]++
			list[i] = name + "#" + strconv.Itoa(next[name])
		}
	}
}
