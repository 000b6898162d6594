package history

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"unsafe"
)

// Cancel hides the rest of its line. No JSON has this byte. A piece of text starts
// as spaces, and a call and its ending are each first written behind a Cancel.
const Cancel = 0x18

var endings = [...]string{
	Refused: `,"result":false}`, Accepted: `,"result":true}`, Received: `,"result":`,
	Closed: `,"error":"closed"}`, Empty: `,"error":"empty"}`, Done: `}`,
}

const (
	maxNumber = 20
	maxEnding = len(` "return":,"result":}`) + 2*maxNumber
	maxCall   = len(`_{"object":"#","client":,"op":"try_receive","args":[],"call":}`) + maxLabel + 4*maxNumber
)

// lines is a Writer's state for text. Its free room starts at the end of the last line.
type lines struct {
	fresh bool  // the piece has no line yet
	last  *Call // the open call that the free room follows directly, if any
}

// A line is a Call's state for text.
type line struct {
	text  []byte // with capacity for the ending
	first bool   // in its piece, so that no line break comes before it

	// heads has, for each Op, the start of its lines up to the arguments.
	heads *[len(opNames)]head
}

type head struct {
	channel *Channel
	text    []byte
}

// room returns at least maxCall+maxEnding bytes for a new line, with its start hidden.
func (w *Writer) room(f *File) []byte {
	if w.last != nil {
		w.free, w.last = w.free[maxEnding:], nil
	}
	if len(w.free) <= maxCall+maxEnding {
		w.nextPiece(f)
		w.fresh = true
	}
	w.free[0] = Cancel
	return w.free[:1]
}

// show makes a line that was written in w.room part of the history.
func (w *Writer) show(text []byte) {
	if w.fresh {
		text[0] = ' '
	} else {
		text[0] = '\n'
	}
	w.free, w.fresh = w.free[len(text):], false
}

// Name returns what a history calls the channel with this label and number.
func Name(label string, number uint32) string { return label + "#" + strconv.Itoa(int(number)) }

func (w *Writer) declareLine(f *File, channel *Channel, capacity uint64) {
	const form = `{"object":"%s","model":"channel","capacity":%d,"version":1}`
	w.show(fmt.Appendf(w.room(f), form, Name(channel.label, channel.number), capacity))
}

func (c *Call) head(channel *Channel, op Op) []byte {
	if c.heads == nil {
		c.heads = new([len(opNames)]head)
	}
	h := &c.heads[op]
	if h.channel != channel {
		text := append(append(append(h.text[:0], `{"object":"`...), channel.label...), '#')
		text = append(strconv.AppendUint(text, uint64(channel.number), 10), `","client":`...)
		text = append(strconv.AppendUint(text, uint64(c.client-1), 10), `,"op":"`...)
		h.channel, h.text = channel, append(append(text, opNames[op]...), `","args":[`...)
	}
	return h.text
}

func (w *Writer) beginLine(f *File, c *Call, channel *Channel, op Op, value int64) {
	text := append(w.room(f), c.head(channel, op)...)
	if op.Sends() {
		text = appendInteger(text, value)
	}
	text = append(appendNatural(append(text, `],"call":`...), f.clock.before()), '}')
	c.text, c.first = text, w.fresh
	w.show(text)
	w.last = c
}

func (w *Writer) endLine(c *Call, now uint64, ending Ending, value int64) {
	if ending == Withdrawn {
		w.withdraw(c)
		return
	}
	text := append(appendNatural(append(append(c.text, Cancel), `"return":`...), now), endings[ending]...)
	if ending == Received {
		text = append(appendInteger(text, value), '}')
	}
	*(*uint16)(unsafe.Pointer(&text[len(c.text)-1])) = binary.NativeEndian.Uint16([]byte(", ")) // over the brace and Cancel
	if w.last == c {
		w.free, w.last = w.free[len(text)-len(c.text):], nil
	}
}

func (w *Writer) withdraw(c *Call) {
	c.text[0] = Cancel
	for i := len(c.text) - 1; i >= 0; i-- {
		c.text[i] = ' '
	}
	if w.last == c {
		w.free, w.fresh, w.last = c.text[:len(c.text)+len(w.free)], c.first, nil
	}
}

func appendInteger(text []byte, n int64) []byte {
	if n < 0 {
		return appendNatural(append(text, '-'), -uint64(n))
	}
	return appendNatural(text, uint64(n))
}

// appendNatural is strconv.AppendUint for a text with room to spare, of which it
// may fill up to 7 more bytes with spaces.
func appendNatural(text []byte, n uint64) []byte {
	const zeros, spaces = 0x3030303030303030, 0x2020202020202020
	if n >= 1e8 {
		return littleEndian.AppendUint64(appendNatural(text, n/1e8), digits(n%1e8)+zeros)
	}
	all := digits(n)
	leading := bits.TrailingZeros64(all|1<<56) &^ 7
	return littleEndian.AppendUint64(text, (all+zeros)>>leading|uint64(spaces)<<(63-leading)<<1)[:len(text)+8-leading/8]
}

// digits returns the 8 decimal digits of n, one in each byte, the first lowest. It
// halves all lanes at once, and divides by multiplying.
func digits(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}
