package machine

import "pepcheck/sched/vm/bytecode"

// flatTexts are copies, each in one piece, of the long interned texts that a machine has lately read.
// None is dropped while a thread runs, or as long as it stays in use, so reading costs no more than if
// all were kept.
type flatTexts struct {
	last          word
	lastText      []byte
	recent, older map[word][]byte
	added         int // bytes, since older was recent
}

// flatGeneration is how many bytes are flattened before the texts that were not read meanwhile are dropped.
const flatGeneration = 1 << 21

func (f *flatTexts) text(p *bytecode.Program, t word) []byte {
	if t == f.last {
		return f.lastText
	}
	text := f.recent[t]
	if text == nil {
		if text = f.older[t]; text == nil {
			text = p.Texts.Flatten(t)
			f.added += len(text)
		}
		if f.recent == nil {
			f.recent = map[word][]byte{}
		}
		f.recent[t] = text
	}
	f.last, f.lastText = t, text
	return text
}

func (f *flatTexts) age() {
	if f.added >= flatGeneration {
		*f = flatTexts{older: f.recent}
	}
}

func (m *Machine) textSize(t word) int {
	if bytecode.IsRope(t) {
		return m.Program.Texts.RopeSize(t)
	}
	return len(m.Text(t))
}
