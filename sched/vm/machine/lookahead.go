package machine

import (
	"cmp"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A lookahead follows the running thread on a copy of its machine, alone and for as long as it
// need not wait or choose, to see what difference some number makes. It is the copy's Host.
type lookahead struct {
	from, m  *Machine
	code     []bytecode.Instr // with an OpTrap for each instruction that it watches
	coarse   []bytecode.Instr // likewise, for those that add to a sight's path
	borrowed map[word]Loan    // by name, for all the runs from one state
	located  map[word]word    // by name, where this run has put them
	touched  []word
	seen     sight
}

// A Loan is a named object that can change, for a lookahead to copy.
type Loan struct {
	At     word    // its offset, if it is in the heap already
	Image  []word  // otherwise a heap whose first object it is
	Relocs []int32 // and the offsets of the references within that
}

// A sight is where a lookahead ends up.
type sight struct {
	path word // sums up the user's comparisons, and the operations taken
	fine word // likewise the library's comparisons, and the numbers and texts that are taken apart
	data word // sums up what the thread and the objects that it touched then hold

	instants word // data, with the Instants that it leaves out
	counted  word // sums up what was added to counters
}

// untimed returns s without its Instants and counters.
func (s sight) untimed() sight { return sight{path: s.path, fine: s.fine, data: s.data} }

// aheadOps is how many operations a lookahead takes, besides those that it leaves out.
const aheadOps = 24

// ahead returns the machine's lookahead, ready for runs from its present state.
func (m *Machine) ahead() *lookahead {
	if m.lookahead == nil {
		l := &lookahead{from: m, m: &Machine{}, code: slices.Clone(m.Program.Code), borrowed: map[word]Loan{}, located: map[word]word{}}
		l.coarse = slices.Clone(l.code)
		for pc := range l.code {
			if in := &l.code[pc]; m.Sites[pc].Within != nil && (isComparison(in) || m.takesApart(in)) {
				if in.Op = bytecode.OpTrap; bytecode.IsUsers(m.Sites[pc].Within) {
					l.coarse[pc].Op = bytecode.OpTrap
				}
			}
		}
		m.lookahead = l
	}
	clear(m.lookahead.borrowed)
	return m.lookahead
}

// see runs the copy after change has altered it. If untimed, its data leaves out all points in time.
func (l *lookahead) see(untimed bool, change func(*Machine)) sight {
	if l.run(l.code, change) {
		l.noteData(untimed)
	} else {
		l.seen.counted = 0
	}
	return l.seen
}

// path is the path of what see returns, which takes far less time.
func (l *lookahead) path(change func(*Machine)) word {
	l.run(l.coarse, change)
	return l.seen.path
}

// The work of a run besides its loops and calls, counted as so many passes of a loop.
const (
	runPasses       = 20
	operationPasses = 8
	wordsPerPass    = 16 // of the heap
)

// run follows the copy, and reports whether it met no Limit.
func (l *lookahead) run(code []bytecode.Instr, change func(*Machine)) bool {
	from, m := l.from, l.m
	*m = Machine{
		Program: from.Program, Host: l, Code: code, Copier: m.Copier, routines: from.routines, counting: m.counting, offsets: m.offsets, stall: from.stall, flat: from.flat,
		Options: Options{Config: from.Options.Config, MaxHeap: from.Options.MaxHeap, PageWords: from.Options.PageWords},
		Heap:    append(m.Heap[:0], from.Heap...), Texts: append(m.Texts[:0], from.Texts...),
		CollectAt: from.CollectAt, Globals: from.Globals, Frozen: from.Frozen, Hot: from.Hot, Trial: true, Fuel: PollInterval,
		Thread: from.Thread, Parent: from.Parent, InAction: from.InAction,
		Position: Position{append(m.Stack[:0], from.Stack...), from.PC, from.FP, from.Depth, from.Spare},
	}
	m.Copier.Machine, l.seen, l.touched = m, sight{}, l.touched[:0]
	clear(l.located)
	err := l.follow(change)
	if from.Burnt += runPasses + len(m.Heap)/wordsPerPass + m.Passes(); err == nil {
		l.note(word(m.PC)<<8 | m.Status())
	}
	return err == nil
}

func mix(sum *word, fact word) { *sum = (*sum ^ *sum>>29 + fact + 1) * 0x9e3779b97f4a7c15 }

func (l *lookahead) note(fact word) { mix(&l.seen.path, fact) }

func (l *lookahead) follow(change func(*Machine)) (err error) {
	defer bytecode.CatchLimit(&err)
	m := l.m
	change(m)
	for ops := 0; l.runLocal() && m.Status() == mem.StatusRunning; {
		l.note(word(m.PC))
		m.Burnt += operationPasses
		m.FrameAt(m.PC) // for Blind
		switch op := m.Pending(); {
		case op == sched.Print:
			m.PC++
		case op == sched.Update && m.Blind[m.PC]: // a metric
			mix(&l.seen.counted, m.Stack[m.FP+m.Code[m.PC].C])
			m.PC++
		case ops == aheadOps || !l.goesThrough(op):
			return nil
		default:
			if ops++; mem.InHeap(m.Target()) {
				l.touched = append(l.touched, m.Target())
			}
			m.perform(0)
		}
	}
	return nil
}

func (l *lookahead) goesThrough(op sched.Op) bool {
	switch op {
	case sched.Lock, sched.TryLock:
		return l.m.Heap[l.m.Thread+mem.ThreadPins] == 0 && l.m.Situation().Enables(op)
	case sched.Unlock, sched.NotifyOne, sched.NotifyAll, sched.Action, sched.Now, sched.Release, sched.Upgrade:
		return true
	}
	return op <= sched.CompareExchange
}

// runLocal runs up to the next operation, and notes the comparisons. It is false if an action awaits.
func (l *lookahead) runLocal() bool {
	m := l.m
	for m.run() != stopAwaited {
		if !m.Trapped {
			return true
		}
		in, r := &m.Program.Code[m.PC], m.Stack[m.FP:]
		m.Burnt++
		if m.Trapped = false; !isComparison(in) {
			if l.takeApart(in, r); m.Status() != mem.StatusRunning && !m.excuse() {
				return true
			}
			continue
		}
		holds, side := compare(in, r)
		if bytecode.IsUsers(m.Sites[m.PC].Within) {
			l.note(side)
		} else if !l.formats() {
			mix(&l.seen.fine, side)
		}
		if m.PC++; in.Op < bytecode.OpJumpEq {
			r[in.A] = mem.Truth(holds)
		} else if holds {
			m.PC = in.A
		}
	}
	return false
}

func isComparison(in *bytecode.Instr) bool {
	return bytecode.OpEq <= in.Op && in.Op <= bytecode.OpJumpUnless
}

// compare evaluates the condition of a comparison or jump. Side is the same for two
// values of an operand only if the condition is the same for all between them.
func compare(in *bytecode.Instr, r []word) (holds bool, side word) {
	switch x := r[in.B]; in.Op {
	case bytecode.OpEq, bytecode.OpJumpEq:
		return x == r[in.C], word(cmp.Compare(int64(x), int64(r[in.C])))
	case bytecode.OpNe, bytecode.OpJumpNe:
		return x != r[in.C], word(cmp.Compare(int64(x), int64(r[in.C])))
	case bytecode.OpLt, bytecode.OpJumpLt:
		holds = int64(x) < int64(r[in.C])
	case bytecode.OpLe, bytecode.OpJumpLe:
		holds = int64(x) <= int64(r[in.C])
	case bytecode.OpLtUnsigned, bytecode.OpJumpLtU:
		holds = x < r[in.C]
	case bytecode.OpLeUnsigned, bytecode.OpJumpLeU:
		holds = x <= r[in.C]
	default:
		return (x != 0) == (in.Op == bytecode.OpJumpIf), word(cmp.Compare(int64(x), 0))
	}
	return holds, mem.Truth(holds)
}

func (l *lookahead) noteData(untimed bool) {
	m, c := l.m, &l.m.Copier
	m.Heap[m.Thread+mem.ThreadMessage] = 0
	m.Pause()
	c.Begin(ToCompare)
	c.Take(m.Thread)
	for _, object := range l.touched {
		c.Forward(object, 0)
	}
	if c.Scan(); untimed {
		for _, w := range c.Out {
			if IsInstant(w) {
				mix(&l.seen.instants, w)
			}
		}
		m.MaskTimes(c.Out)
	}
	l.seen.data = HashWords(c.Out).Lo
}

func (l *lookahead) Locate(name word) word {
	loan, known := l.borrowed[name]
	if !known {
		loan = l.from.Host.Lend(name)
		l.borrowed[name] = loan
	}
	if at := l.located[name]; at != 0 {
		return at
	}
	if loan.At == 0 {
		loan.At = l.m.Unpack(loan.Image, loan.Relocs)
		l.m.Hot = true
	}
	l.located[name], l.touched = loan.At, append(l.touched, loan.At)
	return loan.At
}

// Unpack appends the objects of an image to the heap, and returns the offset of the first.
func (m *Machine) Unpack(image []word, relocs []int32) word {
	shift := word(len(m.Heap) - 1)
	m.Heap = append(m.Heap, image[1:]...)
	for _, at := range relocs {
		m.Heap[shift+word(at)] += shift
	}
	return shift + 1
}

func (l *lookahead) Source(atomic word, _ int32) word { return l.m.Address(atomic) }

func (l *lookahead) Accessed(atomic word, _ int32, _ Access, value []word) {
	copy(l.m.ValueAt(l.m.Address(atomic)), value)
}

// A lookahead takes none of the operations that need the rest, or they reach only other threads.

func (*lookahead) Lend(word) Loan               { return Loan{} }
func (*lookahead) Spawned(_, _ word) word       { return 0 }
func (*lookahead) Runs(word) bool               { return false }
func (*lookahead) Synchronise(word, Order)      {}
func (*lookahead) Joined(word)                  {}
func (*lookahead) Notify(word, bool, int32)     {}
func (*lookahead) Print(word, []byte)           {}
func (*lookahead) Passed(bytecode.Pass)         {}
func (*lookahead) Acquiring(_, _ word)          {}
func (*lookahead) UsesLeaked(_, _ word, _ bool) {}
func (*lookahead) StrayUnmark()                 {}
func (*lookahead) Collect()                     {}
