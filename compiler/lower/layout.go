package lower

import (
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// A layout ties an IR type to the tree's types. Counting and copying go by the
// tree's, which tell a weak reference from a strong one.
type layout struct {
	ir     *ir.Type
	source *types.Type   // nil for a box or closure
	fields []*types.Type // one for each of ir.Fields
	slots  [][]int       // by case (0 outside enums) and field: the index in fields, or erased
	weak   bool          // a weak reference may outlive the object
}

const (
	erased  = -1 // the slot of a field that is void, or erasable and never named
	tagSlot = 0  // where an enum holds its case
)

// typeOf returns the IR's type for t, or nil for void.
func (l *lowerer) typeOf(t *types.Type) *ir.Type {
	switch {
	case t.Kind == types.Void:
		return nil
	case t.Kind <= types.F64:
		return ir.Basic(ir.Kind(t.Kind))
	case isBuiltin(t, "__text"):
		return ir.Basic(ir.Text)
	case isBuiltin(t, "__weak"):
		return l.typeOf(t.Args[0])
	}
	return l.layoutOf(t).ir
}

// typesOf is typeOf for each type that is not void.
func (l *lowerer) typesOf(list []*types.Type) []*ir.Type {
	var out []*ir.Type
	for _, t := range list {
		if t.Kind != types.Void {
			out = append(out, l.typeOf(t))
		}
	}
	return out
}

func (l *lowerer) layoutOf(t *types.Type) *layout {
	if shape := l.layouts[t]; shape != nil {
		return shape
	}
	out := &ir.Type{Name: t.String(), Labels: t.Labels(), Library: t.Library, Counted: t.IsReference() && l.counted(t)}
	shape := &layout{ir: out, source: t, weak: l.useType(t).weak}
	l.layouts[t] = shape
	for _, c := range t.Cases {
		out.Cases = append(out.Cases, ir.Case{Name: c.Name, Value: c.Value})
	}
	switch t.Kind {
	case types.PlainEnum:
		out.Kind = ir.Kind(t.Repr.Kind)
	case types.Trait:
		out.Kind = ir.Any
	case types.Function:
		out.Kind, out.Params, out.Result = ir.Function, l.typesOf(t.Params), l.typeOf(t.Result)
	case types.Builtin:
		out.Kind = builtinKind(t.Name)
		if len(t.Args) > 0 {
			if out.Elem = l.typeOf(t.Args[0]); out.Elem == nil {
				out.Elem = ir.Basic(ir.Bool)
			}
		}
	default:
		l.layOutFields(shape, t)
	}
	l.addDrop(shape)
	return shape
}

func builtinKind(name string) ir.Kind {
	names := []string{"__buffer", "__atomic", "__lock", "__condition", "__cell", "__thread", "__timer", "__fiber"}
	index := slices.Index(names, name)
	if index < 0 {
		panic("lower: unknown built-in type " + name)
	}
	return ir.Buffer + ir.Kind(index)
}

func (l *lowerer) layOutFields(shape *layout, t *types.Type) {
	shape.ir.Kind = ir.Record
	if t.IsReference() {
		shape.ir.Kind, shape.ir.Shared = ir.Object, t.ThreadSafe()
	}
	add := func(fields []*types.Field, caseName string) {
		slots := make([]int, len(fields))
		for i, field := range fields {
			if slots[i] = erased; !field.Erasable() || l.named[field] {
				slots[i] = l.addField(shape, ir.Field{Name: field.Name, Case: caseName}, field.Type)
			}
		}
		shape.slots = append(shape.slots, slots)
	}
	if t.Kind != types.Enum {
		add(t.Fields, "")
		return
	}
	l.addField(shape, ir.Field{Name: "case"}, types.Basic(types.I32))
	for _, c := range t.Cases {
		add(c.Fields, c.Name)
	}
}

func (l *lowerer) addField(shape *layout, field ir.Field, t *types.Type) (slot int) {
	if field.Type = l.typeOf(t); field.Type == nil {
		return erased
	}
	shape.ir.Fields = append(shape.ir.Fields, field)
	shape.fields = append(shape.fields, t)
	return len(shape.fields) - 1
}

func (shape *layout) slot(field *types.Field) int {
	if field.Case != nil {
		return shape.slots[field.Case.Index][field.Index]
	}
	return shape.slots[0][field.Index]
}

// objectOf returns the object that a trait value holding a t refers to.
func (l *lowerer) objectOf(t *types.Type) *layout {
	if t.IsReference() {
		return l.layoutOf(t)
	}
	shape := l.boxes[t]
	if shape == nil {
		facts := l.useType(t)
		shape = &layout{ir: &ir.Type{Kind: ir.Object, Name: t.String(), Library: t.Library, Counted: facts.box.holds}, weak: facts.weak}
		l.boxes[t] = shape
		l.addField(shape, ir.Field{Name: "value"}, t)
		l.addDrop(shape)
	}
	return shape
}

// closureOf returns the object that holds the captures of fn.
func (l *lowerer) closureOf(fn *types.Func) *layout {
	if shape := l.closures[fn]; shape != nil {
		return shape
	}
	facts := l.funcFacts[fn]
	shape := &layout{ir: &ir.Type{Kind: ir.Object, Name: fn.String(), Library: fn.Library, Counted: facts.counted.holds}}
	l.closures[fn] = shape
	safe := true
	for _, capture := range fn.Captures {
		l.addField(shape, ir.Field{Name: capture.Name}, capture.Type)
		safe = safe && capture.Type.ThreadSafe()
	}
	shape.ir.Shared = safe || facts.shared
	shape.ir.Invoke = l.function(fn)
	l.addDrop(shape)
	return shape
}

// A leaf is a field, possibly inside inline fields, that is not itself split up.
type leaf struct {
	path []ir.Selector
	t    *types.Type
}

// leaves lists the wanted fields of shape in order, looking inside those that
// are inline unless whole says otherwise. An enum's are those of all its cases:
// the unused ones are zero, so nobody needs to look at the case.
func (l *lowerer) leaves(shape *layout, want, whole func(*types.Type) bool) []leaf {
	var found []leaf
	var search func(shape *layout, path []ir.Selector)
	search = func(shape *layout, path []ir.Selector) {
		for i, t := range shape.fields {
			if !want(t) {
				continue
			}
			path := append(slices.Clip(path), ir.Selector{Field: i})
			if t.Value && (whole == nil || !whole(t)) {
				search(l.layoutOf(t), path)
			} else {
				found = append(found, leaf{path, t})
			}
		}
	}
	search(shape, nil)
	return found
}

// firstCase returns the default of a plain enum that has no case valued 0.
func (l *lowerer) firstCase(t *types.Type) *ir.Const {
	if t.Kind != types.PlainEnum || len(t.Cases) == 0 || slices.ContainsFunc(t.Cases, func(c *types.Case) bool { return c.Value == 0 }) {
		return nil
	}
	return &ir.Const{Type: l.typeOf(t), Bits: uint64(t.Cases[0].Value)}
}

// nonZeroDefaults lists the parts of a struct or tuple whose default is not zero.
func (l *lowerer) nonZeroDefaults(t *types.Type) []leaf {
	if t.Kind != types.Struct && t.Kind != types.Tuple {
		return nil
	}
	return l.leaves(l.layoutOf(t), func(part *types.Type) bool {
		return part.Value && part.Kind != types.Enum || l.firstCase(part) != nil
	}, nil)
}
