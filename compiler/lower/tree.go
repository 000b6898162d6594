package lower

import (
	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
)

// intrinsicName returns the name of the intrinsic that n calls, or "".
func intrinsicName(n tree.Node) string {
	if call, ok := n.(*types.Call); ok && call.Func.Intrinsic {
		return call.Func.Name
	}
	return ""
}

// changedLocal returns the local whose own storage n itself changes, or nil.
func changedLocal(n tree.Node) *types.Local {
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
	tree.Walk(e, func(n tree.Node) { changes = changes || changedLocal(n) != nil })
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
