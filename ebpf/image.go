//go:build linux && (amd64 || arm64)

package ebpf

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"

	"pepcheck/ebpf/official"
	"pepcheck/ebpf/probe"
	"pepcheck/ebpf/procfs"
	"pepcheck/ebpf/symbols"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

// An image is the target's address space during one epoch.
type image struct {
	symbols.Space
	*program
	seen map[procfs.Mapping]bool

	// If the epoch began when a library was loaded, these are the one before, and its code.
	earlier *image
	loaded  procfs.Mapping
}

// A program is what the images between two execs share.
type program struct {
	memory  *os.File       // nil if it had ended before we looked
	goFutex symbols.Symbol // where Go's scheduler sleeps, if this is a Go program
	roll    uint64         // the address of the header.Roll; 0 if there is none

	officialLocks map[uint64]officialLock // by futex word, so that each keeps its name
	objects       *official.Heap          // nil until a look needs them
	noted         bool                    // it is known to hide no waits
}

func (t *tracer) image(epoch uint32) *image {
	for len(t.images) <= int(epoch) {
		t.images = append(t.images, &image{program: &program{officialLocks: map[uint64]officialLock{}}, seen: map[procfs.Mapping]bool{}})
	}
	return t.images[epoch]
}

// load begins an epoch in which the code of a library replaces whatever was in its place.
func (t *tracer) load(epoch uint32, code procfs.Mapping) {
	if int(epoch) == len(t.images) {
		earlier, m := t.images[epoch-1], t.image(epoch)
		m.Space, m.program, m.earlier, m.loaded = earlier.Without(code.Start, code.End), earlier.program, earlier, code
	}
}

// refresh adds the files that the process has mapped to the image of an epoch,
// unless that is over: its addresses may then be another file's.
func (t *tracer) refresh(epoch uint32) error {
	if current, err := t.epoch(); err != nil || current != epoch {
		return err
	}
	m, code := t.image(epoch), t.process.Code()
	if current, err := t.epoch(); err != nil || current != epoch {
		return err
	}
	m.look(t.process, code)
	return t.ignore(m.goFutex)
}

// look adds the files that are new among the process's mappings.
func (m *image) look(process *procfs.Process, code []procfs.Mapping) {
	if m.memory == nil {
		m.memory, _ = process.Memory() // without it, the files are read
	}
	for _, mapping := range code {
		if m.seen[mapping] || m.Has(mapping.Start) {
			continue
		}
		m.seen[mapping] = true
		// The frames in a file that cannot be read are shown as addresses.
		if file, err := process.OpenMapped(mapping); err != nil || m.Add(file, mapping.Path, mapping.Start, mapping.Offset) != nil {
			continue
		}
		m.findRuntime()
		// It has been there since it was loaded, which may be several epochs ago.
		for later := m; later.earlier != nil && !later.loaded.Overlaps(mapping); later = later.earlier {
			later.earlier.Share(&m.Space, mapping.Start)
		}
	}
}

func (m *image) findRuntime() {
	if m.goFutex.Size > 0 {
		return
	}
	if m.goFutex = m.GoFunction("runtime.futex"); m.goFutex.Size > 0 {
		m.roll = m.FindData(m.goFutex.Start, binary.NativeEndian.AppendUint64(nil, header.RollMagic))
	}
}

// close closes files that were only read, and that another image may have closed.
func (m *image) close() { _, _ = m.Close(), m.memory.Close() }

// ReadAt reads the process's memory while that lasts, and then its files.
func (m *image) ReadAt(p []byte, address int64) (int, error) {
	if n, err := m.memory.ReadAt(p, address); n > 0 {
		return n, err
	}
	return m.Space.ReadAt(p, address)
}

// A record is a copy of a structure of the target's, all zeros if it is unreadable.
type record []byte

func (m *image) read(address uint64, size int) record {
	r := make(record, size)
	if _, err := m.ReadAt(r, int64(address)); err != nil {
		clear(r)
	}
	return r
}

func (r record) uint32(offset int) uint32 { return binary.NativeEndian.Uint32(r[offset:]) }
func (r record) uint64(offset int) uint64 { return binary.NativeEndian.Uint64(r[offset:]) }

// pointer reads 8 bytes.
func (m *image) pointer(address uint64) uint64 { return m.read(address, 8).uint64(0) }

// maxText bounds a string of the target's, whose memory may hold anything.
const maxText = 4096

// text returns the Go string at an offset of a record.
func (m *image) text(r record, offset int) string {
	return string(bytes.TrimRight(m.read(r.uint64(offset), int(min(r.uint64(offset+8), maxText))), "\x00"))
}

// site reads a header.Site; nil if there is none.
func (m *image) site(address uint64) *result.Location {
	r := m.read(address, header.SiteSize)
	if file := m.text(r, header.SiteFileOffset); file != "" {
		return &result.Location{File: nearby(file), Line: int(r.uint32(header.SiteLineOffset)), Column: int(r.uint32(header.SiteColumnOffset))}
	}
	return nil
}

// label reads a header.Label.
func (m *image) label(address uint64) (string, *result.Location) {
	return m.text(m.read(address, header.LabelSize), header.LabelNameOffset), m.site(address + header.LabelSiteOffset)
}

func (m *image) frames(addresses []uint64) []result.Frame {
	frames := append([]result.Frame{}, m.Frames(addresses)...)
	for i := range frames {
		frames[i].File = nearby(frames[i].File)
	}
	return frames
}

// nearby makes a path relative if it is below the working directory.
func nearby(path string) string {
	if dir, err := os.Getwd(); err == nil && dir != "/" {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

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
	if ending == probe.BpfEndingENDING_MAPPED {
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
