package vm

import (
	"encoding/binary"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A Snapshot is a saved World. It never changes, and any World of the same
// program and options can Restore it.
type Snapshot struct {
	heap, records  []word
	globals        word
	memory, exact  []uint32 // the histories and views: without and with the counts of merged writes
	ids            []sched.ThreadID
	started        sched.ThreadID
	objects        []objectInfo
	locations      ra.Location
	serials        int32
	stdout, stderr []byte
	log            callLog
	ended          bool
	model          sched.Memory // see ForgetViews
}

// Snapshot saves the world, after putting it in canonical form. That merges some
// writes, so record later steps through Unmerged.
func (w *World) Snapshot() *Snapshot {
	w.trim()
	w.memory.Merge()
	w.m.Thread = 0
	exact := w.compact(machine.ToSave)
	return &Snapshot{
		heap: slices.Clone(w.m.Heap), records: slices.Clone(w.records), globals: w.m.Globals,
		exact: exact, memory: w.encodeMemory(firstLocations(w.locations), firstHolders(len(w.objects)), false),
		ids: slices.Clone(w.ids), started: w.started,
		objects: slices.Clone(w.objects), locations: w.locations, serials: w.serials,
		stdout: slices.Clip(w.stdout), stderr: slices.Clip(w.stderr), log: w.log.fork(), ended: w.ended,
		model: w.m.Options.Config.Memory,
	}
}

// Restore puts the world back to s.
func (w *World) Restore(s *Snapshot) {
	w.m.Heap, w.records, w.m.Globals = append(w.m.Heap[:0], s.heap...), append(w.records[:0], s.records...), s.globals
	w.memory.Decode(s.exact)
	w.m.Options.Config.Memory = s.model
	w.unloadStacks()
	w.ids, w.started = append(w.ids[:0], s.ids...), s.started
	w.objects, w.locations, w.serials = append(w.objects[:0], s.objects...), s.locations, s.serials
	w.stdout, w.stderr, w.log, w.ended = s.stdout, s.stderr, s.log.fork(), s.ended
	w.m.Texts, w.m.TextBytes, w.m.CollectAt = nil, 0, max(machine.MinimumHeap, 3*len(w.m.Heap))
	w.m.Thread, w.m.Parent, w.m.Child, w.m.InAction, w.m.Probe = 0, 0, 0, false, 0
}

// Key is equal for two snapshots only if they have the same futures. Threads
// correspond by their place in World.Threads. What was printed is left out.
func (s *Snapshot) Key() string {
	key := make([]byte, 0, 2*len(s.heap)+2*len(s.memory))
	key = binary.AppendUvarint(key, word(len(s.records))<<1|mem.Truth(s.ended))
	key = binary.AppendUvarint(key, word(len(s.heap)))
	for _, w := range s.heap {
		key = binary.AppendUvarint(binary.AppendUvarint(key, w&mem.LowHalf), w>>32)
	}
	for _, object := range s.objects {
		key = append(key, byte(mem.Truth(object.location != noLocation)))
	}
	for _, w := range s.memory {
		key = binary.AppendUvarint(key, word(w))
	}
	return string(key)
}

// Fingerprint identifies the state apart from output, views and old writes: what
// must be the same before and after the cycle of a livelock. It changes nothing.
func (w *World) Fingerprint() [16]byte {
	return machine.HashWords(w.live()).Bytes()
}

// live returns a copy of the heap without garbage or the objects' numbers, until the copier is next used.
func (w *World) live() []word {
	w.saveStacks()
	return w.m.Copier.Anonymous(w.m.Globals, w.records)
}

func (w *World) trim() {
	threads := make([]ra.Holder, len(w.records))
	for i, record := range w.records {
		threads[i] = w.number(record)
	}
	w.memory.Trim(threads)
}

func (w worldHost) Collect() {
	w.trim()
	w.compact(machine.ToCollect)
}

// compact drops what nothing reaches, and numbers the rest in the order of the
// copy. It returns the encoded memory.
func (w *World) compact(purpose machine.Purpose) []uint32 {
	w.saveStacks()
	c := &w.m.Copier
	c.Begin(purpose)
	w.m.Globals = c.Forward(w.m.Globals, 0)
	for i, record := range w.records {
		w.records[i] = c.Forward(record, 0)
	}
	c.ForwardRunning()
	if t := w.tracer; t != nil {
		t.target, t.scanned = c.Forward(t.target, 0), 0
	}

	objects, holders := make([]objectInfo, 1, len(w.objects)), make([]ra.Holder, 1, len(w.objects))
	locations := w.log.returns
	w.log.returns = firstLocations(ra.Location(len(locations)))
	for i := 0; ; i++ {
		if c.Scan(); i == len(c.Sources) {
			break
		}
		source := c.Sources[i]
		if !w.m.LayoutAt(source).Numbered() {
			continue
		}
		number := ra.Holder(w.m.Heap[source+mem.Identity] >> 32)
		info := objectInfo{serial: w.objects[number].serial, location: noLocation}
		if x := w.objects[number].location; number != 0 && x != noLocation && w.keepsHistory(x) {
			info.location = ra.Location(len(locations))
			locations = append(locations, x)
			for age := range w.memory.Len(x) {
				w.memory.SetValue(x, age, c.Forward(w.memory.Value(x, age), 0))
			}
		}
		at := c.Moved[source]&mem.LowHalf + mem.Identity
		c.Out[at] = c.Out[at]&mem.LowHalf | word(len(objects))<<32
		objects, holders = append(objects, info), append(holders, number)
	}
	c.Flip()
	w.unloadStacks()
	exact := w.encodeMemory(locations, holders, true)
	w.memory.Decode(exact)
	w.objects, w.locations = objects, ra.Location(len(locations))
	return exact
}

// keepsHistory reports whether x has more than its newest write. If it has not,
// every thread has read that write or a later one, but perhaps without acquiring
// its view, so that must be empty too.
func (w *World) keepsHistory(x ra.Location) bool { return w.memory.Len(x) > 1 || w.memory.Releases(x) }

func (w *World) encodeMemory(locations []ra.Location, holders []ra.Holder, counts bool) []uint32 {
	words := w.memory.AppendWrites(nil, locations, counts)
	for _, h := range holders {
		words = w.memory.AppendView(words, h, locations)
	}
	return words
}

func firstLocations(n ra.Location) []ra.Location { return sequence[ra.Location](int(n)) }
func firstHolders(n int) []ra.Holder             { return sequence[ra.Holder](n) }

func sequence[T ra.Location | ra.Holder](n int) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = T(i)
	}
	return all
}
