package vm

import (
	"math/bits"
	"slices"

	"pepcheck/sched"
)

// A use is a register that an instruction reads.
type use struct {
	register int32
	ref      bool
}

// A flow is what one instruction reads and assigns.
type flow struct {
	from, to int32 // in Program.uses
	assigns  int32 // registers from its a on
}

// A frameMap lists the registers that matter while a frame waits at some pc.
// The rest are left out of states, which is what lets them merge.
type frameMap struct {
	refs, scalars []int32
	calling       *frameMap // at a call: what matters once it is under way, which its arguments do not
}

func (p *Program) frameAt(pc int32) *frameMap {
	f := p.sites[pc].function
	f.analysed.Do(func() { p.analyse(f) })
	return p.frames[pc]
}

// liveIn returns the map of one of the running stack's frames. The innermost has yet
// to execute its instruction, and the others are in the middle of a call.
func (m *machine) liveIn(pc, fp int32) *frameMap {
	if fp == m.fp {
		return m.frameAt(pc)
	}
	return m.frameAt(pc).calling
}

// successors returns where control can go from pc; -1 is nowhere.
func (p *Program) successors(pc int32) [2]int32 {
	switch in := &p.code[pc]; {
	case in.op == opJump || in.op == opLoop:
		return [2]int32{in.a, -1}
	case opJumpEq <= in.op && in.op <= opJumpUnless:
		return [2]int32{in.a, pc + 1}
	case in.op == opReturn || in.op == opFail || in.op == opSuspend && in.k != 0,
		in.op == opKernel && (in.kernelOp() == sched.Exit || in.kernelOp() == sched.Finish):
		return [2]int32{-1, -1}
	}
	return [2]int32{pc + 1, -1}
}

// analyse finds f's live registers. Bit 2r of a set says that register r is
// live as a scalar, and bit 2r+1 as a reference.
func (p *Program) analyse(f *function) {
	width := (2*int(f.size) + 63) / 64
	targets := map[int32][]uint64{} // what is live where jumps land
	for pc := f.entry; pc < f.end; pc++ {
		if to := p.successors(pc)[0]; to >= 0 && to != pc+1 {
			targets[to] = make([]uint64, width)
		}
	}
	live, last := make([]uint64, width), make([]uint64, width)
	frame, lastCalls := (*frameMap)(nil), true
	pass := func(record bool) (changed bool) {
		for pc := f.end - 1; pc >= f.entry; pc-- {
			next := p.successors(pc)
			if next[0] != pc+1 && next[1] != pc+1 {
				clear(live)
			}
			if next[0] != pc+1 {
				for i, w := range targets[next[0]] {
					live[i] |= w
				}
			}
			if in := &p.code[pc]; record && in.op == opKernel && in.kernelOp() == sched.Update {
				p.blind[pc] = (in.l == updateAdd || in.l == updateSub) && live[in.a/32]>>(2*in.a%64)&3 == 0
			}
			p.transfer(pc, live)
			if known := targets[pc]; known != nil && !slices.Equal(known, live) {
				copy(known, live)
				changed = true
			}
			if record {
				// Most instructions change nothing that matters, and share a map with the next.
				if calls := p.code[pc].calls(); calls || lastCalls || !slices.Equal(live, last) {
					frame, lastCalls = p.frameOf(pc, live), calls
					copy(last, live)
				}
				p.frames[pc] = frame
			}
		}
		return changed
	}
	for pass(false) {
	}
	pass(true)
}

// transfer turns what is live after pc into what is live before it.
func (p *Program) transfer(pc int32, live []uint64) {
	in, flow := &p.code[pc], p.flows[pc]
	needed := in.op != opMove
	for r := in.a; r < in.a+flow.assigns; r++ {
		both := uint64(3) << (2 * r % 64)
		needed = needed || live[r/32]&both != 0
		live[r/32] &^= both
	}
	if needed {
		for _, u := range p.uses[flow.from:flow.to] {
			live[u.register/32] |= 1 << (2*u.register%64 + int32(truth(u.ref)))
		}
	}
}

func (p *Program) frameOf(pc int32, live []uint64) *frameMap {
	frame, in := &frameMap{}, &p.code[pc]
	for i, w := range live {
		for ; w != 0; w &= w - 1 {
			bit := int32(i*64 + bits.TrailingZeros64(w))
			if bit%2 == 1 {
				frame.refs = append(frame.refs, bit/2)
			} else {
				frame.scalars = append(frame.scalars, bit/2)
			}
		}
	}
	if in.calls() {
		below := func(registers []int32) []int32 {
			callees, _ := slices.BinarySearch(registers, in.a)
			return registers[:callees]
		}
		frame.calling = &frameMap{refs: below(frame.refs), scalars: below(frame.scalars)}
	}
	return frame
}

func (in *instr) calls() bool { return opCall <= in.op && in.op <= opDrop }
