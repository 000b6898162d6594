package history

import (
	"encoding/binary"
	"errors"
	"iter"
	"strings"
)

// CompactExtension ends the name of a history that is written as records.
const CompactExtension = ".pephist"

// A compact history is a header and then records, both of recordSize bytes. Its
// numbers are little-endian. A piece starts as zeros, and a record is shown by
// its kind, and its ending by its outcome.
const (
	magic  = "\x00pepcheck history\x00"
	header = magic + "\x01" // the version, and then zeros

	recordSize = 32
)

type record [recordSize]byte

// The offsets in a record. Times have 56 bits, which last for months.
const (
	callAt    = 0
	kindAt    = 7 // 0 if the record is unused, declares, or 1 + an Op
	channelAt = 8
	clientAt  = 12 // or a declaration's capacity
	valueAt   = 16 // a declaration has the next part of its label from here on
	returnAt  = 24
	outcomeAt = 31 // 0 if the call is pending, or 1 + an Ending

	declares = 0xff
	timeMask = 1<<56 - 1
)

var littleEndian = binary.LittleEndian

func (w *Writer) nextRecord(f *File, channel *Channel, client uint32) *record {
	if len(w.free) == 0 {
		w.nextPiece(f)
	}
	r := (*record)(w.free)
	w.free = w.free[recordSize:]
	littleEndian.PutUint64(r[channelAt:], uint64(channel.number)|uint64(client)<<32)
	return r
}

func (w *Writer) declareRecords(f *File, channel *Channel, capacity uint32) {
	for label, more := channel.label, true; more; more = label != "" {
		r := w.nextRecord(f, channel, capacity)
		label = label[copy(r[valueAt:], label):]
		r[kindAt] = declares
	}
}

func (w *Writer) beginRecord(f *File, c *Call, channel *Channel, op Op, value int64) {
	r := w.nextRecord(f, channel, c.client-1)
	littleEndian.PutUint64(r[valueAt:], uint64(value))
	littleEndian.PutUint64(r[callAt:], f.clock.before()&timeMask)
	r[kindAt], c.record = byte(1+op), r
}

func (r *record) end(now uint64, ending Ending, value int64) {
	if ending == Received {
		littleEndian.PutUint64(r[valueAt:], uint64(value))
	}
	littleEndian.PutUint64(r[returnAt:], now&timeMask)
	r[outcomeAt] = byte(1 + ending)
}

// An Entry is what one record of a compact history says.
type Entry struct {
	Number  int // the header is 1
	Channel uint32

	// A declaration has these. A long label comes in parts, in order.
	Declares bool
	Label    string
	Capacity uint32

	Client       uint32
	Op           Op
	Value        int64
	Call, Return int64
	Pending      bool
	Ending       Ending
}

// The errors of Entries.
var (
	ErrVersion  = errors.New("the history was recorded by another version of pepcheck")
	ErrRecord   = errors.New("the record is damaged")
	ErrCutShort = errors.New("the last record is cut short")
)

// IsCompact reports whether the contents of a file are a compact history.
func IsCompact(contents string) bool { return strings.HasPrefix(contents, magic) }

// Entries yields the records of a compact history, less those that are unused or
// withdrawn. It ends with the first error, whose Entry has only a Number.
func Entries(contents string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if !strings.HasPrefix(contents, header) {
			yield(Entry{Number: 1}, ErrVersion)
			return
		}
		for at := recordSize; at < len(contents); at += recordSize {
			var r record
			e, err := Entry{Number: 1 + at/recordSize}, ErrCutShort
			if copy(r[:], contents[at:]) == recordSize {
				err = r.decode(&e)
			}
			if shown := r[kindAt] != 0 && e.Ending != Withdrawn; (shown || err != nil) && !yield(e, err) || err != nil {
				return
			}
		}
	}
}

func (r *record) decode(e *Entry) error {
	kind, outcome := r[kindAt], r[outcomeAt]
	switch {
	case kind == declares:
		e.Declares, e.Label, e.Capacity = true, strings.TrimRight(string(r[valueAt:]), "\x00"), littleEndian.Uint32(r[clientAt:])
	case kind == 0 && (littleEndian.Uint64(r[callAt:]) == 0 || littleEndian.Uint64(r[returnAt:]) == 0): // half a declaration, or half a call
	case kind == 0 || int(kind) > len(opNames) || Ending(outcome) > 1+Withdrawn:
		return ErrRecord
	default:
		e.Client, e.Op, e.Value = littleEndian.Uint32(r[clientAt:]), Op(kind)-1, int64(littleEndian.Uint64(r[valueAt:]))
		e.Call, e.Return = int64(littleEndian.Uint64(r[callAt:])&timeMask), int64(littleEndian.Uint64(r[returnAt:])&timeMask)
		e.Pending, e.Ending = outcome == 0, Ending(outcome)-1
	}
	e.Channel = littleEndian.Uint32(r[channelAt:])
	return nil
}
