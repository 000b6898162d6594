package vm

import (
	"math"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

// A value in a report shows this many levels, items of a list, and characters of a text.
const (
	formatDepth = 2
	formatItems = 6
	formatText  = 60
)

// format shows a value much as the user would write it.
func (m *machine) format(t *ir.Type, value []word, depth int) string {
	switch kind := t.Kind; {
	case kind == ir.Record:
		return m.formatFields(t, value, depth)
	case kind == ir.Bool:
		return strconv.FormatBool(value[0] != 0)
	case kind.IsFloat():
		return string(prim.TextOfFloat(math.Float64frombits(value[0]), 32<<(kind-ir.F32), -1))
	case kind == ir.Text:
		if text := []rune(string(m.text(value[0]))); len(text) > formatText {
			return strconv.Quote(string(text[:formatText])) + "..."
		}
		return strconv.Quote(string(m.text(value[0])))
	case kind.IsInteger() && t.Cases != nil:
		return caseName(t, value[0])
	case kind.IsSigned():
		return strconv.FormatInt(int64(value[0]), 10)
	case kind.IsInteger():
		return strconv.FormatUint(value[0], 10)
	case value[0] == 0:
		return "null"
	case kind == ir.Function:
		return "a function"
	case kind > ir.Buffer, value[0]&tagMask == tagPin:
		return t.Name
	}
	l, object := m.layoutOf(value[0]), m.object(value[0])
	if t.Kind == ir.Buffer {
		return m.formatBuffer(t.Elem, value[0], depth)
	}
	return m.formatFields(l.typ, object[1+truth(l.counted):], depth)
}

func caseName(t *ir.Type, value word) string {
	for _, c := range t.Cases {
		if c.Value == int64(value) {
			return c.Name
		}
	}
	return t.Name
}

func (m *machine) formatBuffer(elem *ir.Type, buffer word, depth int) string {
	var items []string
	for i := range m.object(buffer)[bufferLength] {
		if i == formatItems {
			items = append(items, "...")
			break
		}
		items = append(items, m.format(elem, m.elements(buffer, i, 1), depth-1))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (m *machine) formatFields(t *ir.Type, value []word, depth int) string {
	name, _, _ := strings.Cut(t.Name, "<")
	if strings.HasPrefix(name, "(") {
		name = ""
	}
	if t.Cases != nil {
		name = caseName(t, value[0])
	}
	var items []string
	for _, f := range t.Fields {
		switch {
		case t.Library && t.Cases == nil && (f.Type.Kind == ir.Text || f.Type.Kind == ir.Buffer && name == "Array"):
			return m.format(f.Type, value, depth)
		case t.Cases != nil && f.Case != name, t.Library && strings.HasPrefix(f.Name, "_"), f.Name == ir.SerialField:
		case depth <= 0 || len(items) == formatItems:
			return name + "(" + strings.Join(append(items, "..."), ", ") + ")"
		default:
			items = append(items, m.format(f.Type, value, depth-1))
		}
		value = value[m.width(f.Type):]
	}
	if len(items) == 0 {
		return name
	}
	return name + "(" + strings.Join(items, ", ") + ")"
}

// width returns the number of words in a value of type t.
func (p *Program) width(t *ir.Type) (words int) {
	if t.Kind != ir.Record {
		return 1
	}
	for _, f := range t.Fields {
		words += p.width(f.Type)
	}
	return words
}

// The contents of a kernel object. Those of a cell are found by the names of the
// fields in the library's channel and counters.
type contents struct {
	typ    *ir.Type // of value; nil if there is nothing to show
	value  []word
	queue  bool // value is the first node of a list
	count  int
	closed bool
}

func (m *machine) contents(object word) (c contents) {
	if object == 0 {
		return c
	}
	switch l := m.layoutAt(object); l.shape {
	case shapeAtomic:
		c.typ, c.value = l.typ.Elem, m.valueAt(object)
	case shapeLock:
		if value := m.heap[object+ownedValue:][:1]; inHeap(value[0]) && m.layoutAt(value[0]).typ != nil {
			c.typ, c.value = m.layoutAt(value[0]).typ, value
			if c.typ.Kind == ir.Record {
				c.value = m.heap[value[0]+1:]
			}
		}
	case shapeCell:
		state := m.heap[object+ownedValue]
		if t, left := m.field(state, "left"); t != nil {
			c.typ, c.value, c.count = t, left, int(left[0])
		} else if t, head := m.field(state, "head"); t != nil {
			_, count := m.field(state, "count")
			_, closed := m.field(state, "closed")
			c = contents{typ: t, value: head, queue: true, count: int(count[0]), closed: closed[0] != 0}
		} else if t, held := m.field(state, "held"); t != nil {
			c.typ, c.value = m.field(held[0], "value")
		}
	}
	return c
}

// field returns the type and the words of an object's field, or nil.
func (m *machine) field(object word, name string) (*ir.Type, []word) {
	if !inHeap(object) || m.layoutAt(object).typ == nil {
		return nil, nil
	}
	l := m.layoutAt(object)
	value := m.heap[object+1+truth(l.counted):]
	for _, f := range l.typ.Fields {
		if f.Name == name {
			return f.Type, value
		}
		value = value[m.width(f.Type):]
	}
	return nil, nil
}

func (m *machine) formatContents(c contents) string {
	if c.typ == nil {
		return ""
	}
	if !c.queue {
		return m.format(c.typ, c.value, formatDepth)
	}
	var items []string
	for node := c.value[0]; node != 0; {
		t, value := m.field(node, "value")
		if t == nil || len(items) == formatItems {
			items = append(items, "... "+strconv.Itoa(c.count)+" in all")
			break
		}
		_, next := m.field(node, "next")
		items, node = append(items, m.format(t, value, formatDepth-1)), next[0]
	}
	text := "[" + strings.Join(items, ", ") + "]"
	if c.closed {
		text += ", closed"
	}
	return text
}
