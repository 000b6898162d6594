//go:build linux && (amd64 || arm64)

package ebpf

import (
	"bytes"
	"io"
	"slices"

	"pepcheck/ebpf/probe"
	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
)

// A stack is one that the probe has sent.
type stack struct {
	image     *image
	addresses []uint64
	ending    symbols.Ending
	frames    []result.Frame // nil until a report needs them
}

// learn takes a stack from the probe, and finishes it if it is a sample.
func (t *tracer) learn(sent *probe.BpfStack, memory []byte) error {
	ending := probe.BpfEnding(sent.Ending)
	switch ending {
	case probe.BpfEndingENDING_SUM:
		t.image(sent.Epoch).noteSum(sent.Id, memory)
		return nil
	case probe.BpfEndingENDING_MAPPED:
		t.load(sent.Epoch, procfs.Mapping{Start: sent.Frames[0], End: sent.Frames[1]})
	}
	m := t.image(sent.Epoch)
	s := &stack{image: m, addresses: slices.Clone(sent.Frames[:sent.Depth])}
	if sent.Depth == 0 || ending == probe.BpfEndingENDING_SAMPLE || m.memory == nil {
		if err := t.refresh(sent.Epoch); err != nil {
			return err
		}
	}
	switch ending {
	case probe.BpfEndingENDING_EXEC, probe.BpfEndingENDING_MAPPED:
		return nil
	case probe.BpfEndingENDING_BROKEN:
		s.ending = symbols.Broken
	case probe.BpfEndingENDING_PARTIAL:
		s.ending = symbols.Partial
	case probe.BpfEndingENDING_SAMPLE:
		r := sent.Registers
		var rest []uint64
		rest, s.ending = m.Unwind(symbols.Registers{PC: r.Pc, SP: r.Sp, FP: r.Fp, LR: r.Lr}, excerpt{r.Sp, memory},
			func(address uint64, rule symbols.Rule) { t.teach(sent.Epoch, address, rule) })
		s.addresses = append(s.addresses, rest[1:]...)
	}
	t.stacks[sent.Id] = s
	return nil
}

// An excerpt is a copy of memory from an address on.
type excerpt struct {
	start uint64
	bytes []byte
}

func (e excerpt) ReadAt(p []byte, address int64) (int, error) {
	if offset := uint64(address) - e.start; offset < uint64(len(e.bytes)) {
		return bytes.NewReader(e.bytes).ReadAt(p, int64(offset))
	}
	return 0, io.EOF
}

// stackFrom copies up to so many bytes of a stack, which may end sooner.
func (m *image) stackFrom(sp uint64, size int) excerpt {
	bytes := make([]byte, size)
	n, _ := m.ReadAt(bytes, int64(sp))
	return excerpt{sp, bytes[:n]}
}
