// Package value shows what is in a stopped program's memory as Pepper values, and
// evaluates expressions over them. It only reads, and it calls none of the
// program's code: a collection is shown by knowing how the library lays it out.
package value

import (
	"iter"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
)

// A Value is a Pepper value, whose parts are read when they are asked for. It is
// good until the program runs again.
type Value struct {
	Type string

	text     string // all of a simple value; of another, what comes before its parts
	number   number
	time     number         // in nanoseconds; only times of one Type compare
	content  func() string  // of a string
	size     int            // of a string, in bytes
	labels   map[string]int // of a tuple, as in ir.Type
	enumCase string
	address  uint64 // of a reference that is not null
	null     bool

	shape shape
	count int
	parts iter.Seq[Variable]
	at    func(int) Value // of a list that has random access
}

// A Variable is a value with a name: a local, a field, an index or a key.
type Variable struct {
	Name string
	Value
	key *Value // in a map
}

type shape uint8

const (
	simple  shape = iota
	record        // Point(x: 1, y: 2)
	tuple         // (1, 2), Circle(3)
	wrapper       // Mutex(...), which stands for its one part in an expression
	list          // [1, 2]
	mapping       // ["a": 1]
)

// Count returns the number of the value's parts.
func (v Value) Count() int { return v.count }

// IsList reports whether the value's parts are numbered.
func (v Value) IsList() bool { return v.shape == list }

// Parts returns the value's fields, items or entries.
func (v Value) Parts() iter.Seq[Variable] {
	if v.parts == nil {
		return func(func(Variable) bool) {}
	}
	return v.parts
}

// A value's text shows this many levels, parts in all, and bytes of a string.
const (
	maxLevels = 5
	maxParts  = 100
	maxString = 1000
)

// String returns the value much as the user would write it, cut short if it is large.
func (v Value) String() string {
	var b strings.Builder
	v.write(&b, maxLevels, new(maxParts))
	return b.String()
}

func (v Value) write(b *strings.Builder, levels int, room *int) {
	b.WriteString(v.text)
	if v.shape == simple {
		return
	}
	brackets := "()"
	if v.shape >= list {
		brackets = "[]"
	}
	b.WriteByte(brackets[0])
	shown := 0
	for part := range v.Parts() {
		if shown > 0 {
			b.WriteString(", ")
		}
		if *room--; levels == 0 || *room < 0 {
			b.WriteString("...")
			if v.shape >= list {
				b.WriteString(" " + strconv.Itoa(v.count) + " in all")
			}
			break
		}
		if v.shape == record || v.shape == mapping {
			b.WriteString(part.Name + ": ")
		}
		part.write(b, levels-1, room)
		shown++
	}
	if v.shape == mapping && v.count == 0 {
		b.WriteByte(':')
	}
	b.WriteByte(brackets[1])
}

func (n number) value() Value { return Value{Type: ir.Basic(n.kind).Name, text: n.String(), number: n} }

func truth(b bool) Value {
	if b {
		return numberOf(ir.Bool, 1).value()
	}
	return numberOf(ir.Bool, 0).value()
}

// stringOf returns a string, of which prefix reads no more bytes than it is asked for.
func stringOf(size int, prefix func(limit int) string) Value {
	v := Value{Type: "String", size: size, content: func() string { return prefix(size) }}
	if size > maxString {
		v.text = strconv.Quote(strings.ToValidUTF8(prefix(maxString), "")) + "..."
	} else {
		v.text = strconv.Quote(prefix(size))
	}
	return v
}

func literal(text string) Value {
	return stringOf(len(text), func(limit int) string { return text[:limit] })
}
