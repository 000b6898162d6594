package watch

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
)

// A value is written as words of 64 bits. A number is one word. A text or buffer
// is its length and then its items, a record is its fields, and an object is 0 if
// it is null, or else 1 and its fields. Three walks follow that form: encode
// and decode, which write code, and Words.Value.

// isData reports whether the values of t are finite trees that mean no more than
// their contents. The types in outer are those that it is part of.
func isData(t *ir.Type, outer []*ir.Type) bool {
	switch {
	case t.Kind <= ir.Text:
		return true
	case slices.Contains(outer, t):
		return false
	case t.Kind == ir.Buffer:
		return isData(t.Elem, append(outer, t))
	case t.Kind > ir.Object, t.Kind == ir.Object && t.Library && !slices.Contains([]string{"String", "Array", "Error"}, bareName(t)):
		return false
	}
	return !slices.ContainsFunc(t.Fields, func(f ir.Field) bool { return isContent(t, f) && !isData(f.Type, append(outer, t)) })
}

func bareName(t *ir.Type) string { return t.Name[:strings.IndexAny(t.Name+"<", "<(")] }

// isContent is false for an array's bookkeeping.
func isContent(t *ir.Type, f ir.Field) bool {
	return !t.Library || bareName(t) != "Array" || f.Type.Kind == ir.Buffer
}

// encode appends the words of x to the text in line.
func (b *builder) encode(line *ir.Local, x ir.Operand) {
	fields := func() {
		whole := b.variable(x)
		for i, f := range whole.Type.Fields {
			if isContent(whole.Type, f) {
				b.encode(line, b.load(fieldOf(whole, i)))
			}
		}
	}
	switch t := x.OperandType(); t.Kind {
	case ir.F32, ir.F64:
		b.encode(line, b.builtin(ir.FloatBits, ulong, b.convert(x, double)))
	case ir.Text:
		size := b.builtin(ir.TextSize, ulong, x)
		b.encode(line, size)
		b.times(size, func(i ir.Operand) { b.encode(line, b.builtin(ir.TextByte, ir.Basic(ir.U8), x, i)) })
	case ir.Buffer:
		buffer, size := b.variable(x), b.builtin(ir.BufferSize, ulong, x)
		b.encode(line, size)
		b.times(size, func(i ir.Operand) { b.encode(line, b.load(ir.Place{Local: buffer, Path: []ir.Selector{{Index: i}}})) })
	case ir.Record:
		fields()
	case ir.Object:
		present := b.binary(ir.Ne, x, &ir.Const{Type: t})
		b.encode(line, present)
		b.when(present, fields)
	default:
		word := b.builtin(ir.TextConcat, text, b.builtin(ir.TextOfLong, text, b.convert(x, long)), &ir.Const{Type: text, Text: " "})
		b.emit(&ir.Move{Dst: line, Src: b.builtin(ir.TextConcat, text, line, word)})
	}
}

// decode makes a value from the words that Words.Choices supplies.
func (b *builder) decode(t *ir.Type) ir.Operand {
	fields := func() *ir.Local {
		var values []ir.Operand
		for _, f := range t.Fields {
			if isContent(t, f) {
				values = append(values, b.decode(f.Type))
			} else {
				values = append(values, &ir.Const{Type: f.Type})
			}
		}
		return b.make(t, values)
	}
	switch t.Kind {
	case ir.Bool:
		return b.binary(ir.Ne, b.decode(long), number(0))
	case ir.F32, ir.F64:
		return b.convert(b.builtin(ir.FloatOfBits, double, b.decode(ulong)), t)
	case ir.Text:
		bytes := b.decode(b.bytes())
		return b.builtin(ir.TextOfBytes, text, bytes, &ir.Const{Type: ulong}, b.builtin(ir.BufferSize, ulong, bytes))
	case ir.Buffer:
		buffer := b.make(t, nil)
		b.times(b.decode(ulong), func(ir.Operand) {
			b.emit(&ir.Builtin{Op: ir.BufferPush, Args: []ir.Operand{buffer, b.decode(t.Elem)}})
		})
		return buffer
	case ir.Record:
		return fields()
	case ir.Object:
		object := b.variable(&ir.Const{Type: t})
		b.when(b.decode(boolean), func() { b.emit(&ir.Move{Dst: object, Src: fields()}) })
		return object
	}
	half := func() ir.Operand {
		choice := b.builtin(ir.Choose, integer, &ir.Const{Type: integer, Bits: math.MaxInt32})
		return b.convert(b.convert(choice, ir.Basic(ir.U32)), long)
	}
	high := b.binary(ir.Shl, half(), number(32))
	return b.convert(b.binary(ir.Or, high, half()), t)
}

// Words is a logged line, or the rest of one. Past its end it reads as zeros.
type Words string

// Next removes one word.
func (w *Words) Next() int64 {
	first, rest, _ := strings.Cut(string(*w), " ")
	*w = Words(rest)
	n, _ := strconv.ParseInt(first, 10, 64) // fails only at the end
	return n
}

// Choices returns the results of the Choose steps in which a Driver reads w.
func (w Words) Choices() (choices []int32) {
	for w != "" {
		n := w.Next()
		choices = append(choices, int32(n>>32), int32(n))
	}
	return choices
}

// A Value is an argument or result.
type Value struct {
	Text string // much as the user would write it

	// Of a Result or Optional, whether it is Err or Empty, and otherwise the Text of
	// what it holds. Of other values, false and Text.
	Absent bool
	Held   string
}

// Values removes one value of each type.
func (w *Words) Values(types []*ir.Type) (texts []string) {
	for _, t := range types {
		texts = append(texts, w.Value(t).Text)
	}
	return texts
}

// Value removes one value of type t.
func (w *Words) Value(t *ir.Type) Value {
	if t.Kind == ir.Record {
		return w.fields(t)
	}
	var shown string
	switch n := w.Next(); {
	case t.Kind == ir.Object && n != 0:
		return w.fields(t)
	case t.Kind == ir.Object:
		shown = "null"
	case t.Kind == ir.Buffer:
		shown = "[" + strings.Join(w.Values(slices.Repeat([]*ir.Type{t.Elem}, int(n))), ", ") + "]"
	case t.Kind == ir.Text:
		bytes := make([]byte, n)
		for i := range bytes {
			bytes[i] = byte(w.Next())
		}
		shown = strconv.Quote(string(bytes))
	case t.Kind == ir.Bool:
		shown = strconv.FormatBool(n != 0)
	case t.Kind.IsFloat():
		shown = strconv.FormatFloat(math.Float64frombits(uint64(n)), 'g', -1, 64)
	case t.Cases != nil:
		shown = caseName(t, n)
	case t.Kind.IsSigned():
		shown = strconv.FormatInt(n, 10)
	default:
		shown = strconv.FormatUint(uint64(n), 10)
	}
	return Value{Text: shown, Held: shown}
}

func caseName(t *ir.Type, value int64) string {
	if i := slices.IndexFunc(t.Cases, func(c ir.Case) bool { return c.Value == value }); i >= 0 {
		return t.Cases[i].Name
	}
	return strconv.FormatInt(value, 10)
}

func (w *Words) fields(t *ir.Type) Value {
	name, fields := bareName(t), t.Fields
	if t.Cases != nil {
		name, fields = caseName(t, w.Next()), fields[1:]
	}
	var parts []string
	for _, f := range fields {
		if !isContent(t, f) {
			continue
		}
		if part := w.Value(f.Type); t.Cases == nil || f.Case == name {
			parts = append(parts, part.Text)
		}
	}
	inner := strings.Join(parts, ", ")
	v := Value{Text: name + "(" + inner + ")"}
	if t.Cases != nil && parts == nil {
		v.Text = name
	} else if t.Library && t.Cases == nil && len(parts) == 1 { // a String, Array or Error
		v.Text = inner
	}
	if v.Held = v.Text; t.Library && t.Cases != nil {
		v.Absent, v.Held = name == "Err" || name == "Empty", inner
	}
	return v
}
