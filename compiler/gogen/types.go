package gogen

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
)

var basicTypes = [...]string{
	ir.Bool: "bool", ir.I8: "int8", ir.I16: "int16", ir.I32: "int32", ir.I64: "int64",
	ir.U8: "uint8", ir.U16: "uint16", ir.U32: "uint32", ir.U64: "uint64",
	ir.F32: "float32", ir.F64: "float64", ir.Text: "[]byte",
}

// goType returns the Go type of the values of t.
func (g *generator) goType(t *ir.Type) string {
	switch t.Kind {
	case ir.Object, ir.Buffer, ir.Lock, ir.Cell:
		return "*" + g.typeNames[t.ID]
	case ir.Atomic:
		switch atomicFormOf(t) {
		case wordForm:
			return "*rt.Word"
		case pointerForm:
			return "*rt.Pointer"
		}
		return "*rt.Box[" + g.goType(t.Elem) + "]"
	case ir.Condition:
		return "*rt.Condition"
	case ir.Thread:
		return "*rt.Thread"
	case ir.Timer:
		return "*rt.Timer"
	case ir.Fiber:
		return "*rt.Fiber"
	}
	if t.ID < 0 {
		return basicTypes[t.Kind]
	}
	return g.typeNames[t.ID]
}

func isInterface(t *ir.Type) bool { return t.Kind == ir.Any || t.Kind == ir.Function }

// Whoever calls through an interface passes all the hidden arguments.
const hiddenParameters = "_t *rt.Thread, _at *rt.Site, _depth int32"

// invokeSignature returns the method by which a Function is called, and the
// names of its parameters.
func (g *generator) invokeSignature(params []*ir.Type, result *ir.Type) (signature string, names []string) {
	signature = "Invoke(" + hiddenParameters
	for i, param := range params {
		names = append(names, "_"+strconv.Itoa(i+1))
		signature += ", " + names[i] + " " + g.goType(param)
	}
	return signature + ")" + g.resultType(result), names
}

func (g *generator) resultType(t *ir.Type) string {
	if t == nil {
		return ""
	}
	return " " + g.goType(t)
}

// kernelFields selects the runtime's part of an object that owns a value. If that
// were embedded, Go would compile a wrapper for each method of each such type.
var kernelFields = map[ir.Kind]string{ir.Lock: ".Lock", ir.Cell: ".Cell"}

func (g *generator) declareTypes(w *bytes.Buffer) {
	for _, t := range g.program.Types {
		name := g.typeNames[t.ID]
		switch t.Kind {
		case ir.Record, ir.Object, ir.Buffer:
			g.declareStruct(w, t)
		case ir.Any:
			fmt.Fprintf(w, "\ntype %s = any\n", name)
		case ir.Function:
			signature, _ := g.invokeSignature(t.Params, t.Result)
			fmt.Fprintf(w, "\ntype %s = interface{ %s }\n", name, signature)
		case ir.Lock:
			fmt.Fprintf(w, "\ntype %s struct {\n\tLock rt.Lock\n\tValue %s\n}\n", name, g.goType(t.Elem))
		case ir.Cell:
			fmt.Fprintf(w, "\ntype %s struct {\n\tCell rt.Cell\n\tValue %s\n}\n", name, g.goType(t.Elem))
		default:
			if t.Kind <= ir.Text {
				fmt.Fprintf(w, "\ntype %s %s\n", name, basicTypes[t.Kind])
			}
		}
	}
}

func (g *generator) declareStruct(w *bytes.Buffer, t *ir.Type) {
	name := g.typeNames[t.ID]
	fmt.Fprintf(w, "\ntype %s struct {\n", name)
	if t.Kind == ir.Object && !g.Debug {
		w.WriteString("\trt.Identity\n")
	}
	for i, declared := range t.Fields {
		goType := g.goType(declared.Type)
		if g.embedded[field{t, i}] {
			goType = g.typeNames[declared.Type.ID]
		}
		fmt.Fprintf(w, "\t%s %s\n", g.fieldNames[t.ID][i], goType)
	}
	if t.Kind == ir.Buffer {
		fmt.Fprintf(w, "\tItems []%s\n", g.goType(t.Elem))
	}
	if t.Counted && t.Kind != ir.Record {
		w.WriteString("\trefs rt.Count\n")
	} else if t.Kind == ir.Object && size(t.Fields) == 0 {
		w.WriteString("\t_ byte // gives each object an address of its own\n")
	}
	w.WriteString("}\n")

	if t.Counted && t.Kind != ir.Record {
		drop := ""
		if t.Drop != nil && g.needs[t.Drop.ID].reached {
			drop = g.call(t.Drop, "_at", "_depth", "_0")
		}
		fmt.Fprintf(w, "\nfunc (_0 *%s) Counter() *rt.Count { return &_0.refs }\n", name)
		fmt.Fprintf(w, "\nfunc (_0 *%s) Drop(%s) { %s }\n", name, hiddenParameters, drop)
	}
	if fn := t.Invoke; fn != nil {
		signature, names := g.invokeSignature(paramTypes(fn)[1:], fn.Result)
		call := g.call(fn, "_at", "_depth", append([]string{"_0"}, names...)...)
		if !g.needs[fn.ID].reached {
			call = `panic("unreachable")`
		} else if fn.Result != nil {
			call = "return " + call
		}
		fmt.Fprintf(w, "\nfunc (_0 *%s) %s { %s }\n", name, signature, call)
	}
}

func paramTypes(fn *ir.Func) []*ir.Type {
	types := make([]*ir.Type, len(fn.Params))
	for i, param := range fn.Params {
		types[i] = param.Type
	}
	return types
}

// size returns a bound on the bytes that these fields take.
func size(fields []ir.Field) (bytes int) {
	for _, field := range fields {
		bytes += sizeOf(field.Type)
	}
	return bytes
}

func sizeOf(t *ir.Type) int {
	switch {
	case t.Kind == ir.Record:
		return size(t.Fields)
	case t.Kind == ir.Text:
		return 24
	case isInterface(t):
		return 16
	}
	return 8
}

// literal returns a composite literal of t. Its fields may be nil.
func (g *generator) literal(t *ir.Type, fields []string, count string) string {
	var parts []string
	for i, value := range fields {
		parts = append(parts, g.fieldNames[t.ID][i]+": "+value)
	}
	if t.Counted && t.Kind != ir.Record {
		if t.Shared {
			count += ", Shared: true"
		}
		parts = append(parts, "refs: rt.Count{"+count+"}")
	}
	return g.typeNames[t.ID] + "{" + strings.Join(parts, ", ") + "}"
}

type staticKey struct {
	t    *ir.Type
	bits uint64
}

func (g *generator) static(t *ir.Type, bits uint64) string {
	name, ok := g.statics[staticKey{t, bits}]
	if !ok {
		// This spelling is neither mangle's nor a temporary's.
		name = fmt.Sprintf("static%dΩ", len(g.statics))
		g.statics[staticKey{t, bits}] = name
		var fields []string
		if len(t.Fields) > 0 {
			fields = []string{g.constant(&ir.Const{Type: t.Fields[0].Type, Bits: bits})}
		}
		fmt.Fprintf(&g.variables, "\nvar %s = %s\n", name, g.literal(t, fields, "Static: true"))
	}
	return "&" + name
}

// constant returns an expression that can be assigned to c's type, but may have
// no type of its own.
func (g *generator) constant(c *ir.Const) string {
	switch kind := c.Type.Kind; {
	case c.Static != nil:
		return g.static(c.Static, c.Bits)
	case kind == ir.Bool || kind.IsInteger():
		return c.String()
	case kind.IsFloat():
		// Go's constants have no infinities, NaN or negative zero.
		f := math.Float64frombits(c.Bits)
		if kind == ir.F32 {
			f = float64(float32(f))
		}
		if math.IsInf(f, 0) || math.IsNaN(f) || f == 0 && math.Signbit(f) {
			return fmt.Sprintf("%s(math.Float64frombits(%#x))", g.goType(c.Type), c.Bits)
		}
		return strconv.FormatFloat(f, 'g', -1, 64)
	case kind == ir.Text && c.Text != "":
		return "prim.Text(" + strconv.Quote(c.Text) + ")"
	case kind == ir.Record:
		return "(" + g.literal(c.Type, nil, "") + ")"
	}
	return "nil"
}

// typed returns value converted to t, for a place where Go would infer the type.
func (g *generator) typed(t *ir.Type, value string) string {
	if goType := g.goType(t); goType[0] != '*' {
		return goType + "(" + value + ")"
	}
	return "(" + g.goType(t) + ")(" + value + ")"
}
