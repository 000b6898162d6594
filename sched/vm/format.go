package vm

import (
	"math"
	"strconv"
	"strings"

	"pepcheck/compiler/ir"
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
	case kind > ir.Buffer:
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
		case t.Cases != nil && f.Case != name, t.Library && strings.HasPrefix(f.Name, "_"):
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
