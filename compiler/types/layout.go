package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// fieldState is where a field's type comes from.
type fieldState struct {
	decl    syntax.Decl // *syntax.Var or *syntax.Property; nil outside structs
	written syntax.Type // may be nil
	value   syntax.Expr // its initialiser; may be nil
	labels  *labelling  // of its initialiser, if that gives it its type
	busy    bool
}

// Erasable reports whether a program that never names the field may do without it.
func (f *Field) Erasable() bool {
	return f.decl != nil && f.decl.Head().Attrs.Has("__Erasable") && inLibrary(f.Span)
}

// declareParts lists the fields or cases of t, still without their types.
func (c *checker) declareParts(t *Type) {
	if t.decl == nil || t.Fields != nil || t.Cases != nil {
		return
	}
	switch s := t.decl.Decl.(type) {
	case *syntax.Struct:
		for _, m := range s.AllMembers() {
			state, constant := fieldState{decl: m}, t.Shared
			switch m := m.(type) {
			case *syntax.Var:
				constant, state.written, state.value = m.Const, m.Type, m.Value
			case *syntax.Property:
				if !m.Stored {
					continue
				}
				state.written, state.value = m.Type, m.Value
			default:
				continue
			}
			name := m.Head().Name
			t.Fields = append(t.Fields, &Field{Name: name.Text, Index: len(t.Fields), Const: constant, Span: name.At, fieldState: state})
		}
	case *syntax.Enum:
		for i, k := range s.Cases {
			one := &Case{Name: k.Name.Text, Index: i, Value: int64(i), Span: k.Name.At}
			for j, p := range k.Params {
				f := &Field{Name: p.Name.Text, Index: j, Case: one, Const: true, Span: p.Name.At}
				f.written = p.Type
				one.Fields = append(one.Fields, f)
			}
			t.Cases = append(t.Cases, one)
		}
		if t.Kind == PlainEnum {
			c.numberCases(t, s)
		}
	}
}

func (c *checker) numberCases(t *Type, s *syntax.Enum) {
	t.Repr = basic[I32]
	if s.Repr != nil {
		if repr := c.resolve(t.env, s.Repr); repr.Kind.IsInteger() {
			t.Repr = repr
		} else {
			c.errorf(s.Repr.Span(), "an enum is stored as an integer type, not '%s'", repr)
		}
	}
	next, taken := bigOf(0, I64), map[int64]*Case{}
	for i, k := range s.Cases {
		switch value := k.Value.(type) {
		case nil:
		case *syntax.IntLit:
			next = c.intLiteral(value).big()
		case *syntax.CharLit:
			next = bigOf(uint64(value.Value), U8)
		default:
			c.errorf(value.Span(), "the value of an enum case must be an integer or character literal")
		}
		bits, ok := fitBig(next, t.Repr.Kind)
		one := t.Cases[i]
		one.Value = int64(bits)
		if other := taken[one.Value]; !ok {
			c.errorf(one.Span, "the value of '%s' does not fit in '%s'", one.Name, t.Repr)
		} else if other != nil {
			c.errorf(one.Span, "'%s' has the same value as '%s'", one.Name, other.Name)
		}
		taken[one.Value] = one
		next.Add(next, bigOf(1, I64))
	}
}

// fieldType returns the type of a field of t, working it out on first use.
func (c *checker) fieldType(t *Type, f *Field) *Type {
	if f.Type != nil {
		return f.Type
	}
	if f.busy {
		c.errorf(f.Span, "the type of '%s' depends on itself; write it out", f.Name)
		return invalid
	}
	f.busy = true
	found := invalid
	c.nested(f.Span, t.origin, func() {
		switch {
		case f.written != nil:
			found = c.resolve(t.env, f.written)
		case f.value != nil:
			b := c.newBody(&Func{Library: t.Library}, t.env)
			b.barrier = outsideBody
			b.declare(&Local{Name: "this", Type: t, Span: f.Span})
			value := b.inferred(b.operand(f.value), f.Const)
			found, f.labels = value.Type(), b.labelsOf(value)
			b.retire()
		default:
			c.errorf(f.Span, "field '%s' needs a type or an initializer", f.Name)
		}
	})
	f.Type = found
	return found
}

// parts returns the fields of a struct or tuple, or the payloads of all cases.
func (t *Type) parts() []*Field {
	if t.Kind != Enum {
		return t.Fields
	}
	var all []*Field
	for _, k := range t.Cases {
		all = append(all, k.Fields...)
	}
	return all
}

// layOut gives all parts of t their types, and likewise for those stored inline.
func (c *checker) layOut(t *Type) *Type {
	if t.id == 0 || t.layout != notStarted {
		return t
	}
	t.layout = started
	c.declareParts(t)
	for _, f := range t.parts() {
		part := c.fieldType(t, f)
		if !t.Value {
			continue
		}
		if part.Value && part.layout == started {
			c.within(t.origin, func() { c.errorf(f.Span, "[Value] type '%s' contains itself", part) })
			f.Type = invalid
			continue
		}
		if part.Value {
			c.nested(f.Span, c.origin, func() { c.layOut(part) })
		}
		if t.inline += 1 + part.inline; t.inline > maxTypeSize {
			c.halt(f.Span, "[Value] type '%s' holds more than %d fields inline", t, maxTypeSize)
		}
		if t.unsafe == nil && !c.threadSafe(part) {
			t.unsafe = part.unsafePart()
		}
	}
	t.layout = finished
	return t
}

// finish makes t complete, and checks what has to hold for each specialisation.
func (c *checker) finish(t *Type) {
	c.layOut(t)
	if t.decl == nil || t.broken {
		return
	}
	c.within(t.origin, func() {
		if t.Shared && !t.Library {
			c.checkSharedFields(t)
		}
		if len(t.Args) > 0 && slices.ContainsFunc(c.extensions[t.extensionKey()], func(x *extension) bool { return !x.file.library }) {
			for _, conf := range c.conformancesOf(t) {
				c.checkConformance(t, conf)
			}
		}
	})
}

// findCase returns the case of an enum that has this name, or nil.
func (c *checker) findCase(t *Type, name string) *Case {
	if t.Kind != Enum && t.Kind != PlainEnum {
		return nil
	}
	return c.member(t, name).enumCase
}

// zero returns the value of an unset slot of type t.
func (c *checker) zero(t *Type, at source.Span) *Const {
	k := &Const{Typed: Typed{at, t}}
	if t.Kind == PlainEnum {
		c.declareParts(t)
		if len(t.Cases) > 0 && !slices.ContainsFunc(t.Cases, func(k *Case) bool { return k.Value == 0 }) {
			k.Bits = uint64(t.Cases[0].Value)
		}
	}
	return k
}

// isPlainData reports whether values of t hold no reference.
func (c *checker) isPlainData(t *Type) bool {
	if t.Kind <= F64 || t.Kind == PlainEnum || t.isPointer() {
		return true
	}
	return t.Value && !slices.ContainsFunc(c.layOut(t).parts(), func(f *Field) bool { return !c.isPlainData(f.Type) })
}
