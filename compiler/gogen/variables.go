package gogen

import "pepcheck/internal/ir"

// A variable is what is known of one local.
type variable struct {
	name          string
	reads, writes int   // in the IR; a parameter's argument counts as a write
	home          *spot // the statement that it is declared at or before; nil for a parameter
	defined       bool  // that statement assigns it, and can declare it with :=

	declaration int  // index of the line that declares it, or 0
	used        bool // the Go code reads it
}

// A spot is a statement within the nest of statement lists.
type spot struct {
	stmt   ir.Stmt
	list   *ir.Stmt // identifies the list by its first element
	parent *spot
	depth  int
}

// survey counts the uses of each local and finds its home: the innermost list
// that holds them all. Go's escape analysis can keep an object on the stack only
// if the variable is declared in the same loop as the object is made.
func (f *function) survey(body []ir.Stmt, parent *spot, depth int) {
	for _, s := range body {
		here := &spot{stmt: s, list: &body[0], parent: parent, depth: depth}
		ir.Uses(s, func(local *ir.Local) { f.mention(local, here, false).reads++ })
		if dst := ir.Dst(s); dst != nil {
			f.mention(dst, here, true).writes++
		}
		if root := ir.ChangedRoot(s); root != nil {
			f.mention(root, here, false).writes += 2 // never the only write
		}
		switch s := s.(type) {
		case *ir.If:
			f.survey(s.Then, here, depth+1)
			f.survey(s.Else, here, depth+1)
		case *ir.Block:
			f.survey(s.Body, here, depth+1)
		case *ir.Break:
			f.left[s.Target] = true
		}
	}
}

func (f *function) mention(local *ir.Local, here *spot, assigns bool) *variable {
	v := &f.variables[local.ID]
	switch {
	case local.ID < len(f.Params):
	case v.home == nil:
		v.home, v.defined = here, assigns
	default:
		for v.home.list != here.list {
			if v.home.depth >= here.depth {
				v.home, v.defined = v.home.parent, false
			} else {
				here = here.parent
			}
		}
	}
	return v
}
