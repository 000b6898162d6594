package safety

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

func newError(at source.Span, format string, args ...any) source.Diagnostic {
	return source.Diagnostic{Severity: source.Error, Code: Code, Span: at, Message: fmt.Sprintf(format, args...)}
}

func note(at source.Span, format string, args ...any) source.Note {
	return source.Note{Span: at, Message: fmt.Sprintf(format, args...)}
}

var nowhere source.Span

// maxSteps is how many calls deep an explanation goes.
const maxSteps = 8

func (w *walker) report(d source.Diagnostic, notes ...source.Note) {
	// A default argument can put library code in a function of the user's.
	if !isUsers(w.fn.Func) || !d.Span.IsValid() || d.Span.File.Library {
		return
	}
	d.Notes = append(d.Notes, notes...)
	if owner := w.fn.Owner; len(w.fn.TypeArgs) > 0 || owner != nil && len(owner.Args) > 0 {
		d.Notes = append(d.Notes, note(w.fn.Span, "in '%s'", w.fn.Func))
	}
	w.errors = append(w.errors, d)
}

// quote returns an expression's source, cut short if it would swamp a message.
func quote(x types.Expr) string {
	const limit = 60
	if !x.Pos().IsValid() {
		return "..."
	}
	text := x.Pos().Text()
	if end := strings.IndexAny(text, "\r\n"); end >= 0 || len(text) > limit {
		if end < 0 || end > limit {
			end = limit
		}
		return strings.ToValidUTF8(text[:end], "") + "..."
	}
	return text
}

// methodName narrows the span of "receiver.method(...)" to the method's name.
func methodName(x types.Expr, whole source.Span) source.Span {
	call, ok := x.(*types.Call)
	if !ok || call.Func.This == nil {
		return whole
	}
	receiver := call.Args[0].Pos()
	if receiver.File != whole.File || receiver.End < whole.Start || receiver.End >= whole.End {
		return whole
	}
	rest := source.Span{File: whole.File, Start: receiver.End, End: whole.End}
	offset := strings.Index(rest.Text(), call.Func.Name)
	if offset < 0 {
		return whole
	}
	rest.Start += int32(offset)
	rest.End = rest.Start + int32(len(call.Func.Name))
	return rest
}

// describeLock names a lock after the receiver in its header, as in "names.lock()".
func describeLock(header types.Expr) (string, source.Span) {
	at := methodName(header, header.Pos())
	if at != header.Pos() {
		return quote(header.(*types.Call).Args[0]), at
	}
	return quote(header), at
}

func (l *lock) note() source.Note { return note(l.at, "locked here") }

func (w *walker) reportCrossing(place, v *region, x types.Expr, via *step) {
	what := quote(x)
	var d source.Diagnostic
	var advice string
	switch {
	case v.lock == nil:
		d = newError(x.Pos(), "'%s' cannot move into the value locked by '%s'", what, place.lock.name)
		d.Notes = []source.Note{place.lock.note()}
		advice = "the locked value cannot share it with the rest of the program; pass"
	case place.lock == nil:
		d = newError(x.Pos(), "'%s' is part of the value locked by '%s' and cannot outlive the lock", what, v.lock.name)
		d.Notes = []source.Note{v.lock.note()}
		advice = "no part of the locked value may be kept outside the block; take"
	default:
		d = newError(x.Pos(), "'%s' is part of the value locked by '%s' and cannot move into the value locked by '%s'", what, v.lock.name, place.lock.name)
		d.Notes = []source.Note{note(v.lock.at, "'%s' is locked here", v.lock.name), note(place.lock.at, "'%s' is locked here", place.lock.name)}
		advice = "two locked values cannot share it; pass"
	}
	for n := 0; via != nil && !via.in.Library && n < maxSteps; via, n = via.next, n+1 {
		d.Notes = append(d.Notes, note(via.at, "'%s' links it with another of its inputs here", via.in))
	}
	if x.Type().Kind == types.Function {
		w.report(d, note(nowhere, "a function value shares what it captures; capture only thread-safe values, and give it a 'shared' type"))
		return
	}
	w.report(d, note(nowhere, "'%s' is not thread-safe, so %s 'copy(%s)'", x.Type(), advice, what))
}

func (w *walker) reportReturn(x types.Expr, l *lock) {
	w.report(newError(x.Pos(), "'%s' is part of the value locked by '%s' and cannot be returned from the block", quote(x), l.name),
		l.note(), note(nowhere, "return 'copy(%s)' instead", quote(x)))
}

func (w *walker) reportCapture(x types.Expr, l *lock) {
	w.report(newError(x.Pos(), "closure captures '%s', which is part of the value locked by '%s'", quote(x), l.name),
		l.note(), note(nowhere, "the closure could be called after the lock is released; capture a variable that holds 'copy(%s)'", quote(x)))
}

func (w *walker) reportUseAfterMove(x *types.LocalRef, moved source.Span) {
	w.report(newError(x.Span, "'%s' is used after its value was moved", x.Local.Name),
		note(moved, "'%s' was moved here; assign it a new value before using it again", x.Local.Name))
}

func (w *walker) reportImmovable(x types.Expr, why string, notes ...source.Note) {
	w.report(newError(x.Pos(), "'%s' cannot be moved: %s", quote(x), why), notes...)
}

func (w *walker) reportShared(x *types.LocalRef, r *region) {
	advice := note(nowhere, "'move' needs the only reference to a value and to all that it reaches; pass 'copy(%s)' instead", x.Local.Name)
	if holder := w.holderOf(r); holder != nil {
		w.reportImmovable(x, fmt.Sprintf("'%s' also references its value", holder.Name), note(holder.Span, "'%s' is declared here", holder.Name), advice)
	} else {
		w.reportImmovable(x, "its value shares objects with the rest of the program", advice)
	}
}

// holderOf returns a named variable that refers to a region, or nil.
func (w *walker) holderOf(root *region) *types.Local {
	i := slices.IndexFunc(w.scope, func(local *types.Local) bool {
		return local.Name != "" && w.variables[local].value.find(func(r *region) bool { return r == root }) != nil
	})
	if i < 0 {
		return nil
	}
	return w.scope[i]
}

func (w *walker) reportNotNew(x types.Expr, param *types.Local, v value) {
	what := quote(x)
	d := newError(x.Pos(), "'%s' is not a new value, but parameter '%s' takes a value that nothing else references", what, param.Name)
	d.Notes = append([]source.Note{note(param.Span, "'%s' is declared [Move] here", param.Name)}, w.whyNotFresh(x)...)
	if convert, ok := x.(*types.Convert); ok {
		x = convert.X
	}
	if _, isVariable := x.(*types.LocalRef); isVariable && v.find(func(r *region) bool { return isForeign(r) || r.holders > 1 }) == nil {
		d.Fix = "move(" + what + ")"
		w.report(d, note(nowhere, "hand it over with 'move(%s)', or pass a new value, such as 'copy(%s)'", what, what))
	} else {
		w.report(d, note(nowhere, "pass a new value, such as 'copy(%s)'", what))
	}
}

// whyNotFresh points into the function whose call gave a value that is not new.
func (w *walker) whyNotFresh(x types.Expr) []source.Note {
	switch x := x.(type) {
	case *types.Invoke:
		return []source.Note{note(x.F.Pos(), "the result of a function value is never new")}
	case *types.Closure:
		return []source.Note{note(nowhere, "the closure captures a value that is not thread-safe")}
	case *types.Call:
		if x.Func.Library {
			return nil
		}
		facts := w.factsOf(x.Func)
		for _, s := range facts.slots[facts.operands:] {
			if s.stale.IsValid() && s.class < facts.operands {
				return []source.Note{note(s.stale, "'%s' does not return a new value: this return shares its inputs", quote(x))}
			} else if s.stale.IsValid() {
				return []source.Note{note(s.stale, "'%s' does not return a new value: something else may reference this", quote(x))}
			}
		}
	}
	return nil
}

func (w *walker) reportNotWritten(x types.Expr, param *types.Local) {
	w.report(newError(x.Pos(), "the argument for '%s' must be a closure written at the call", param.Name),
		note(param.Span, "'%s' is declared [Locked] here, so its body is checked as a lock body", param.Name))
}

func strayGuard(at source.Span, guard *types.Type) source.Diagnostic {
	d := newError(at, "'%s' can only be the scope of a 'with' block", guard)
	d.Notes = []source.Note{note(nowhere, "a guard must end with its block; write 'with (var value = ...) { ... }'")}
	return d
}
