// Package history writes the calls on a built program's channels to a file, in
// the JSON Lines that package linearize reads.
//
// Each thread writes to a piece of the file that is mapped into memory for it
// alone. So threads meet only when one needs a new piece, and never inside a call;
// and all that was written is in the file however the process ends.
//
// The file is a valid history between any two instructions. A piece starts as
// spaces. A call is written whole, as pending, before it can take effect, and its
// result is added to the same line. Both are first written behind a Cancel byte,
// which hides the rest of a line from the reader, and one store then shows them.
//
// This package is linked into built programs, and imports only Go's library.
package history

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// Variable names the environment variable that holds the file's path.
const Variable = "PEP_HISTORY"

// Cancel hides the rest of its line. No JSON has this byte.
const Cancel = 0x18

// An Op is a method of a channel. The library knows these numbers, and those of
// the Endings.
type Op int32

var opNames = [...]string{"send", "try_send", "receive", "try_receive", "receive_for", "close"}

func (op Op) sends() bool { return op <= 1 }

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

var endings = [...]string{
	Refused: `"result":false`, Accepted: `"result":true`, Received: `"result":`, Closed: `"error":"closed"`, Empty: `"error":"empty"`,
}

const (
	maxEnding = len(` "return":,"result":}`) + 2*20
	maxCall   = len(`_{"object":,"client":,"op":"try_receive","args":[],"call":}`) + maxName + 3*20
	maxName   = 80

	// Pieces double from one page, so that many short threads take little room.
	maxPiece = 256 << 10
)

// A File is a history that is being written. It is never closed.
type File struct {
	file   *os.File
	began  time.Time
	fail   func(error)
	blanks []byte

	objects, clients atomic.Int64

	growing sync.Mutex // so that the file never has a hole
	size    int64
}

// Create starts a history. If the file later cannot grow, fail is called, and
// must not return.
func Create(path string, fail func(error)) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err == nil {
		err = claim(file)
	}
	if err != nil {
		return nil, err
	}
	blanks := append(bytes.Repeat([]byte{' '}, maxPiece-1), '\n')
	return &File{file: file, began: time.Now(), fail: fail, blanks: blanks}, nil
}

// A Writer is one thread's part of a history. Its zero value is ready for use.
type Writer struct {
	free  []byte // the rest of its piece, from the end of the last line
	size  int    // of that piece
	fresh bool   // which has no line yet
	last  *Call  // the open call that free follows directly, if any

	milliseconds uint64 // of the latest time
	digits       []byte // of those
}

// A Call belongs to one thread or task, which has at most one open.
type Call struct {
	client []byte
	line   []byte // with room for the ending
	length int
	first  bool // in its piece, so that no line break comes before it
}

// room returns at least maxCall+maxEnding bytes for a new line, with its start hidden.
func (w *Writer) room(f *File) []byte {
	if w.last != nil {
		w.free, w.last = w.free[maxEnding:], nil
	}
	if len(w.free) <= maxCall+maxEnding {
		w.size = min(max(2*w.size, os.Getpagesize()), maxPiece)
		piece, err := f.grow(w.size)
		if err != nil {
			f.fail(err)
		}
		w.free, w.fresh = piece, true
	}
	w.free[0] = Cancel
	return w.free[:1]
}

// show makes a line that was written in w.room part of the history.
func (w *Writer) show(line []byte) {
	if w.fresh {
		line[0] = ' '
	} else {
		line[0] = '\n'
	}
	w.free, w.fresh = w.free[len(line):], false
}

func (f *File) grow(size int) ([]byte, error) {
	f.growing.Lock()
	defer f.growing.Unlock()
	offset := f.size
	f.size += int64(size)
	// Writing, unlike a store to a hole, reports a full disk.
	if _, err := f.file.WriteAt(f.blanks[maxPiece-size:], offset); err != nil {
		return nil, err
	}
	return mapPiece(f.file, offset, size)
}

// A Channel is how the lines about one channel start.
type Channel []byte

// Declare adds a channel, which the program's code calls label.
func (w *Writer) Declare(f *File, label string, capacity uint64) Channel {
	name := []byte(label[:min(len(label), maxName-24)])
	for i, c := range name {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			name[i] = '_'
		}
	}
	channel := fmt.Appendf(nil, `{"object":"%s#%d"`, name, f.objects.Add(1))
	w.show(fmt.Appendf(w.room(f), `%s,"model":"channel","capacity":%d,"version":1}`, channel, min(capacity, 1<<31-1)))
	return channel
}

// Begin opens a call. Only one that sends has a value.
func (w *Writer) Begin(f *File, c *Call, channel Channel, op Op, value int64) {
	if c.client == nil {
		c.client = fmt.Appendf(nil, `,"client":%d,"op":"`, f.clients.Add(1)-1)
	}
	line := append(append(append(w.room(f), channel...), c.client...), opNames[op]...)
	if line = append(line, `","args":[`...); op.sends() {
		line = strconv.AppendInt(line, value, 10)
	}
	line = append(w.appendTime(f, append(line, `],"call":`...)), '}')
	c.line, c.length, c.first = line[:len(line)+maxEnding], len(line), w.fresh
	w.show(line)
	w.last = c
}

// End closes the call that c has open. Only Received has a value.
func (w *Writer) End(f *File, c *Call, ending Ending, value int64) {
	if ending == Withdrawn {
		w.withdraw(c)
		return
	}
	line := w.appendTime(f, append(append(c.line[:c.length], Cancel), `"return":`...))
	if ending != Done {
		line = append(append(line, ','), endings[ending]...)
	}
	if ending == Received {
		line = strconv.AppendInt(line, value, 10)
	}
	line = append(line, '}')
	*(*uint16)(unsafe.Pointer(&line[c.length-1])) = binary.NativeEndian.Uint16([]byte(", ")) // over the brace and Cancel
	if w.last == c {
		w.free, w.last = w.free[len(line)-c.length:], nil
	}
}

func (w *Writer) withdraw(c *Call) {
	c.line[0] = Cancel
	for i := c.length - 1; i >= 0; i-- {
		c.line[i] = ' '
	}
	if w.last == c {
		w.free, w.fresh, w.last = c.line[:c.length+len(w.free)], c.first, nil
	}
}

// appendTime appends the nanoseconds since the file began. All but their last
// digits are mostly those of the time before.
func (w *Writer) appendTime(f *File, line []byte) []byte {
	const tail = 1_000_000
	now := uint64(time.Since(f.began))
	if now < tail {
		return strconv.AppendUint(line, now, 10)
	} else if now/tail != w.milliseconds {
		w.milliseconds, w.digits = now/tail, strconv.AppendUint(w.digits[:0], now/tail, 10)
	}
	rest := uint32(now % tail)
	a, b, c := rest/10_000, rest/100%100, rest%100
	return append(append(line, w.digits...), '0'+byte(a/10), '0'+byte(a%10), '0'+byte(b/10), '0'+byte(b%10), '0'+byte(c/10), '0'+byte(c%10))
}
