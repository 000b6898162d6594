package rt

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"pepcheck/sched"
	"pepcheck/sched/rt/outcome"
	"pepcheck/sched/schedule"
)

// random is the policy of PEP_SCHED=random:SEED.
type random struct {
	seed uint64
	*rand.Rand
	maxSteps     int           // 0 for no limit
	longestStall time.Duration // 0 unless the clock is a duration

	// A thread that has stepped goes again with this chance. It varies with the
	// seed, since some bugs need many switches and others a long head start.
	stickiness float64
	last       *actor

	// Of the calls that can have a fault, one in so many does, while any is left. That
	// varies with the seed too, so that some come early and some late.
	faultOneIn int
}

// The chances of what real machines seldom do.
const (
	spuriousChance = 1.0 / 32
	staleChance    = 1.0 / 3
	stallChance    = 1.0 / 16
)

// A run cannot tell a livelock from a long computation, so by default it gives up
// after this many steps, which take some seconds.
const defaultMaxSteps = 10_000_000

// newRandom takes "SEED", perhaps followed by ",memory=sc", ",clock=idle", ",cpus=N",
// ",spurious=false", ",faults=net+disk", ",max-faults=N" or ",steps=N".
func newRandom(argument string) *scheduler {
	parts := strings.Split(argument, ",")
	seed, err := strconv.ParseUint(parts[0], 10, 64)
	if err != nil {
		quit(statusUsage, "the seed in PEP_SCHED is %q, and must be a whole number, as in random:1", parts[0])
	}
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2, MaxFaults: 1, Args: os.Args}
	r := &random{seed: seed, Rand: rand.New(rand.NewPCG(seed, 0)), maxSteps: defaultMaxSteps}
	for _, option := range parts[1:] {
		key, value, _ := strings.Cut(option, "=")
		clock, badClock := sched.ParseClock(value)
		faults, faultsErr := sched.ParseFaults(strings.ReplaceAll(value, "+", ","))
		switch n, err := strconv.Atoi(value); {
		case option == "memory=ra" || option == "memory=sc":
			config.Memory = sched.Memory(value)
		case option == "spurious=true" || option == "spurious=false":
			config.NoSpurious = value == "false"
		case key == "clock" && badClock == nil:
			config.Clock = clock
		case key == "cpus" && err == nil && n > 0 && n <= math.MaxUint16:
			config.CPUs = n
		case key == "faults" && faultsErr == nil:
			config.Faults = faults
		case key == "max-faults" && err == nil && n > 0 && n <= sched.MostFaults:
			config.MaxFaults = n
		case key == "steps" && err == nil && n >= 0:
			r.maxSteps = n
		default:
			quit(statusUsage, "PEP_SCHED has the option %q; it takes memory=ra|sc, spurious=false, clock=any|idle|DURATION, cpus=N, faults=net+partition+disk+cancel, max-faults=N and steps=N", option)
		}
	}
	if config.Clock != sched.AnyClock {
		r.longestStall = config.Clock.Stall()
	}
	r.stickiness = []float64{0, 0.5, 0.8, 0.95}[r.IntN(4)]
	if config.Faults != 0 {
		r.faultOneIn = 2 << r.IntN(8)
	}
	return newScheduler(config, r)
}

func (r *random) advance(s *scheduler) {
	if r.maxSteps != 0 && s.taken >= r.maxSteps {
		s.conclude(outcome.Outcome{GaveUp: true}, statusInconclusive)
	}
	if r.stall(s) {
		return
	}
	spurious := r.Float64() < spuriousChance
	if r.last != nil && !r.last.Finished && r.Float64() < r.stickiness && r.try(s, r.last, spurious) {
		return
	}
	// A shuffle that stops at the first thread that can step.
	for i := range s.live {
		j := i + r.IntN(len(s.live)-i)
		s.live[i], s.live[j] = s.live[j], s.live[i]
		if r.try(s, s.live[i], spurious) {
			return
		}
	}
	if !s.tick() {
		s.deadlock()
	}
}

// stall now and then lets time run ahead under a clock that is a duration: to the first timer
// that a thread awaits if the clock allows that, or else by any part of what it does.
func (r *random) stall(s *scheduler) bool {
	left := (r.longestStall - s.stalled).Milliseconds()
	if left <= 0 || !s.usesTime || r.Float64() >= stallChance {
		return false
	}
	span := 1 + r.Int64N(left)
	if first := s.firstTimer(); first != nil && first.deadline > s.ticked {
		span = min(left, time.Duration(first.deadline-s.ticked).Milliseconds())
	}
	s.pass(int32(span), uint64(span)*uint64(time.Millisecond))
	return true
}

func (r *random) try(s *scheduler, a *actor, spurious bool) bool {
	if choices := s.choices(a, spurious); len(choices) > 0 {
		if a.Pending.location != nil && r.Float64() >= staleChance {
			choices = choices[:1]
		}
		if a.Pending.fault {
			choices = r.faultChoices(choices)
		}
		if r.last = a; s.attempt(a, choices[r.IntN(len(choices))]) {
			return true
		}
	}
	if s.inCycle(a) {
		s.deadlock()
	}
	return false
}

// faultChoices leaves no fault, or else all real ones: the last answer spends one on nothing.
func (r *random) faultChoices(choices []int32) []int32 {
	if r.IntN(r.faultOneIn) != 0 {
		return choices[:1]
	}
	return choices[1 : len(choices)-1]
}

// Only the checker can tell endless local code from a long computation.
func (*random) patience(*scheduler, *actor) time.Duration { return 0 }

func (r *random) saveAs() string {
	name := strings.TrimSuffix(filepath.Base(program.Path), ".pep")
	return filepath.Join(cmp.Or(os.Getenv("PEP_OUT"), ".pepcheck"), fmt.Sprintf("%s-random-%d%s", name, r.seed, schedule.Extension))
}
