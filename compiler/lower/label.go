package lower

import (
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// nameOf returns the variable or field that e reads, or the collection that it
// is an element of, or "".
func nameOf(e types.Expr) string {
	switch e := e.(type) {
	case *types.LocalRef:
		return e.Local.Name
	case *types.GlobalRef:
		return e.Global.Name
	case *types.FieldRef:
		return e.Field.Name
	case *types.Call:
		if e.Func.Name == "[]" {
			return nameOf(e.Args[0])
		}
	}
	return ""
}

// argumentNames says what to call a kernel object that is made for each parameter
// of fn; the receiver is parameter -1. The library's methods put it in their
// receiver, and its other functions in their result.
func (f *function) argumentNames(fn *types.Func, args []types.Expr) func(param int) string {
	name := f.name
	if fn.Kind == types.Method && nameOf(args[0]) != "" {
		name = nameOf(args[0])
	}
	return func(param int) string {
		switch {
		case param < 0 && fn.Library && fn.Name == "value":
			return f.name // a Result only passes its payload on
		case param < 0:
			return ""
		case fn.Library:
			return name
		}
		return fn.Params[param].Name
	}
}

// labelResult names the kernel objects that a call of fn has made, in the user's code
// or the installed library.
func (f *function) labelResult(fn *types.Func, result ir.Operand) {
	modelled := f.library && (!f.at.IsValid() || !f.at.File.Installed)
	if modelled || !fn.Library || result == nil || !f.funcFacts[fn].makesKernelObject.holds {
		return
	}
	t, name := resultOf(fn), f.name
	if name == "" && t.Name == "Result" {
		name = t.Args[0].Name
	} else if name == "" {
		name = t.Name
	}
	f.label(f.root(result), t, name, nil)
}

// label names each kernel object in the t at p that is reached through the
// library's structs, other than the enclosing ones.
func (f *function) label(p ir.Place, t *types.Type, name string, enclosing []*types.Type) {
	if !hasKernelObject(t, enclosing) {
		return
	}
	x := f.load(p)
	inside := func() {
		if t.Kind == types.Builtin {
			f.emit(&ir.Label{At: f.here(), X: x, Name: name})
		}
		for _, member := range allFields(t) {
			f.label(field(f.root(x), f.layoutOf(t).slot(member)), member.Type, name, append(enclosing, t))
		}
	}
	if t.IsReference() {
		f.when(f.notNull(x), inside)
	} else {
		inside()
	}
}

func hasKernelObject(t *types.Type, enclosing []*types.Type) bool {
	if t.Kind == types.Builtin {
		return ownsValue(t) || t.Name == "__condition" || t.Name == "__thread" || t.Name == "__fiber"
	}
	return t.Library && !slices.Contains(enclosing, t) && slices.ContainsFunc(allFields(t), func(member *types.Field) bool {
		return hasKernelObject(member.Type, append(enclosing, t))
	})
}
