package machine

import (
	"math"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A value in a report shows this many levels, items of a list, and characters of a text.
const (
	FormatDepth = 2
	formatItems = 6
	formatText  = 60
)

// Format shows a value much as the user would write it.
func (m *Machine) Format(t *ir.Type, value []word, depth int) string {
	switch kind := t.Kind; {
	case kind == ir.Record:
		return m.formatFields(t, value, depth)
	case kind == ir.Bool:
		return strconv.FormatBool(value[0] != 0)
	case kind.IsFloat():
		return string(prim.TextOfFloat(math.Float64frombits(value[0]), 32<<(kind-ir.F32), -1))
	case kind == ir.Text:
		if text := []rune(string(m.Text(value[0]))); len(text) > formatText {
			return strconv.Quote(string(text[:formatText])) + "..."
		}
		return strconv.Quote(string(m.Text(value[0])))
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
	case kind > ir.Buffer, value[0]&mem.TagMask == mem.TagPin:
		return t.Name
	}
	l, object := m.LayoutOf(value[0]), m.Object(value[0])
	if t.Kind == ir.Buffer {
		return m.formatBuffer(t.Elem, value[0], depth)
	}
	return m.formatFields(l.Type, object[1+mem.Truth(l.Counted):], depth)
}

func caseName(t *ir.Type, value word) string {
	for _, c := range t.Cases {
		if c.Value == int64(value) {
			return c.Name
		}
	}
	return t.Name
}

func (m *Machine) formatBuffer(elem *ir.Type, buffer word, depth int) string {
	var items []string
	for i := range m.Object(buffer)[mem.BufferLength] {
		if i == formatItems {
			items = append(items, "...")
			break
		}
		items = append(items, m.Format(elem, m.elements(buffer, i, 1), depth-1))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (m *Machine) formatFields(t *ir.Type, value []word, depth int) string {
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
			return m.Format(f.Type, value, depth)
		case t.Cases != nil && f.Case != name, t.Library && strings.HasPrefix(f.Name, "_"), f.Name == ir.SerialField:
		case depth <= 0 || len(items) == formatItems:
			return name + "(" + strings.Join(append(items, "..."), ", ") + ")"
		default:
			items = append(items, m.Format(f.Type, value, depth-1))
		}
		value = value[m.Width(f.Type):]
	}
	if len(items) == 0 {
		return name
	}
	return name + "(" + strings.Join(items, ", ") + ")"
}

// The Contents of a kernel object. Those of a cell are found by the names of the
// fields in the library's channel and counters.
type Contents struct {
	Typ    *ir.Type // of value; nil if there is nothing to show
	Value  []word
	queue  bool // value is the first node of a list
	Count  int
	Closed bool
}

func (m *Machine) Contents(object word) (c Contents) {
	if object == 0 {
		return c
	}
	switch l := m.LayoutAt(object); l.Shape {
	case bytecode.ShapeAtomic:
		c.Typ, c.Value = l.Type.Elem, m.ValueAt(object)
	case bytecode.ShapeLock:
		if value := m.Heap[object+mem.OwnedValue:][:1]; mem.InHeap(value[0]) && m.LayoutAt(value[0]).Type != nil {
			c.Typ, c.Value = m.LayoutAt(value[0]).Type, value
			if c.Typ.Kind == ir.Record {
				c.Value = m.Heap[value[0]+1:]
			}
		}
	case bytecode.ShapeCell:
		state := m.Heap[object+mem.OwnedValue]
		if t, left := m.Field(state, "left"); t != nil {
			c.Typ, c.Value, c.Count = t, left, int(left[0])
		} else if t, head := m.Field(state, "head"); t != nil {
			_, count := m.Field(state, "count")
			_, closed := m.Field(state, "closed")
			c = Contents{Typ: t, Value: head, queue: true, Count: int(count[0]), Closed: closed[0] != 0}
		} else if t, held := m.Field(state, "held"); t != nil {
			c.Typ, c.Value = m.Field(held[0], "value")
		}
	}
	return c
}

// Field returns the type and the words of an object's field, or nil.
func (m *Machine) Field(object word, name string) (*ir.Type, []word) {
	if !mem.InHeap(object) || m.LayoutAt(object).Type == nil {
		return nil, nil
	}
	l := m.LayoutAt(object)
	value := m.Heap[object+1+mem.Truth(l.Counted):]
	for _, f := range l.Type.Fields {
		if f.Name == name {
			return f.Type, value
		}
		value = value[m.Width(f.Type):]
	}
	return nil, nil
}

func (m *Machine) FormatContents(c Contents) string {
	if c.Typ == nil {
		return ""
	}
	if !c.queue {
		return m.Format(c.Typ, c.Value, FormatDepth)
	}
	var items []string
	for node := c.Value[0]; node != 0; {
		t, value := m.Field(node, "value")
		if t == nil || len(items) == formatItems {
			items = append(items, "... "+strconv.Itoa(c.Count)+" in all")
			break
		}
		_, next := m.Field(node, "next")
		items, node = append(items, m.Format(t, value, FormatDepth-1)), next[0]
	}
	text := "[" + strings.Join(items, ", ") + "]"
	if c.Closed {
		text += ", closed"
	}
	return text
}
