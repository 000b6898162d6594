// Package history writes the calls on a built program's channels to a file that
// package linearize reads: as JSON Lines (text.go) or, faster, as records (compact.go).
//
// Each thread writes to a piece of the file that is mapped into memory for it
// alone. So threads meet only when one needs a new piece, and never inside a call;
// and all that was written is in the file however the process ends.
//
// The file is a valid history between any two instructions. A call is written
// whole, as pending, before it can take effect, and its ending is added in the same
// place. Each is hidden from the reader until one last store shows it.
//
// This package is linked into built programs, and imports only Go's library.
package history

import (
	"bytes"
	"os"
	"strings"
	"sync"
	"sync/atomic"
)

// Variable names the environment variable that holds the file's path.
const Variable = "PEP_HISTORY"

// An Op is a method of a channel. The library knows these numbers, and those of
// the Endings.
type Op int32

var opNames = [...]string{"send", "try_send", "receive", "try_receive", "receive_for", "close"}

func (op Op) String() string { return opNames[op] }

// Sends reports whether a call has a value.
func (op Op) Sends() bool { return op <= 1 }

// An Ending is how a call turned out.
type Ending int32

// The endings.
const (
	Refused Ending = iota
	Accepted
	Received
	Closed
	Empty
	Done
	Withdrawn // it had no effect, and is left out
)

const (
	maxLabel    = 48
	maxCapacity = 1<<31 - 1

	// Pieces double from one page, so that many short threads take little room.
	maxPiece = 256 << 10
)

// A File is a history that is being written. It is never closed.
type File struct {
	file    *os.File
	clock   clock
	compact bool
	fail    func(error)
	blanks  []byte // a piece starts as the end of this

	channels, clients atomic.Uint32

	growing sync.Mutex // so that the file never has a hole
	size    int64
}

// Create starts a history, in the form that the path's extension picks. If the file
// later cannot grow, fail is called, and must not return.
func Create(path string, fail func(error)) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err == nil {
		err = claim(file)
	}
	if err != nil {
		return nil, err
	}
	f := &File{file: file, clock: newClock(), compact: strings.HasSuffix(path, CompactExtension), fail: fail}
	if !f.compact {
		f.blanks = append(bytes.Repeat([]byte{' '}, maxPiece-1), '\n')
		return f, nil
	}
	f.blanks, f.size = make([]byte, maxPiece), int64(os.Getpagesize())
	_, err = file.Write(append([]byte(header), f.blanks[:int(f.size)-len(header)]...))
	return f, err
}

// A Writer is one thread's part of a history. Its zero value is ready for use.
type Writer struct {
	free []byte // the rest of its piece
	size int    // of that piece
	lines
}

func (w *Writer) nextPiece(f *File) {
	w.size = min(max(2*w.size, os.Getpagesize()), maxPiece)
	offset, err := f.grow(w.size)
	if err == nil {
		w.free, err = mapPiece(f.file, offset, w.size)
	}
	if err != nil {
		f.fail(err)
	}
}

func (f *File) grow(size int) (offset int64, err error) {
	f.growing.Lock()
	defer f.growing.Unlock()
	offset, f.size = f.size, f.size+int64(size)
	// Writing, unlike a store to a hole, reports a full disk.
	_, err = f.file.WriteAt(f.blanks[maxPiece-size:], offset)
	return offset, err
}

// A Channel has been declared in a history.
type Channel struct {
	number uint32
	label  string
}

// Declare adds a channel, which the program's code calls label.
func (w *Writer) Declare(f *File, label string, capacity uint64) *Channel {
	plain := []byte(label[:min(len(label), maxLabel)])
	for i, c := range plain {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			plain[i] = '_'
		}
	}
	channel, capacity := &Channel{f.channels.Add(1), string(plain)}, min(capacity, maxCapacity)
	if f.compact {
		w.declareRecords(f, channel, uint32(capacity))
	} else {
		w.declareLine(f, channel, capacity)
	}
	return channel
}

// A Call belongs to one thread or task, which has at most one open.
type Call struct {
	client uint32 // 1 + its number, once it has one
	record *record
	line
}

// Begin opens a call. Only one that sends has a value.
func (w *Writer) Begin(f *File, c *Call, channel *Channel, op Op, value int64) {
	if c.client == 0 {
		c.client = f.clients.Add(1)
	}
	if f.compact {
		w.beginRecord(f, c, channel, op, value)
	} else {
		w.beginLine(f, c, channel, op, value)
	}
}

// End closes the call that c has open. Only Received has a value.
func (w *Writer) End(f *File, c *Call, ending Ending, value int64) {
	if now := f.clock.after(); f.compact {
		c.record.end(now, ending, value)
	} else {
		w.endLine(c, now, ending, value)
	}
}
