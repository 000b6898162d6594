package lower

import (
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// A node is a statement or expression of the typed tree.
type node interface{ Pos() source.Span }

// walk calls visit for n and for every statement and expression inside it. It
// does not enter the functions that closures are made of.
func walk(n node, visit func(node)) {
	if n == nil {
		return
	}
	visit(n)
	switch n := n.(type) {
	case *types.FieldRef:
		walk(n.X, visit)
	case *types.Make:
		walkAll(n.Args, visit)
	case *types.Call:
		walkAll(n.Args, visit)
	case *types.New:
		walkAll(n.Args, visit)
	case *types.Dispatch:
		walkAll(n.Args, visit)
	case *types.Invoke:
		walk(n.F, visit)
		walkAll(n.Args, visit)
	case *types.Closure:
		walkAll(n.Captures, visit)
	case *types.Convert:
		walk(n.X, visit)
	case *types.Unary:
		walk(n.X, visit)
	case *types.Binary:
		walkAll([]node{n.X, n.Y}, visit)
	case *types.Cond:
		walkAll([]node{n.If, n.Then, n.Else}, visit)
	case *types.Assign:
		walkAll([]node{n.Value, n.Target}, visit)
	case *types.Seq:
		walkAll(n.Stmts, visit)
		walk(n.Value, visit)
	case *types.Is:
		walk(n.X, visit)
		walkPattern(n.Pattern, visit)
	case *types.MatchExpr:
		walkMatch(n.Subject, n.Arms, visit)
	case *types.Block:
		walkAll(n.Stmts, visit)
	case *types.Let:
		walk(n.Value, visit)
	case *types.Eval:
		walk(n.X, visit)
	case *types.If:
		walkAll([]node{n.Cond, n.Then, optional(n.Else)}, visit)
	case *types.While:
		walkAll([]node{n.Cond, n.Body}, visit)
	case *types.Return:
		walk(n.Value, visit)
	case *types.Match:
		walkMatch(n.Subject, n.Arms, visit)
	case *types.With:
		walkAll([]node{n.Init, n.Enter, n.Body, optional(n.Else), n.Exit}, visit)
	}
}

func optional(b *types.Block) node {
	if b == nil {
		return nil
	}
	return b
}

func walkAll[N node](nodes []N, visit func(node)) {
	for _, n := range nodes {
		walk(n, visit)
	}
}

func walkMatch(subject types.Expr, arms []*types.Arm, visit func(node)) {
	walk(subject, visit)
	for _, arm := range arms {
		for _, p := range arm.Patterns {
			walkPattern(p, visit)
		}
		walkAll([]node{arm.Guard, optional(arm.Body), arm.Value}, visit)
	}
}

func walkPattern(p types.Pattern, visit func(node)) {
	eachBind(p, func(b *types.Bind) { walk(b.Test, visit) })
}

func eachBind(p types.Pattern, visit func(*types.Bind)) {
	switch p := p.(type) {
	case *types.Bind:
		visit(p)
	case *types.Parts:
		for _, field := range p.Fields {
			eachBind(field, visit)
		}
	case *types.Downcast:
		eachBind(p.Then, visit)
	}
}

// intrinsicName returns the name of the intrinsic that n calls, or "".
func intrinsicName(n node) string {
	if call, ok := n.(*types.Call); ok && call.Func.Intrinsic {
		return call.Func.Name
	}
	return ""
}

// changedLocal returns the local whose own storage n itself changes, or nil.
func changedLocal(n node) *types.Local {
	var target types.Expr
	switch n := n.(type) {
	case *types.Assign:
		target = n.Target
	case *types.Call:
		if n.Func.Mutates || intrinsicName(n) == "move" {
			target = n.Args[0]
		}
	}
	for {
		switch e := target.(type) {
		case *types.LocalRef:
			return e.Local
		case *types.FieldRef:
			if e.X.Type().IsReference() {
				return nil
			}
			target = e.X
		default:
			return nil
		}
	}
}

// changesLocals reports whether evaluating e may change any local.
func changesLocals(e types.Expr) (changes bool) {
	walk(e, func(n node) { changes = changes || changedLocal(n) != nil })
	return changes
}

// isPlace reports whether e is storage that can be assigned.
func isPlace(e types.Expr) bool {
	switch e := e.(type) {
	case *types.LocalRef, *types.GlobalRef:
		return true
	case *types.FieldRef:
		return e.X.Type().IsReference() || isPlace(e.X)
	}
	return false
}

// isBuiltin reports whether t is the [__Builtin] struct with this name.
func isBuiltin(t *types.Type, name string) bool { return t.Kind == types.Builtin && t.Name == name }

// ownsValue reports whether t is a kernel object with a value inside.
func ownsValue(t *types.Type) bool {
	return isBuiltin(t, "__atomic") || isBuiltin(t, "__lock") || isBuiltin(t, "__cell")
}

// allFields returns the fields of a struct or tuple, or of each case of an enum.
func allFields(t *types.Type) []*types.Field {
	if t.Kind != types.Enum {
		return t.Fields
	}
	var fields []*types.Field
	for _, c := range t.Cases {
		fields = append(fields, c.Fields...)
	}
	return fields
}
