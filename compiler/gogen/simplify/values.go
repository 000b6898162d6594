package simplify

import "pepcheck/internal/ir"

// A value is a number for the result of a computation. Equal numbers mean equal
// results, at the statement that is being simplified.
type value int32

// A term is how a value comes about.
type term struct {
	kind termKind
	x, y value
	n    int // an operator, a field or a function
	op   ir.Intrinsic
	t    *ir.Type // of the result, where the rest leaves it open
}

type termKind uint8

const (
	opaque    termKind = iota
	pair               // x and y, as part of a longer term
	equal              // x == y, of which a constant is y
	negation           // !x
	operation          // operator n on x and y
	converted          // x as t
	instance           // whether x is a t
	part               // field n of the record x
	address            // field n or element y of what x refers to; without x, global n
	content            // what is at address x, in epoch y
	called             // function n, or op, on x in epoch y
)

// facts is what holds at one statement. Each change is logged, so that what was
// learned in a branch can be forgotten after it.
type facts struct {
	terms     []term // by value
	numbers   map[term]value
	constants map[ir.Const]value
	holders   map[value]*ir.Local // a local that once held each, and may still

	locals map[*ir.Local]value
	known  map[value]*ir.Const

	// Memory changes from one epoch to the next. A type has the epoch of its latest
	// change, as has anything; nil has the latest of all.
	epochs map[*ir.Type]value

	undo []func()
}

func newFacts() *facts {
	return &facts{
		terms: []term{{}}, numbers: map[term]value{}, constants: map[ir.Const]value{}, holders: map[value]*ir.Local{},
		locals: map[*ir.Local]value{}, known: map[value]*ir.Const{}, epochs: map[*ir.Type]value{},
	}
}

func set[K, V comparable](f *facts, m map[K]V, key K, to V) {
	if old := m[key]; old != to {
		m[key], f.undo = to, append(f.undo, func() { m[key] = old })
	}
}

// rewind forgets all but the first n changes.
func (f *facts) rewind(n int) {
	for ; len(f.undo) > n; f.undo = f.undo[:len(f.undo)-1] {
		f.undo[len(f.undo)-1]()
	}
}

func (f *facts) fresh() value {
	f.terms = append(f.terms, term{})
	return value(len(f.terms) - 1)
}

func (f *facts) number(t term) value {
	v, ok := f.numbers[t]
	if !ok {
		v = f.fresh()
		f.numbers[t], f.terms[v] = v, t
	}
	return v
}

func (f *facts) constant(c ir.Const) value {
	v, ok := f.constants[c]
	if !ok {
		v = f.fresh()
		f.constants[c], f.known[v] = v, &c
	}
	return v
}

func (f *facts) truth(b bool) value {
	c := ir.Const{Type: ir.Basic(ir.Bool)}
	if b {
		c.Bits = 1
	}
	return f.constant(c)
}

func (f *facts) of(operand ir.Operand) value {
	if c, ok := operand.(*ir.Const); ok {
		return f.constant(*c)
	}
	local := operand.(*ir.Local)
	if f.locals[local] == 0 {
		f.assign(local, f.fresh())
	}
	return f.locals[local]
}

func (f *facts) ofAll(operands []ir.Operand) (all value) {
	for _, operand := range operands {
		all = f.number(term{kind: pair, x: all, y: f.of(operand)})
	}
	return all
}

// assign notes that a local holds v. Of those that do, the first with a name is
// the one to read.
func (f *facts) assign(local *ir.Local, v value) {
	if holder := f.holder(v); holder == nil || holder.Name == "" && local.Name != "" {
		set(f, f.holders, v, local)
	}
	set(f, f.locals, local, v)
}

func (f *facts) holder(v value) *ir.Local {
	if local := f.holders[v]; local != nil && f.locals[local] == v {
		return local
	}
	return nil
}

// operand returns a constant or local of type t that has v, or nil.
func (f *facts) operand(v value, t *ir.Type) ir.Operand {
	if c := f.known[v]; c != nil && c.Type == t && t.Kind != ir.Record {
		return c
	}
	// To test again is cheaper than to keep the outcome. And only a size that is read
	// afresh shows Go that its own check of an index is needless.
	if how := f.terms[v]; how.kind == equal || how.kind == negation || how.op == ir.BufferSize {
		return nil
	}
	if local := f.holder(v); local != nil && local.Type == t {
		return local
	}
	return nil
}

// equality returns x == y, which are not floats.
func (f *facts) equality(x, y value) value {
	a, b := f.known[x], f.known[y]
	switch {
	case x == y:
		return f.truth(true)
	case a != nil && b != nil:
		return f.truth(a.Bits == b.Bits && a.Static == b.Static)
	case a != nil:
		x, y = y, x
	}
	return f.number(term{kind: equal, x: x, y: y})
}

func (f *facts) not(x value) value {
	if c := f.known[x]; c != nil {
		return f.truth(c.Bits == 0)
	}
	return f.number(term{kind: negation, x: x})
}

func (f *facts) isNull(x value, t *ir.Type) value {
	return f.equality(x, f.constant(ir.Const{Type: t}))
}

// learn notes how a test has come out.
func (f *facts) learn(test value, outcome bool) {
	if f.known[test] != nil {
		return
	}
	set(f, f.known, test, f.known[f.truth(outcome)])
	if t := f.terms[test]; t.kind == negation {
		f.learn(t.x, !outcome)
	}
}

// change starts a new epoch for a type, or for anything.
func (f *facts) change(t *ir.Type) {
	now := f.fresh()
	set(f, f.epochs, t, now)
	set(f, f.epochs, nil, now)
}

// epoch returns the latest in which values of type t may have changed in memory.
func (f *facts) epoch(t *ir.Type) value {
	if t.Kind == ir.Record {
		return f.epochs[nil]
	}
	return max(f.epochs[t], f.epochs[anything])
}
