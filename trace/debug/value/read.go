package value

import (
	"slices"
	"strings"

	"pepcheck/compiler/gogen"
	"pepcheck/internal/ir"
	"pepcheck/trace/debug/target"
)

// A place is memory that holds a value of an IR type. The zero place is a field
// that is not there, as those of type void are not.
type place struct {
	code *gogen.Output
	typ  *ir.Type
	target.Memory
}

func (p place) fieldAt(i int) place { return place{p.code, p.typ.Fields[i].Type, p.FieldAt(i)} }

func (p place) field(path ...string) place {
	for _, name := range path {
		if p.typ == nil {
			break
		}
		i := slices.IndexFunc(p.typ.Fields, func(f ir.Field) bool { return f.Name == name })
		if i < 0 {
			return place{}
		}
		p = p.fieldAt(i)
	}
	return p
}

// owned returns the value of a Lock or Cell.
func (p place) owned() place { return place{p.code, p.typ.Elem, p.Field("Value")} }

// read returns the value, or one that says why it has none: what cannot be read would pass for zero.
func (p place) read() Value {
	v := p.decode()
	if err := p.Fault(); err != nil {
		return Value{Type: v.Type, text: "<unreadable: " + err.Error() + ">"}
	}
	return v
}

func (p place) decode() Value {
	t := p.typ
	switch {
	case t == nil:
		return Value{Type: "void", text: "void"}
	case t.Kind < ir.Text:
		return scalar(t, p.Uint())
	case t.Kind == ir.Text:
		return stringOf(p.Len(), p.Prefix)
	case t.Kind.IsReference() && p.Uint() == 0:
		return Value{Type: t.Name, text: "null", null: true}
	}
	v := Value{text: t.Name}
	switch t.Kind {
	case ir.Record, ir.Object:
		v = p.composite()
	case ir.Function:
		v.text = "a function"
	case ir.Any:
		pointer, name := p.Concrete()
		if concrete := p.code.Types[strings.TrimPrefix(name, "main.")]; concrete != nil {
			return place{p.code, concrete, pointer}.read()
		}
	}
	if v.Type = t.Name; t.Kind == ir.Object {
		v.address = p.Uint()
	}
	return v
}

// scalar takes the bits of a number, bool or plain enum.
func scalar(t *ir.Type, bits uint64) Value {
	v := numberOf(t.Kind, bits).value()
	v.Type = t.Name
	if name := caseName(t, int64(v.number.bits)); name != "" {
		v.text, v.enumCase = baseName(t)+"."+name, name
	}
	return v
}

func caseName(t *ir.Type, tag int64) string {
	for _, c := range t.Cases {
		if c.Value == tag {
			return c.Name
		}
	}
	return ""
}

// baseName returns a type's name without its module and type arguments; "" for a tuple.
func baseName(t *ir.Type) string {
	name, _, _ := strings.Cut(t.Name, "<")
	if strings.HasPrefix(name, "(") {
		return ""
	}
	return name[strings.LastIndex(name, ".")+1:]
}

func (p place) composite() Value {
	t := p.typ
	if len(t.Fields) == 1 && t.Fields[0].Type.Name == t.Name && t.Fields[0].Type.Kind != ir.Object {
		return p.fieldAt(0).read() // a box
	}
	if t.Library {
		if v, known := p.library(); known {
			return v
		}
	}
	v := Value{text: baseName(t), shape: record}
	if v.text == "" {
		v.shape, v.labels = tuple, t.Labels
	}
	if t.Cases != nil {
		v.enumCase = caseName(t, p.FieldAt(0).Int())
		v.text, v.shape = v.text+"."+v.enumCase, tuple
	}
	var shown []int
	for i, f := range t.Fields {
		if f.Case == v.enumCase && (!t.Library || !strings.HasPrefix(f.Name, "_")) {
			shown = append(shown, i)
		}
	}
	if v.count = len(shown); v.count == 0 {
		v.shape = simple
	}
	v.parts = func(yield func(Variable) bool) {
		for _, i := range shown {
			if !yield(Variable{Name: t.Fields[i].Name, Value: p.fieldAt(i).read()}) {
				return
			}
		}
	}
	return v
}
