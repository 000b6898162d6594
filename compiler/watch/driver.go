package watch

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// Driver returns a program that shares the code of a watched one, and makes one
// call at a time on one object, for ever. Before each it logs an empty line, and
// then reads ENTRY and ARGUMENTS from its Choose steps (see Words.Choices). The
// first entry must be a constructor.
func Driver(watched *ir.Program) *ir.Program {
	p := *watched
	p.Funcs, p.Types = slices.Clip(p.Funcs), slices.Clip(p.Types)
	b := newFunction(&p, "main", integer)
	b.serve(nil)
	status := b.temp(integer) // never computed, but every function must have a caller
	b.fn.Body = append(b.out, &ir.Call{Dst: status, Func: watched.Main}, &ir.Return{Value: status})
	p.Main = b.fn
	return &p
}

// serve reads and makes one call: of a method of object, or of a constructor if
// that is nil, after which it serves the new object.
func (b *builder) serve(object *ir.Local) {
	b.print(sched.MadeStream)
	wanted := b.decode(long)
	for i, entry := range b.program.Log.Entries {
		if entry.Constructor != (object == nil) || object != nil && entry.Owner != object.Type {
			continue
		}
		b.when(b.binary(ir.Eq, wanted, number(int64(i))), func() {
			call := &ir.Call{Func: entry.Func}
			if entry.Constructor {
				call.Dst = b.temp(entry.Owner)
			} else {
				call.Args = []ir.Operand{object}
			}
			for _, t := range entry.Params {
				call.Args = append(call.Args, b.decode(t))
			}
			if entry.Factory != nil {
				call.Func, call.Args = entry.Factory, nil
			}
			if b.emit(call); entry.Constructor {
				b.emit(&ir.Block{Loop: true, Body: b.nested(func() { b.serve(call.Dst) })})
			}
		})
	}
}
