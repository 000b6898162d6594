package watch

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

var (
	long    = ir.Basic(ir.I64)
	ulong   = ir.Basic(ir.U64)
	integer = ir.Basic(ir.I32)
	double  = ir.Basic(ir.F64)
	boolean = ir.Basic(ir.Bool)
	text    = ir.Basic(ir.Text)
)

// A builder writes statements for one function. They have no source.
type builder struct {
	program *ir.Program
	fn      *ir.Func
	out     []ir.Stmt
}

func newFunction(program *ir.Program, name string, result *ir.Type) *builder {
	fn := &ir.Func{ID: len(program.Funcs), Name: name, Short: "watch", Result: result, Library: true}
	program.Funcs = append(program.Funcs, fn)
	return &builder{program: program, fn: fn}
}

func number(n int64) ir.Operand { return &ir.Const{Type: long, Bits: uint64(n)} }

func fieldOf(x *ir.Local, index int) ir.Place {
	return ir.Place{Local: x, Path: []ir.Selector{{Field: index}}}
}

func (b *builder) emit(s ir.Stmt) { b.out = append(b.out, s) }

func (b *builder) temp(t *ir.Type) *ir.Local {
	local := &ir.Local{ID: len(b.fn.Locals), Type: t}
	b.fn.Locals = append(b.fn.Locals, local)
	return local
}

// variable returns a new local that starts as x.
func (b *builder) variable(x ir.Operand) *ir.Local {
	local := b.temp(x.OperandType())
	b.emit(&ir.Move{Dst: local, Src: x})
	return local
}

func (b *builder) load(from ir.Place) *ir.Local {
	local := b.temp(from.Type())
	b.emit(&ir.Load{Dst: local, Place: from})
	return local
}

func (b *builder) store(to ir.Place, x ir.Operand) { b.emit(&ir.Store{Place: to, Src: x}) }

func (b *builder) binary(op ir.Operator, x, y ir.Operand) ir.Operand {
	s := &ir.Binary{Op: op, X: x, Y: y}
	if op >= ir.Eq {
		s.Dst = b.temp(boolean)
	} else {
		s.Dst, s.Wrap = b.temp(x.OperandType()), true
	}
	b.emit(s)
	return s.Dst
}

func (b *builder) convert(x ir.Operand, to *ir.Type) ir.Operand {
	if x.OperandType() == to {
		return x
	}
	local := b.temp(to)
	b.emit(&ir.Convert{Dst: local, X: x})
	return local
}

func (b *builder) builtin(op ir.Intrinsic, result *ir.Type, args ...ir.Operand) ir.Operand {
	local := b.temp(result)
	b.emit(&ir.Builtin{Dst: local, Op: op, Args: args})
	return local
}

func (b *builder) make(t *ir.Type, fields []ir.Operand) *ir.Local {
	local := b.temp(t)
	b.emit(&ir.New{Dst: local, Fields: fields})
	return local
}

// nested returns the statements that body writes, without adding them.
func (b *builder) nested(body func()) (inner []ir.Stmt) {
	outer := b.out
	b.out = nil
	body()
	inner, b.out = b.out, outer
	return inner
}

func (b *builder) when(condition ir.Operand, body func()) {
	b.emit(&ir.If{Cond: condition, Then: b.nested(body)})
}

// times runs body for each U64 below count.
func (b *builder) times(count ir.Operand, body func(index ir.Operand)) {
	index, loop := b.variable(&ir.Const{Type: ulong}), &ir.Block{Loop: true}
	loop.Body = b.nested(func() {
		b.when(b.binary(ir.Ge, index, count), func() { b.emit(&ir.Break{Target: loop}) })
		body(index)
		b.emit(&ir.Move{Dst: index, Src: b.binary(ir.Add, index, &ir.Const{Type: ulong, Bits: 1})})
	})
	b.emit(loop)
}

// print logs one line of values.
func (b *builder) print(stream sched.Stream, values ...ir.Operand) {
	line := b.variable(&ir.Const{Type: text})
	for _, x := range values {
		b.encode(line, x)
	}
	b.emit(&ir.Builtin{Op: ir.Print, Args: []ir.Operand{&ir.Const{Type: integer, Bits: uint64(stream)}, line}})
}

// bytes returns the type of a buffer of bytes, which it adds to the program if need be.
func (b *builder) bytes() *ir.Type {
	p, elem := b.program, ir.Basic(ir.U8)
	i := slices.IndexFunc(p.Types, func(t *ir.Type) bool { return t.Kind == ir.Buffer && t.Elem == elem })
	if i < 0 {
		i = len(p.Types)
		p.Types = append(p.Types, &ir.Type{ID: i, Kind: ir.Buffer, Name: "__buffer<byte>", Elem: elem, Library: true})
	}
	return p.Types[i]
}
