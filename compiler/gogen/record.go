package gogen

import (
	"fmt"
	"strings"

	"pepcheck/internal/ir"
)

// record translates RecordCall and RecordReturn.
func (f *function) record(s *ir.Builtin) {
	last, method := len(s.Args)-1, "RecordReturn($0"
	if s.Op == ir.RecordCall {
		method = "RecordCall((*rt.Cell)(unsafe.Pointer($0)), $1, $2"
	}
	value := "0"
	if c, ok := s.Args[last].(*ir.Const); !ok || c.Bits != 0 || c.Text != "" || c.Static != nil {
		value = f.token(s.Args[last].OperandType(), f.variable(s.Args[last]))
	}
	f.effect("if rt.Recording != nil { _t.%s, %s) }", f.expand(method, s.Args[:last]), value)
}

// token returns an int64 expression that stands for a value in a history: an
// integer itself, the address of an object, or a mix of a record's fields. It is
// the same before and after the value goes through a channel.
func (f *function) token(t *ir.Type, value string) string {
	var parts []string
	f.eachPart(t, value, func(t *ir.Type, part string) {
		form := "rt.Token(%s)"
		switch {
		case t.Kind.IsInteger():
			form = "int64(%s)"
		case t.Kind.IsFloat():
			form = "int64(math.Float64bits(float64(%s)))"
		case t.Kind == ir.Text:
			form = "int64(prim.TextHash(%s))"
		}
		parts = append(parts, fmt.Sprintf(form, part))
	})
	return "rt.MixTokens(" + strings.Join(parts, ", ") + ")"
}
