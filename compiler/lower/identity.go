package lower

import (
	"maps"
	"slices"

	"pepcheck/internal/ir"
)

// A deterministic scheduler has no addresses to hash. So each object whose hash the
// program can see gets a serial number when it is made, from which the library derives
// the hash (prelude/draws.pep). That tells apart states that would otherwise be one, so
// other objects go without: a hash table works as well if all its keys hash alike.

// The library functions that this file knows.
const (
	drawLayout = "_draw_layout" // the only user of serial numbers
	tableSpot  = "_spot"        // how a table hashes a key
)

// numberObjects gives serial numbers to the objects that need them.
func (l *lowerer) numberObjects(program *ir.Program) {
	funcs := slices.Collect(maps.Values(l.funcs))
	at := slices.IndexFunc(funcs, func(f *ir.Func) bool { return f.Library && f.Short == drawLayout })
	if at < 0 {
		return
	}
	hashed := map[*ir.Type]bool{}
	for _, f := range reachable(program, tableSpot) {
		ir.Walk(f.Body, func(s ir.Stmt) {
			if t := hashedType(s); t != nil && !hashed[t] {
				hashed[t], t.Fields = true, append(t.Fields, ir.Field{Name: ir.SerialField, Type: ir.Basic(ir.U64)})
			}
		})
	}
	if len(hashed) == 0 {
		funcs[at].Body = []ir.Stmt{&ir.Return{Value: integer(ir.U64, 0)}}
		return
	}
	for _, f := range reachable(program, "") {
		f.Body = expand(f.Body, func(s ir.Stmt) []ir.Stmt {
			if made, ok := s.(*ir.New); ok && hashed[made.Dst.Type] {
				return numbered(f, made)
			} else if hashed[hashedType(s)] {
				return readingSerial(f, s.(*ir.Builtin))
			}
			return []ir.Stmt{s}
		})
	}
}

// hashedType returns the type of the object whose identity s hashes, or nil.
func hashedType(s ir.Stmt) *ir.Type {
	if b, ok := s.(*ir.Builtin); ok && b.Op == ir.IdentityHash && b.Dst != nil && b.Args[0].OperandType().Kind == ir.Object {
		return b.Args[0].OperandType()
	}
	return nil
}

func serialOf(object *ir.Local) ir.Place {
	return ir.Place{Local: object, Path: []ir.Selector{{Field: len(object.Type.Fields) - 1}}}
}

func numbered(f *ir.Func, made *ir.New) []ir.Stmt {
	draw := &ir.Builtin{At: made.At, Dst: f.Temporary(ir.Basic(ir.U64)), Op: ir.Unique}
	if made.Fields == nil {
		return []ir.Stmt{draw, made, &ir.Store{At: made.At, Place: serialOf(made.Dst), Src: draw.Dst}}
	}
	made.Fields = append(made.Fields, draw.Dst)
	return []ir.Stmt{draw, made}
}

func readingSerial(f *ir.Func, hash *ir.Builtin) []ir.Stmt {
	at, object, test := hash.At, f.Temporary(hash.Args[0].OperandType()), f.Temporary(ir.Basic(ir.Bool))
	return []ir.Stmt{
		&ir.Move{At: at, Dst: object, Src: hash.Args[0]}, hash,
		&ir.Builtin{At: at, Dst: test, Op: ir.Draws},
		&ir.If{At: at, Cond: test, Then: []ir.Stmt{
			&ir.Binary{At: at, Dst: test, Op: ir.Ne, X: object, Y: zero(object.Type)},
			&ir.If{At: at, Cond: test, Then: []ir.Stmt{&ir.Load{At: at, Dst: hash.Dst, Place: serialOf(object)}}},
		}},
	}
}

// expand replaces each statement that has no others in it.
func expand(body []ir.Stmt, with func(ir.Stmt) []ir.Stmt) (out []ir.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *ir.If:
			s.Then, s.Else = expand(s.Then, with), expand(s.Else, with)
		case *ir.Block:
			s.Body = expand(s.Body, with)
		}
		out = append(out, with(s)...)
	}
	return out
}

// reachable lists the functions that can run, short of the library function named barrier.
func reachable(program *ir.Program, barrier string) (funcs []*ir.Func) {
	seen := map[*ir.Func]bool{nil: true}
	reach := func(more ...*ir.Func) {
		for _, f := range more {
			if !seen[f] && (!f.Library || f.Short != barrier) {
				seen[f], funcs = true, append(funcs, f)
			}
		}
	}
	reach(program.Init, program.Main)
	for i := 0; i < len(funcs); i++ {
		ir.Walk(funcs[i].Body, func(s ir.Stmt) {
			switch s := s.(type) {
			case *ir.Call:
				reach(s.Func)
			case *ir.New:
				reach(s.Dst.Type.Invoke, s.Dst.Type.Drop)
			}
			ir.Operands(s, func(x *ir.Operand) {
				if c, ok := (*x).(*ir.Const); ok && c.Static != nil {
					reach(c.Static.Invoke)
				}
			})
		})
	}
	return funcs
}
