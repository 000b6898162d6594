package simplify

import "pepcheck/internal/ir"

// maxSplit is the most fields of a record that is split, since each use of the
// whole then names them all.
const maxSplit = 8

// A splitter holds the locals that stand for the fields of each split record.
type splitter struct {
	fn    *ir.Func
	parts map[*ir.Local][]*ir.Local
}

// split replaces each temporary record that is assigned in parts, such as a guard
// or an iterator whose methods have been inlined, by its fields.
func split(fn *ir.Func) {
	changed, lent := make([]bool, len(fn.Locals)), make([]bool, len(fn.Locals))
	ir.Walk(fn.Body, func(s ir.Stmt) {
		if root := ir.ChangedRoot(s); root != nil {
			_, call := s.(*ir.Call)
			changed[root.ID], lent[root.ID] = true, lent[root.ID] || call || len(ir.PlaceOf(s).Path) == 0
		}
	})
	sp := splitter{fn, map[*ir.Local][]*ir.Local{}}
	for _, local := range fn.Locals[len(fn.Params):] {
		if changed[local.ID] && !lent[local.ID] && local.Name == "" && len(local.Type.Fields) <= maxSplit {
			for _, field := range local.Type.Fields {
				sp.parts[local] = append(sp.parts[local], fn.Temporary(field.Type))
			}
		}
	}
	if len(sp.parts) > 0 {
		fn.Body = sp.list(fn.Body)
	}
}

func (sp splitter) list(body []ir.Stmt) (out []ir.Stmt) {
	for _, s := range body {
		at := ir.At{Span: s.Pos()}
		join := func(local *ir.Local) *ir.Local {
			if sp.parts[local] == nil {
				return local
			}
			whole := &ir.New{At: at, Dst: sp.fn.Temporary(local.Type)}
			for _, part := range sp.parts[local] {
				whole.Fields = append(whole.Fields, part)
			}
			out = append(out, whole)
			return whole.Dst
		}
		ir.Operands(s, func(operand *ir.Operand) {
			if local, ok := (*operand).(*ir.Local); ok {
				*operand = join(local)
			}
		})
		if place := ir.PlaceOf(s); place != nil && len(place.Path) == 0 {
			place.Local = join(place.Local)
		} else if place != nil && sp.parts[place.Local] != nil {
			place.Local, place.Path = sp.parts[place.Local][place.Path[0].Field], place.Path[1:]
		}
		switch s := s.(type) {
		case *ir.If:
			s.Then, s.Else = sp.list(s.Then), sp.list(s.Else)
		case *ir.Block:
			s.Body = sp.list(s.Body)
		}
		out = append(out, s)
		if parts := sp.parts[ir.Dst(s)]; parts != nil {
			whole := sp.fn.Temporary(ir.Dst(s).Type)
			*ir.DstSlot(s) = whole
			for i, part := range parts {
				out = append(out, &ir.Load{At: at, Dst: part, Place: ir.Place{Local: whole, Path: []ir.Selector{{Field: i}}}})
			}
		}
	}
	return out
}
