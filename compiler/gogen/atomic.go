package gogen

import (
	"fmt"
	"strings"

	"pepcheck/internal/ir"
)

// An atomicForm is the type of the runtime that stands for an Atomic.
type atomicForm uint8

const (
	wordForm    atomicForm = iota // numbers and Bool
	pointerForm                   // references that are one pointer, without a count
	boxForm                       // the rest
)

func atomicFormOf(t *ir.Type) atomicForm {
	switch elem := t.Elem; {
	case elem.Kind <= ir.F64:
		return wordForm
	case elem.Kind.IsReference() && !elem.Counted && !isInterface(elem):
		return pointerForm
	}
	return boxForm
}

var atomicMethods = map[ir.Intrinsic]string{
	ir.AtomicLoad: "Load", ir.AtomicStore: "Store", ir.AtomicReplace: "Replace", ir.AtomicExchange: "Exchange",
	ir.CompareExchange: "CompareExchange",
	ir.FetchAdd:        "Add", ir.FetchSub: "Sub", ir.FetchAnd: "And", ir.FetchOr: "Or", ir.FetchXor: "Xor",
}

func (f *function) atomic(s *ir.Builtin) {
	if s.Op == ir.AtomicNew {
		f.newAtomic(s)
		return
	}
	t, object := s.Args[0].OperandType(), f.typedValue(s.Args[0]).operand()
	method, args := "Contents", []string(nil)
	if s.Op != ir.Contents {
		if method, args = atomicMethods[s.Op], []string{"_t", f.at()}; method == "" {
			panic(fmt.Sprintf("gogen: unknown intrinsic %q", s.Op))
		}
	}
	for _, arg := range s.Args[1:] {
		args = append(args, f.encode(t, arg))
	}
	call := fmt.Sprintf("%s.%s(%s)", object, method, strings.Join(args, ", "))
	if s.Dst != nil && s.Op != ir.CompareExchange {
		call = f.decode(t, call)
	}
	f.perform(s.Dst, call)
}

func (f *function) newAtomic(s *ir.Builtin) {
	if s.Dst == nil {
		return
	}
	t := s.Dst.Type
	switch value := f.encode(t, s.Args[0]); atomicFormOf(t) {
	case wordForm:
		f.compute(s.Dst, atom("rt.NewWord(%s)", value))
	case pointerForm:
		f.compute(s.Dst, atom("rt.NewPointer(%s)", value))
	case boxForm:
		f.compute(s.Dst, atom("rt.NewBox(%s, &%s)", value, f.traitsOf(t.Elem)))
	}
}

// encode returns a value in the form that an atomic of type t keeps.
func (f *function) encode(t *ir.Type, value ir.Operand) string {
	kind := t.Elem.Kind
	if c, ok := value.(*ir.Const); ok && kind.IsInteger() {
		if shift := 64 - kind.Bits(); shift != 0 {
			return fmt.Sprintf("%d<<%d", c.Bits<<shift>>shift, shift)
		}
		return fmt.Sprint(c.Bits)
	}
	x := f.typedValue(value).text
	switch form := atomicFormOf(t); {
	case form == pointerForm:
		return "unsafe.Pointer(" + x + ")"
	case form == boxForm:
		return x
	case kind.IsInteger() && kind.Bits() < 64:
		return fmt.Sprintf("uint64(%s)<<%d", x, 64-kind.Bits())
	}
	return bitsOf(kind, x)
}

// bitsOf returns a number or Bool as a uint64.
func bitsOf(kind ir.Kind, x string) string {
	switch kind {
	case ir.Bool:
		return "rt.Bit(" + x + ")"
	case ir.F32:
		return "uint64(math.Float32bits(" + x + "))"
	case ir.F64:
		return "math.Float64bits(" + x + ")"
	}
	return "uint64(" + x + ")"
}

// decode undoes encode.
func (g *generator) decode(t *ir.Type, x string) string {
	switch kind := t.Elem.Kind; {
	case atomicFormOf(t) == boxForm:
		return x
	case kind == ir.Bool:
		return x + " != 0"
	case kind == ir.F32:
		return "math.Float32frombits(uint32(" + x + "))"
	case kind == ir.F64:
		return "math.Float64frombits(" + x + ")"
	case kind.IsInteger() && kind.Bits() < 64:
		x = fmt.Sprintf("%s >> %d", x, 64-kind.Bits())
	}
	return g.typed(t.Elem, x)
}

// traitsOf returns a variable that holds the rt.Traits of t.
func (g *generator) traitsOf(t *ir.Type) string {
	if name, ok := g.traits[t]; ok {
		return name
	}
	same, alive, retains := []string{"true"}, []string{"true"}, []string(nil)
	g.eachPart(t, "", func(part *ir.Type, path string) {
		switch {
		case part.Kind.IsFloat():
			same = append(same, bitsOf(part.Kind, "_1"+path)+" == "+bitsOf(part.Kind, "_2"+path))
		case part.Kind == ir.Text:
			same = append(same, fmt.Sprintf("prim.TextEqual(_1%[1]s, _2%[1]s)", path))
		default:
			same = append(same, fmt.Sprintf("_1%[1]s == _2%[1]s", path))
		}
		if part.Counted {
			alive = append(alive, fmt.Sprintf("(_1%[1]s == nil || rt.Alive(_1%[1]s))", path))
			retains = append(retains, retain(part, "_1"+path))
		}
	})
	name, goType := fmt.Sprintf("traits%dΩ", len(g.traits)), g.goType(t)
	g.traits[t] = name
	fmt.Fprintf(&g.variables, "\nvar %s = rt.Traits[%s]{\n", name, goType)
	fmt.Fprintf(&g.variables, "\tSame: func(_1, _2 %s) bool { return %s },\n", goType, strings.Join(same, " && "))
	if retains != nil {
		fmt.Fprintf(&g.variables, "\tAlive: func(_1 %s) bool { return %s },\n", goType, strings.Join(alive, " && "))
		fmt.Fprintf(&g.variables, "\tRetain: func(_1 %s) { %s },\n", goType, strings.Join(retains, "; "))
	}
	g.variables.WriteString("}\n")
	return name
}

// eachPart visits the parts of a value that are not Records, with their selectors.
func (g *generator) eachPart(t *ir.Type, path string, visit func(*ir.Type, string)) {
	if t.Kind != ir.Record {
		visit(t, path)
		return
	}
	for i, field := range t.Fields {
		g.eachPart(field.Type, path+"."+g.fieldNames[t.ID][i], visit)
	}
}
