package bytecode

import (
	"sync"

	"pepcheck/sched/vm/intern"
	"pepcheck/sched/vm/mem"
)

// textTable interns the texts that are constants or part of a saved state. A long one, like the
// bytes in a connection, is kept as a rope, and costs by how it differs from those before it.
type textTable struct {
	mu      sync.Mutex
	indices map[string]uint32
	Texts   Table[string]

	cutter      intern.Cutter
	ropeIndices map[intern.Rope]uint32
	ropes       Table[ropeText]
}

type ropeText struct {
	rope intern.Rope
	size int
}

const (
	ropeFrom      = 1 << 12 // bytes
	ropeFlag word = 1 << 32 // beside mem.TagText: the index is in ropes
)

// Intern returns the one word for this text.
func (t *textTable) Intern(text []byte) word {
	if len(text) == 0 {
		return 0
	} else if len(text) >= ropeFrom {
		if rope := t.cutter.Cut(text); rope != 0 {
			return t.internRope(ropeText{rope, len(text)})
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	i, ok := t.indices[string(text)]
	if !ok {
		if t.indices == nil {
			t.indices = map[string]uint32{}
		}
		own := string(text)
		i = t.Texts.Add(own)
		t.indices[own] = i
	}
	return mem.TagText | word(i)
}

func (t *textTable) internRope(text ropeText) word {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, ok := t.ropeIndices[text.rope]
	if !ok {
		if t.ropeIndices == nil {
			t.ropeIndices = map[intern.Rope]uint32{}
		}
		i = t.ropes.Add(text)
		t.ropeIndices[text.rope] = i
	}
	return mem.TagText | ropeFlag | word(i)
}

// IsRope reports whether a word is an interned text that is kept as a rope.
func IsRope(text word) bool { return text&^mem.LowHalf == mem.TagText|ropeFlag }

// RopeSize returns the size of a text that IsRope.
func (t *textTable) RopeSize(text word) int { return t.ropes.At(uint32(text)).size }

// Flatten returns a copy of a text that IsRope, with no spare room.
func (t *textTable) Flatten(text word) []byte {
	r := t.ropes.At(uint32(text))
	return t.cutter.Append(make([]byte, 0, r.size), r.rope)
}
