package rt

import "slices"

// A thread's marks are one list, which its fibers share and search. If thousands of
// parked tasks each had one there, every lock would cost as much as all of them. So past
// this many, a fiber on an OS thread takes its own along while it is suspended.
const mostSharedMarks = 64

// A shelf holds the marks of a suspended fiber.
type shelf struct {
	from  *carrier
	marks []mark
}

// store takes the marks of this owner out of a long list.
func (s *shelf) store(owner uint32) {
	if len(s.from.marks) <= mostSharedMarks {
		return
	}
	s.from.marks = slices.DeleteFunc(s.from.marks, func(m mark) bool {
		if m.owner == owner {
			s.marks = append(s.marks, m)
		}
		return m.owner == owner
	})
}

// restore undoes store.
func (s *shelf) restore() {
	if len(s.marks) > 0 {
		s.from.marks, s.marks = append(s.from.marks, s.marks...), nil
	}
}
