package steps

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
)

// A Timekeeper is told of time, and says which states differ only in it.
type Timekeeper interface {
	// Stalling is called when a state has a Tick beside other moves.
	Stalling()
	// Hash returns what the times in a state add to its hash, if the program reads the clock.
	Hash(s *State, clock *parts.Part) Fingerprint
}

// clockOf returns the clock's part in s, if it is an object.
func (x *Expander) clockOf(s *State) *parts.Part {
	if x.clock == 0 { // which is main's slot
		x.clock = parts.Slot(slices.IndexFunc(s.Parts, func(id parts.PartID) bool {
			times := x.Space.Part(id).Times
			return times != nil && times.IsClock
		}))
	}
	if x.clock == parts.NoSlot {
		return nil
	}
	return x.Space.Part(s.Parts[x.clock])
}

// now returns the time in From, as timers see it.
func (x *Expander) now() uint64 {
	if clock := x.clockOf(x.From); clock != nil {
		return machine.TimeOn(clock.Clock())
	}
	return 0
}

// Overstalled is vm.World.Overstalled for a state.
func (x *Expander) Overstalled(s *State) bool {
	return x.Stepper.M.CountsStalls() && machine.Overstalled(x.clockOf(s).Clock())
}

// ExcusesHang is vm.World.Excuses for a state.
func (x *Expander) ExcusesHang(s *State, threads []parts.Slot) bool {
	if !x.Overstalled(s) {
		return false
	}
	var places []source.Span
	for _, slot := range threads {
		if thread := x.Space.Part(s.Parts[slot]); thread.Status == parts.Running || thread.Status == parts.Spinning {
			places = append(append(places, x.Stepper.Place(thread)), machine.ParkedAt(x.Stepper.Tasks(thread))...)
		}
	}
	return x.Space.Program.OnlyTestCode(places)
}

// passTime adds the ticks from a state whose other moves begin at an index.
func (x *Expander) passTime(start int) {
	m := &x.Stepper.M
	switch {
	case x.scouting:
	case x.Progress || x.Ending:
		if !x.Rises && !x.Ending && m.IdleClock() && (m.ReadsClock || x.TimerRuns(x.From)) {
			if choice := x.spinChoice(); choice != 0 {
				x.Timekeeper.Stalling()
				x.tick(choice)
			}
		}
		if m.HasClock() && (!m.Options.Config.Linger || x.Part(parts.MainSlot).Status == parts.Exiting) {
			x.stall(start)
		}
	case x.timeLeft > 0:
		x.tick(0)
	case x.Limit == nil && x.ExcusesHang(x.From, x.ThreadsOf(x.From)):
		if x.Moves, x.Ending, x.MayCycle = x.Moves[:start], true, false; x.Explains {
			x.Branches = x.Branches[:start]
		}
	}
}

func (x *Expander) stall(start int) {
	p, m, clock := &x.prospects, &x.Stepper.M, x.clockOf(x.From).Clock()
	p.Due, p.Leap, p.Starting = x.appendDue(p.Due[:0], x.From), x.leap, p.Starting[:0]
	for _, move := range x.Moves[start:] {
		if move.Built >= 0 && move.Step != nil && move.Step.Detail.Starts > 0 {
			p.Starting = append(p.Starting, move.Step.Detail.Starts)
		}
	}
	var few [8]int32
	for _, choice := range m.Stalls(few[:0], clock, *p) {
		if x.Timekeeper.Stalling(); x.LeavesOutStall != nil && m.IsLong(clock, choice) {
			x.LeavesOutStall()
		} else {
			x.tick(choice)
		}
	}
}

func (x *Expander) appendDue(due []uint64, s *State) []uint64 {
	for _, slot := range x.ThreadsOf(s) {
		if times := x.Space.Part(s.Parts[slot]).Times; times != nil {
			due = append(due, times.Due...)
		}
	}
	return due
}

// MayStall reports whether a stall could make a difference in s.
func (x *Expander) MayStall(s *State) bool {
	return x.Stepper.M.HasClock() && (x.Stepper.M.ReadsClock || x.TimerRuns(s))
}

// TimerRuns reports whether some timer in s waits for a Tick.
func (x *Expander) TimerRuns(s *State) bool { return len(x.appendDue(x.prospects.Due[:0], s)) > 0 }

// mostSpinStates is how many states threads may go round in, to count as spinning.
const mostSpinStates = 1 << 10

// spinChoice is vm.World.SpinTick for From; 0 if there is none. Of the states in which threads
// spin, only those of the greatest potential get the Tick: they can be reached from the others,
// and the look at any other state can stop at the first that is higher.
func (x *Expander) spinChoice() int32 {
	if x.scout == nil {
		x.scout = x.NewScout()
		x.scout.scouting = true
	}
	scout, states, index := x.scout, []*State{x.From}, map[Fingerprint]int{x.From.Hash: 0}
	defer func() { x.Work, scout.Work = x.Work+scout.Work, 0 }()
	scout.Tidy()
	level, prospects := x.Potential(x.From), machine.Prospects{Due: x.appendDue(nil, x.From)}
	var spin sched.Spinning
	for open := []int{0}; len(open) > 0; {
		from := open[len(open)-1]
		open = open[:len(open)-1]
		if scout.ExpandOnly(states[from]); scout.Ending || !scout.Progress || scout.Limit != nil || len(states) > mostSpinStates {
			return 0
		}
		prospects.Leap = machine.Sooner(prospects.Leap, scout.leap)
		for i := range scout.Moves {
			m := &scout.Moves[i]
			if m.Spurious() {
				continue
			}
			if _, known := index[m.Hash]; !known {
				next := &State{}
				if m.Apply(next, states[from], scout.Built); scout.Potential(next) > level {
					return 0
				}
				index[m.Hash], open, states = len(states), append(open, len(states)), append(states, next)
			}
			spin.Add(from, index[m.Hash])
		}
	}
	if !spin.AllReturn() {
		return 0
	}
	return prospects.SpinChoice(x.now())
}

// tick adds the move of a Tick with this choice.
func (x *Expander) tick(choice int32) {
	x.Next.CopyFrom(x.From)
	clock, now := x.clockOf(x.From), x.now()
	for slot, id := range x.From.Parts {
		if part := x.Space.Part(id); part == clock || part.Status != parts.NotThread && len(part.Times.Due) > 0 {
			x.Work += len(x.Stepper.Image(part))
			x.Put(parts.Slot(slot), x.Stepper.Later(part, now, choice, x.timeLeft).ID)
		}
	}
	if x.OnTick != nil {
		x.OnTick()
	}
	if x.Memory != nil {
		x.Memory.Tick()
	}
	x.hashTimes()
	x.listWhole(parts.NoSlot, nil)
	x.Work += SlowWork
	x.Progress, x.Rises = true, x.rise() > 0 || x.Rises
	x.choice, x.woken = int(choice), x.woken[:0]
	x.emit(parts.NoSlot, nil, false)
	x.choice = 0
}

// hashTimes finishes the hash of Next, whose parts leave their times out of theirs.
func (x *Expander) hashTimes() {
	if !x.Stepper.M.ReadsClock {
		return
	}
	next := &x.Next
	if x.Memory == nil { // which would have started afresh
		next.Hash = Fingerprint{}
		for _, id := range next.Parts {
			next.Hash = next.Hash.Plus(x.Space.Part(id).Hash)
		}
	}
	next.Hash = next.Hash.Plus(x.Timekeeper.Hash(next, x.clockOf(next)))
}
