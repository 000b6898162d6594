package search

import (
	"slices"
	"sync"
	"time"

	"pepcheck/internal/awake"
)

// Cores shares a number of cores among more searches than that, in proportion
// to their weights (stride scheduling). With one core it goes by the work that
// they report rather than by time, so they interleave in the same way in every run.
type Cores struct {
	mu        sync.Mutex
	free      int
	reserve   int // cores that wait for the end of the head start
	headStart float64
	timed     bool
	waiting   []*Turn
	clock     float64 // the pass of the turn that last got a core

	// Meter, if set, is told of all work, by the goroutine that did it while that has its core.
	Meter func(work int)
}

// NewCores returns a scheduler that hands out no core before Start.
func NewCores() *Cores { return &Cores{} }

// A Turn is one goroutine's claim to a core. The methods of a nil Turn do nothing.
type Turn struct {
	// Weigh, if set, gives the weight from the work that the turn has reported so far.
	Weigh func(done int64) float64

	done    int64
	cores   *Cores
	granted chan struct{}
	weight  float64
	pass    float64 // work done, divided by the weight at the time
	spent   int     // since it last offered its core
	since   time.Time
	queued  bool
}

// slice is the work between offers of a core. A unit is about a nanosecond.
const slice = 1 << 19

// Queue adds a turn that waits for a core until the others have done delay work.
// Its goroutine must Take it before working, and Leave at the end.
func (c *Cores) Queue(weight float64, delay int) *Turn {
	t := c.Spare(weight)
	t.pass, t.queued = float64(delay), true
	c.waiting = append(c.waiting, t)
	return t
}

// Spare adds a turn that asks for no core until its first Take.
func (c *Cores) Spare(weight float64) *Turn {
	return &Turn{cores: c, weight: weight, granted: make(chan struct{}, 1)}
}

// Start hands out one core, and the rest of n once a turn has done headStart work
// or has been at it for too long, so that a short search ends in the same way on any
// machine. Call the function that it returns when the turns are over.
func (c *Cores) Start(n, headStart int) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.free, c.reserve, c.headStart = 1, n-1, float64(headStart)
	c.grant()
	return awake.AfterFunc(longestHeadStart, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.openReserve()
		c.grant()
	})
}

const longestHeadStart = 250 * time.Millisecond

func (c *Cores) openReserve() {
	c.free, c.reserve, c.timed = c.free+c.reserve, 0, c.timed || c.reserve > 0
}

func (c *Cores) grant() {
	for ; c.free > 0 && len(c.waiting) > 0; c.free-- {
		next := 0
		for i, t := range c.waiting {
			if t.pass < c.waiting[next].pass {
				next = i
			}
		}
		c.clock = c.waiting[next].pass
		c.waiting[next].granted <- struct{}{}
		c.waiting = slices.Delete(c.waiting, next, next+1)
	}
}

// Take waits for a core.
func (t *Turn) Take() { t.exchange(0, true) }

// Leave gives the core up.
func (t *Turn) Leave() { t.exchange(1, false) }

// Spend records work, and now and then lets a turn that is owed more go first.
func (t *Turn) Spend(work int) {
	if t == nil {
		return
	}
	if t.done += int64(work); t.cores.Meter != nil {
		t.cores.Meter(work)
	}
	if t.spent += work; t.spent >= slice {
		t.exchange(1, true)
	}
}

// SetWeight changes the turn's share of the work from now on.
func (t *Turn) SetWeight(weight float64) {
	if t != nil {
		t.weight = weight
	}
}

func (t *Turn) exchange(returned int, again bool) {
	if t == nil {
		return
	}
	c := t.cores
	c.mu.Lock()
	if c.timed && returned > 0 {
		t.spent = int(time.Since(t.since))
	}
	if t.Weigh != nil {
		t.weight = t.Weigh(t.done)
	}
	t.pass += float64(t.spent) / t.weight
	t.spent = 0
	if returned > 0 && t.pass >= c.headStart {
		c.openReserve()
	}
	if again && !t.queued {
		if returned == 0 {
			t.pass = max(t.pass, c.clock) // idle time earns no credit
		}
		c.waiting = append(c.waiting, t)
	}
	t.queued = false
	c.free += returned
	c.grant()
	c.mu.Unlock()
	if again {
		<-t.granted
		t.since = time.Now()
	}
}
