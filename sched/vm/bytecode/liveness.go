package bytecode

import (
	"math/bits"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm/mem"
)

// A Use is a register that an instruction reads.
type Use struct {
	Register int32
	ref      bool
}

// A flow is what one instruction reads and assigns.
type flow struct {
	From, To int32 // in Program.uses
	Assigns  int32 // registers from its a on
}

// A FrameMap lists the registers that matter while a frame waits at some pc.
// The rest are left out of states, which is what lets them merge.
type FrameMap struct {
	Refs, Scalars []int32
	Calling       *FrameMap // at a call: what matters once it is under way, which its arguments do not
}

// FrameAt returns what is live before the instruction at pc.
func (p *Program) FrameAt(pc int32) *FrameMap {
	if frame := p.frames[pc].Load(); frame != nil {
		return frame
	}
	f := p.Sites[pc].Function
	f.analysed.Do(func() { p.analyse(f) })
	live, known := make([]uint64, f.liveWords()), pc
	for f.live[known] == nil && known < f.End {
		known++
	}
	for f.live[known].addTo(live); known > pc; known-- {
		p.liveAfter(f, known-1, live)
		p.transfer(known-1, live)
	}
	frame := p.frameOf(pc, live)
	p.frames[pc].Store(frame)
	return frame
}

// successors returns where control can go from pc; -1 is nowhere.
func (p *Program) successors(pc int32) [2]int32 {
	switch in := &p.Code[pc]; {
	case in.Op == OpJump || in.Op == OpLoop:
		return [2]int32{in.A, -1}
	case OpJumpEq <= in.Op && in.Op <= OpJumpUnless:
		return [2]int32{in.A, pc + 1}
	case in.Op == OpReturn || in.Op == OpFail || in.Op == OpSuspend && in.K != 0,
		in.Op == OpKernel && (in.KernelOp() == sched.Exit || in.KernelOp() == sched.Finish):
		return [2]int32{-1, -1}
	}
	return [2]int32{pc + 1, -1}
}

// checkpointEvery is the most instructions between two whose live registers are kept.
const checkpointEvery = 64

func (f *Function) liveWords() int { return (2*int(f.Size) + 63) / 64 }

// A liveSet is a kept set of live registers, in chunks that never change. Neighbouring sets share
// most of theirs, or a function with many variables and jumps would need their product.
type liveSet [][]uint64

const chunkWords = 32

// keep returns the words as a liveSet, which shares what it can with another.
func keep(words []uint64, like liveSet) (s liveSet) {
	for chunk := range slices.Chunk(words, chunkWords) {
		if i := len(s); i < len(like) && slices.Equal(like[i], chunk) {
			s = append(s, like[i])
		} else {
			s = append(s, slices.Clone(chunk))
		}
	}
	return s
}

func (s liveSet) addTo(words []uint64) {
	for i, chunk := range s {
		for j, w := range chunk {
			words[i*chunkWords+j] |= w
		}
	}
}

func (s liveSet) equals(words []uint64) bool {
	for i, chunk := range s {
		if !slices.Equal(chunk, words[i*chunkWords:][:len(chunk)]) {
			return false
		}
	}
	return true
}

// analyse finds what is live in f where jumps land, and at checkpoints. Bit 2r of a set says
// that register r is live as a scalar, and bit 2r+1 as a reference.
func (p *Program) analyse(f *Function) {
	live := make([]uint64, f.liveWords())
	last := keep(live, nil)
	f.live = map[int32]liveSet{}
	for pc := f.Entry; pc < f.End; pc++ {
		if to := p.successors(pc)[0]; to >= 0 && to != pc+1 {
			f.live[to] = last
		}
		if pc%checkpointEvery == 0 {
			f.live[pc] = last
		}
	}
	for changed := true; changed; {
		changed = false
		for pc := f.End - 1; pc >= f.Entry; pc-- {
			p.liveAfter(f, pc, live)
			if in := &p.Code[pc]; in.Op == OpKernel && in.KernelOp() == sched.Update {
				p.Blind[pc] = (in.L == UpdateAdd || in.L == UpdateSub) && !holds(live, in.A)
			}
			p.transfer(pc, live)
			if known := f.live[pc]; known != nil && !known.equals(live) {
				last = keep(live, last)
				f.live[pc], changed = last, true
			}
		}
	}
}

// liveAfter turns what is live before the next instruction into what is live after the one at pc.
func (p *Program) liveAfter(f *Function, pc int32, live []uint64) {
	next := p.successors(pc)
	if next[0] != pc+1 && next[1] != pc+1 {
		clear(live)
	}
	if next[0] != pc+1 {
		f.live[next[0]].addTo(live)
	}
}

// transfer turns what is live after pc into what is live before it.
func (p *Program) transfer(pc int32, live []uint64) {
	in, flow := &p.Code[pc], p.Flows[pc]
	needed := in.Op != OpMove
	for r := in.A; r < in.A+flow.Assigns; r++ {
		both := uint64(3) << (2 * r % 64)
		needed = needed || live[r/32]&both != 0
		live[r/32] &^= both
	}
	if needed {
		for _, u := range p.Reads[flow.From:flow.To] {
			live[u.Register/32] |= 1 << (2*u.Register%64 + int32(mem.Truth(u.ref)))
		}
	}
}

func (p *Program) frameOf(pc int32, live []uint64) *FrameMap {
	frame, in := &FrameMap{}, &p.Code[pc]
	for i, w := range live {
		for ; w != 0; w &= w - 1 {
			bit := int32(i*64 + bits.TrailingZeros64(w))
			if bit%2 == 1 {
				frame.Refs = append(frame.Refs, bit/2)
			} else {
				frame.Scalars = append(frame.Scalars, bit/2)
			}
		}
	}
	if in.calls() {
		below := func(registers []int32) []int32 {
			callees, _ := slices.BinarySearch(registers, in.A)
			return registers[:callees]
		}
		frame.Calling = &FrameMap{Refs: below(frame.Refs), Scalars: below(frame.Scalars)}
	}
	return frame
}

func (in *Instr) calls() bool { return OpCall <= in.Op && in.Op <= OpDrop }
