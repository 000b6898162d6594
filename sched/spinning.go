package sched

// Spinning holds the steps among some states that no step leaves, to tell whether the threads
// only spin there. The states are numbered from 0, which is the one in question.
type Spinning struct{ sources [][]int }

// Add records a step.
func (s *Spinning) Add(from, to int) {
	for len(s.sources) <= max(from, to) {
		s.sources = append(s.sources, nil)
	}
	s.sources[to] = append(s.sources[to], from)
}

// AllReturn reports whether every state can get back to the first.
func (s *Spinning) AllReturn() bool {
	returns, found := make([]bool, len(s.sources)), []int{0}
	returns[0] = true
	for i := 0; i < len(found); i++ {
		for _, from := range s.sources[found[i]] {
			if !returns[from] {
				returns[from], found = true, append(found, from)
			}
		}
	}
	return len(found) == len(s.sources)
}
