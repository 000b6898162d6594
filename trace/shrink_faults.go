package trace

import "slices"

// dropFaults takes out each fault in turn, with the step that counts it.
func (s *shrinker) dropFaults() {
	for i := 0; i < len(s.best.moves) && s.going(); i++ {
		m := s.best.moves[i]
		if !m.fault {
			continue
		}
		plan := slices.Clone(s.best.moves)
		plan[i].choice = 0
		if next := slices.IndexFunc(plan[i+1:], func(other move) bool { return other.actor == m.actor }); next >= 0 {
			plan = slices.Delete(plan, i+1+next, i+2+next)
		}
		s.offer(plan)
	}
}
