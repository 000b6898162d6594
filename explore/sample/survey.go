package sample

import (
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A place stands for a shared object from one run to the next: where it was made,
// and under what name. Objects made by the same code share a place.
type place vm.Object

// places remembers the place of each object of one run, by its serial number.
type places []*place

// of returns the place of the object of t's pending operation.
func (p *places) of(w *vm.World, t *thread) place {
	for len(*p) <= t.object {
		*p = append(*p, nil)
	}
	if (*p)[t.object] == nil {
		object := w.Describe(t.id).Object
		(*p)[t.object] = &place{Label: object.Label, Made: object.Made}
	}
	return *(*p)[t.object]
}

// isAccess reports whether op is one of those whose order decides what threads
// see of its object. Where an unlock falls follows from the locks.
func isAccess(op sched.Op) bool {
	return op <= sched.TryLock || op == sched.Action || op == sched.Release || op == sched.Upgrade
}

// A role is what one thread did in a survey. A thread of a later run has the same
// role if its parent has, and it is the same in the order of its parent's spawns.
type role struct {
	steps    int
	accesses map[place]int
	children []*role
}

func newRole() *role { return &role{accesses: map[place]int{}} }

func (r *role) child(i int) *role {
	if r == nil || i >= len(r.children) {
		return nil
	}
	return r.children[i]
}

// total counts the accesses of r and its descendants.
func (r *role) total(p place) int {
	total := r.accesses[p]
	for _, child := range r.children {
		total += child.total(p)
	}
	return total
}

// A survey is the policy of a uniform random walk, and what it has counted.
type survey struct {
	main      *role
	steps     int
	cutAt     int           // the run's limit, if the program had not ended by then
	accesses  map[place]int // to the places in contended, once they were
	contended []place       // of the objects that several threads accessed

	run    *run
	places places
	users  map[int]sched.ThreadID // the first to access each object; NoThread once another has
}

func newSurvey(r *run) *survey {
	return &survey{main: newRole(), accesses: map[place]int{}, run: r, users: map[int]sched.ThreadID{}}
}

func (s *survey) started(t, parent *thread) {
	if parent != nil {
		t.role = newRole()
		parent.role.children = append(parent.role.children, t.role)
	}
	s.paused(t)
}

func (s *survey) stepping(t *thread) {
	s.steps++
	t.role.steps++
	for _, other := range s.run.threads {
		s.paused(other)
	}
	if !isAccess(t.op) || t.object == 0 {
		return
	}
	p := s.places.of(s.run.world, t)
	t.role.accesses[p]++
	if user, used := s.users[t.object]; !used {
		s.users[t.object] = t.id
	} else if user != t.id {
		s.users[t.object] = sched.NoThread
		if s.accesses[p]++; s.accesses[p] == 1 {
			s.contended = append(s.contended, p)
		}
	}
}

func (s *survey) paused(t *thread) { t.priority = s.run.random.Float64() }
func (*survey) finished(*thread)   {}
func (*survey) yield(*thread)      {}
