package gogen

import "pepcheck/internal/ir"

// A field is one field of one Object type.
type field struct {
	owner *ir.Type
	index int
}

// lastField returns the field that a place ends in, if it ends in one.
func lastField(p ir.Place) field {
	last := len(p.Path) - 1
	if last < 0 || p.Path[last].Index != nil {
		return field{}
	}
	index := p.Path[last].Field
	p.Path = p.Path[:last]
	return field{p.Type(), index}
}

// embeddedBuffers finds the fields whose Buffer can lie within its owner, which
// saves an allocation for each array and a load for each access: those that only
// a constructor assigns, with a new Buffer that it keeps no other reference to.
func embeddedBuffers(program *ir.Program) map[field]bool {
	embedded, spoiled := map[field]bool{}, map[*ir.Type]bool{}
	for _, fn := range program.Funcs {
		made, uses := map[ir.Operand]bool{}, make([]int, len(fn.Locals))
		ir.Walk(fn.Body, func(s ir.Stmt) {
			ir.Uses(s, func(local *ir.Local) { uses[local.ID]++ })
			if dst := ir.Dst(s); dst != nil {
				uses[dst.ID]++
			}
			if s, ok := s.(*ir.New); ok {
				made[s.Dst] = true
				spoiled[s.Dst.Type] = spoiled[s.Dst.Type] || s.Fields != nil
			}
		})
		ir.Walk(fn.Body, func(s ir.Stmt) {
			store, ok := s.(*ir.Store)
			if !ok || store.Src.OperandType().Kind != ir.Buffer {
				return
			}
			if f := lastField(store.Place); f.owner != nil {
				fresh := fn.Short == "construct" && made[store.Src] && uses[store.Src.(*ir.Local).ID] == 2
				embedded[f], spoiled[f.owner] = true, spoiled[f.owner] || !fresh || f.owner.Kind != ir.Object
			}
		})
	}
	for f := range embedded {
		embedded[f] = !spoiled[f.owner]
	}
	return embedded
}
