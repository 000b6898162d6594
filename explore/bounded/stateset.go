package bounded

// A fingerprint stands for a state and its pace. It is never zero.
type fingerprint [2]uint64

// A stateSet is a hash table with open addressing. Its zero value is empty.
type stateSet struct {
	slots []fingerprint
	count int
}

func (s *stateSet) find(f fingerprint) *fingerprint {
	for i, mask := f[0], uint64(len(s.slots)-1); ; i++ {
		if slot := &s.slots[i&mask]; *slot == f || *slot == (fingerprint{}) {
			return slot
		}
	}
}

func (s *stateSet) has(f fingerprint) bool { return s.count > 0 && *s.find(f) == f }

// add reports whether f is new.
func (s *stateSet) add(f fingerprint) bool {
	if s.growth(1) > 0 {
		old := *s
		*s = stateSet{slots: make([]fingerprint, max(64, 2*len(s.slots)))}
		s.addAll(&old)
	}
	slot := s.find(f)
	if *slot == f {
		return false
	}
	*slot = f
	s.count++
	return true
}

func (s *stateSet) addAll(other *stateSet) (added int) {
	for _, f := range other.slots {
		if f != (fingerprint{}) && s.add(f) {
			added++
		}
	}
	return added
}

// growth returns about how many bytes it must allocate to hold so many more.
func (s *stateSet) growth(more int) uint64 {
	if 3*(s.count+more) <= 2*len(s.slots) {
		return 0
	}
	return 16 * 3 * uint64(s.count+more)
}
