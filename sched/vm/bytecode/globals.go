package bytecode

import "pepcheck/internal/ir"

// GlobalOffset returns where g starts in the object of the module variables, or in a thread's record.
func (p *Program) GlobalOffset(g *ir.Global) int32 { return p.globalOffsets[g.ID] }
