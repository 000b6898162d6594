package types

import (
	"fmt"

	"pepcheck/internal/source"
)

// An obstacle is why some storage cannot be changed.
type obstacle struct {
	what     string      // as in "const variable '%s'", where name, if any, goes in
	declared source.Span // of a const
	name     string
}

// A mutation is a call on a [Value] receiver, which matters if the callee turns
// out to change it.
type mutation struct {
	caller   *Func // set if the receiver is part of the caller's own
	obstacle obstacle
	at       source.Span
	origin   *origin
	earlier  *mutation // of the same callee
}

const (
	constVariable = "const variable '%s'"
	constField    = "const field '%s'"
)

func (o obstacle) String() string {
	if o.name == "" {
		return o.what
	}
	return fmt.Sprintf(o.what, o.name)
}

func (r *report) explain(o obstacle) {
	if o.declared.IsValid() {
		r.note(o.declared, "'%s' declared const here", o.name)
	}
}

// storage follows e through [Value]s to where it is stored. It reports whether
// that is the receiver of the function at hand, and what forbids changing it.
func (b *body) storage(e Expr) (own bool, o obstacle) {
	temporary := obstacle{what: "a temporary value"}
	switch e := e.(type) {
	case *LocalRef:
		switch l := e.Local; {
		case l.snapshot:
			return false, temporary
		case l.source != nil:
			return false, obstacle{what: "'%s' because a closure captures it", name: l.Name}
		case l.Const:
			return false, obstacle{constVariable, l.Span, l.Name}
		case l == b.fn.This && !l.Type.Value:
			return false, obstacle{what: "'this'"}
		}
		return e.Local == b.fn.This, obstacle{}
	case *GlobalRef:
		if e.Global.isConst {
			return false, obstacle{constVariable, e.Global.Span, e.Global.Name}
		}
		return false, obstacle{}
	case *FieldRef:
		if e.X.Type().Value {
			own, o = b.storage(e.X)
		}
		switch {
		case e.X.Type().Kind == Tuple:
			o = obstacle{what: "an element of a tuple"}
		case e.Field.Const && (b.fn.Kind != Constructor || !isThis(e.X)):
			o = obstacle{constField, e.Field.Span, e.Field.Name}
		}
		return own, o
	}
	return false, temporary
}

// assignable reports whether the place e may be assigned, and notes that it is.
func (b *body) assignable(e Expr) bool {
	at := e.Pos()
	switch e := e.(type) {
	case *LocalRef:
		if l := e.Local; l.captured != nil && l.source == nil && !l.Const {
			b.reportCaptured(l, at)
			return false
		} else if l.assigned == nil {
			l.assigned = e
		}
	case *GlobalRef, *FieldRef:
	default:
		if !isBad(e) {
			b.errorf(at, "cannot assign to this expression")
		}
		return false
	}
	own, o := b.storage(e)
	if o.what != "" {
		b.errorf(at, "cannot assign to %s", o).explain(o)
		return false
	}
	b.fn.Mutates = b.fn.Mutates || own
	return !isBad(e)
}

func (b *body) reportCaptured(l *Local, assignment source.Span) {
	b.errorf(assignment, "cannot assign to '%s' because a closure captures it", l.Name).
		note(l.captured.Span, "captured here; a closure keeps a copy, so the variable must not change").
		note(source.Span{}, "copy '%s' to a new variable, and let the closure use that", l.Name)
}

func (b *body) noteValueCall(f *Func, receiver Expr, at source.Span) {
	own, o := b.storage(receiver)
	if inLibrary(at) {
		o = obstacle{}
	}
	if b.dry || !own && o.what == "" {
		return
	}
	f.calls = &mutation{obstacle: o, at: at, origin: b.origin, earlier: f.calls}
	if own {
		f.calls.caller = b.fn
	}
}

// inferMutation spreads Mutates from methods to those that call them on `this`,
// and reports the calls that would change what cannot be changed.
func (c *checker) inferMutation() {
	var work []*Func
	for _, f := range c.out.Funcs {
		if f.Mutates && f.calls != nil {
			work = append(work, f)
		}
	}
	for i := 0; i < len(work); i++ {
		for m := work[i].calls; m != nil; m = m.earlier {
			if m.obstacle.what != "" {
				c.within(m.origin, func() {
					c.errorf(m.at, "'%s' changes its receiver, so it cannot be called on %s", work[i].Name, m.obstacle).explain(m.obstacle)
				})
			} else if !m.caller.Mutates {
				m.caller.Mutates = true
				work = append(work, m.caller)
			}
		}
	}
}
