package parts

import (
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Tasks returns the tasks of a thread.
func (s *Stepper) Tasks(thread *Part) []machine.Task {
	s.Begin(thread)
	return s.M.Tasks(nil)
}

// Idle is World.Idle for a part.
func (s *Stepper) Idle(thread *Part) bool {
	s.Begin(thread)
	return s.M.Idle()
}

// A Block is why a thread of a Stepper's state cannot go on.
type Block struct {
	Slot    Slot // its own
	Awaited Slot // as in an Outcome; NoSlot if it is not blocked, or not by holders
	Marks   uint32
}

// DeadlockedTasks returns the indices of those of threads that wait for each other, or whose
// tasks do. Each has a Block.
func (s *Stepper) DeadlockedTasks(threads []*Part, blocks []Block) []int {
	k := machine.Claims{Machine: &s.M}
	for i, thread := range threads {
		// A private object is known only by its address in its thread's part.
		k.Key = func(object word) machine.ClaimKey {
			if slot := s.SlotOf(object); slot != NoSlot {
				return machine.ClaimKey{ID: word(slot)}
			}
			return machine.ClaimKey{ID: word(i+1)<<32 | object}
		}
		var wanted machine.Claim
		if block := blocks[i]; thread.Joining != NoSlot {
			wanted = machine.Claim{Object: machine.ClaimKey{Thread: true, ID: word(thread.Joining)}, Marks: mem.MarkLock}
		} else if block.Awaited != NoSlot {
			wanted = machine.Claim{Object: machine.ClaimKey{ID: word(block.Awaited)}, Marks: block.Marks}
		}
		s.Begin(thread)
		k.Add(i, word(blocks[i].Slot), wanted)
	}
	return k.Deadlocked()
}
