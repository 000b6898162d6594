package symbols

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"io"

	"github.com/go-delve/delve/pkg/dwarf/frame"
	"github.com/go-delve/delve/pkg/dwarf/regnum"
)

// Registers are those that unwinding needs. One that is not known is 0.
type Registers struct{ PC, SP, FP, LR uint64 }

// A Rule finds the caller of the code at one address. The canonical frame address
// (CFA), which is the caller's stack pointer, is at an offset from a register. The
// caller's frame pointer and the return address are at offsets from the CFA, or
// still in their registers if the offset is 0.
type Rule struct {
	Base        Base
	CFA, FP, RA int32
}

// A Base is what a Rule starts from.
type Base int32

// The bases.
const (
	StackPointer Base = iota
	FramePointer
	Root // nothing: this is the first function of a thread
)

// guess is the rule of code that nothing describes, and holds if that keeps frame pointers.
var guess = Rule{Base: FramePointer, CFA: 16, FP: -16, RA: -8}

// An Ending tells why a stack has no more frames.
type Ending int

// The endings.
const (
	Whole   Ending = iota
	Broken         // a frame pointer was needed, and there was none
	Partial        // the rest was not looked at
)

const (
	maxDepth = 64
	// Above these bits, a return address on arm64 may be signed.
	addressMask = 1<<48 - 1
)

// Unwind returns the addresses of a stack, from r.PC outwards. It tells learn,
// which may be nil, the rule of each.
func (s *Space) Unwind(r Registers, memory io.ReaderAt, learn func(uint64, Rule)) (addresses []uint64, _ Ending) {
	for len(addresses) < maxDepth {
		addresses = append(addresses, r.PC)
		rule := s.rule(r.PC)
		if learn != nil {
			learn(r.PC, rule)
		}
		if rule.Base == Root {
			return addresses, Whole
		}
		if rule.Base == FramePointer && r.FP == 0 && learn == nil {
			r.FP = s.findFramePointer(r, memory)
		}
		base, ending := r.FP, Broken
		if rule.Base == StackPointer {
			base, ending = r.SP, Partial
		}
		cfa := base + uint64(rule.CFA)
		restore := func(register *uint64, offset int32) bool {
			saved := io.NewSectionReader(memory, int64(cfa)+int64(offset), 8)
			return offset == 0 || binary.Read(saved, binary.LittleEndian, register) == nil
		}
		if cfa < r.SP || !restore(&r.LR, rule.RA) || !restore(&r.FP, rule.FP) || r.LR == 0 {
			return addresses, ending
		}
		r = Registers{PC: r.LR & addressMask, SP: cfa, FP: r.FP}
	}
	return addresses, Partial
}

// rule returns the rule for a return address.
func (s *Space) rule(address uint64) Rule {
	o, linked := s.find(address - 1)
	if o == nil {
		return guess
	}
	rule, known := o.rules[linked]
	if !known {
		rule = *cmp.Or(tolerant(func() *Rule { return o.rule(linked) }), &guess)
		o.rules[linked] = rule
	}
	return rule
}

// largestFrame bounds the search for a frame pointer, in bytes.
const largestFrame = 8 << 10

// findFramePointer returns what the frame pointer must be, or 0. It points just
// below the function's return address: the first word on the stack that follows a
// direct call of this very function.
func (s *Space) findFramePointer(r Registers, memory io.ReaderAt) uint64 {
	o, linked := s.find(r.PC - 1)
	if o == nil {
		return 0
	}
	function, err := o.callFrames().FDEForPC(linked)
	if err != nil {
		return 0
	}
	stack := make([]byte, largestFrame)
	size, _ := memory.ReadAt(stack, int64(r.SP)) // the stack may end sooner
	for at := 8; at+8 <= size; at += 8 {
		if s.callee(binary.LittleEndian.Uint64(stack[at:])&addressMask, o.elf.Machine) == function.Begin()+o.bias {
			return r.SP + uint64(at) - 8
		}
	}
	return 0
}

// callee returns where the direct call before a return address goes; 0 if there is none.
func (s *Space) callee(returnAddress uint64, machine elf.Machine) uint64 {
	const amd64Call, arm64BranchAndLink = 0xe8, 0b100101
	var code [5]byte
	if _, err := s.ReadAt(code[:], int64(returnAddress)-int64(len(code))); err != nil {
		return 0
	}
	switch last := binary.LittleEndian.Uint32(code[1:]); {
	case machine == elf.EM_X86_64 && code[0] == amd64Call:
		return returnAddress + uint64(int32(last))
	case machine == elf.EM_AARCH64 && last>>26 == arm64BranchAndLink:
		return returnAddress - 4 + uint64(int32(last<<6)>>4)
	}
	return 0
}

func (o *object) rule(address uint64) *Rule {
	if table := o.goTable(); table != nil {
		if size, found := table.frameSize(address); found {
			switch {
			case table.PCToFunc(address).Name == "runtime.goexit":
				return &Rule{Base: Root}
			case o.elf.Machine == elf.EM_AARCH64:
				return &Rule{CFA: int32(size), RA: -int32(size)}
			}
			return &Rule{CFA: int32(size) + 8, RA: -8}
		}
	}
	return o.callFrameRule(address)
}

func (o *object) readCallFrames() frame.FrameDescriptionEntries {
	data, address := o.section(".eh_frame")
	entries, _ := frame.Parse(data, o.elf.ByteOrder, 0, 8, address)
	return frame.FrameDescriptionEntries{}.Append(entries) // which sorts them
}

// callFrameRule returns nil if .eh_frame has no row for an address, or one that
// takes a DWARF expression.
func (o *object) callFrameRule(address uint64) *Rule {
	entry, err := o.callFrames().FDEForPC(address)
	if err != nil {
		return nil
	}
	row, err := entry.EstablishFrame(address)
	if err != nil || row.CFA.Rule != frame.RuleCFA {
		return nil
	}
	sp, fp := uint64(regnum.AMD64_Rsp), uint64(regnum.AMD64_Rbp)
	if o.elf.Machine == elf.EM_AARCH64 {
		sp, fp = regnum.ARM64_SP, regnum.ARM64_BP
	}
	offset := func(register uint64) int32 {
		if saved := row.Regs[register]; saved.Rule == frame.RuleOffset {
			return int32(saved.Offset)
		}
		return 0
	}
	rule := &Rule{CFA: int32(row.CFA.Offset), FP: offset(fp), RA: offset(row.RetAddrReg)}
	switch returns, listed := row.Regs[row.RetAddrReg]; {
	case listed && returns.Rule == frame.RuleUndefined:
		rule.Base = Root
	case row.CFA.Reg == fp:
		rule.Base = FramePointer
	case row.CFA.Reg != sp:
		return nil
	}
	return rule
}
