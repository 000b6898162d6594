package livelock

import (
	"slices"

	"pepcheck/explore/internal/graph"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/witness"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
)

// NewAftermath returns a finder for the states in which main has returned. Its Exit is then no way
// out, so a set of states without one has threads that could never finish: a warning, and no bug.
func NewAftermath(judge *witness.Judge, spend func()) *Finder {
	f := New(judge, spend)
	f.afterMain = true
	return f
}

// ends reports whether the state just expanded is a way out.
func (f *Finder) ends() bool {
	if !f.afterMain {
		return f.Ending
	}
	return !f.OnlyMainEnds() || !f.Progress // the search judges those by themselves
}

// warn reports the threads that are left in the states that follow s, which have no way out.
func (f *Finder) warn(s *steps.State, routeHere func() (steps.Route, error)) error {
	if !f.Returned(s) {
		return nil
	}
	if f.routes == nil {
		f.routes = f.Attempt.NewRouteExpander()
	}
	g := graph.New(f.routes, s)
	for i := 0; i < len(g.States); i++ {
		if err := g.Grow(i, func() bool { return false }); err != nil {
			return err
		}
	}
	f.Work, f.routes.Work = f.Work+f.routes.Work, 0

	// Threads may yet finish on the way from s to the states that repeat.
	bottom := g.Components(g.All())[0]
	var places []source.Span
	for _, i := range bottom {
		for _, place := range f.PlacesLeft(&g.States[i]) {
			if !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	key := search.Key(sched.LeftWaiting, places...) + " in a cycle"
	if f.Attempt.Task.Warnings.Judged(key) > 0 {
		return nil
	} else if err := f.Attempt.Confirm(); err != nil {
		return err
	}
	path, err := routeHere()
	if err != nil {
		return err
	}
	first := slices.Min(bottom)
	lasso, cycle := f.lasso(&g.States[first])
	_, err = f.Warn(key, sched.LeftWaiting, slices.Concat(path, g.Discovery(first), lasso), cycle)
	return err
}
