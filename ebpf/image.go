//go:build linux && (amd64 || arm64)

package ebpf

import (
	"encoding/binary"
	"os"

	"pepcheck/ebpf/official"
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

	// The addresses of what a program of ours has one or the other of; else 0.
	registry, roll uint64
	sites          map[uint64]*result.Location // which never change

	taskSums map[uint64]*taskSum // by address; nil until the program is watched
	lostSums struct{ before, now uint64 }
	watch    uint64 // what we last wrote to the registry

	officialLocks map[uint64]officialLock // by futex word, so that each keeps its name
	objects       *official.Heap          // nil until a look needs them
	noted         bool                    // noteInvisible has looked at it
}

func (t *tracer) image(epoch uint32) *image {
	for len(t.images) <= int(epoch) {
		p := &program{sites: map[uint64]*result.Location{}, officialLocks: map[uint64]officialLock{}}
		t.images = append(t.images, &image{program: p, seen: map[procfs.Mapping]bool{}})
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
	t.watchTasks(m)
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
		m.registry = m.FindData(m.goFutex.Start, binary.NativeEndian.AppendUint64(nil, header.RegistryMagic))
		m.roll = m.FindData(m.goFutex.Start, binary.NativeEndian.AppendUint64(nil, rollMagic))
	}
}

// close closes files that were only read, and that another image may have closed.
func (m *image) close() { _, _ = m.Close(), m.memory.Close() }
