package types

import (
	"slices"

	"pepcheck/internal/source"
)

// Kind is the shape of a type.
type Kind uint8

// The kinds. Void to F64 are in the order of package ir's.
const (
	Void Kind = iota
	Bool
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
	Struct    // Fields; a reference unless Value
	PlainEnum // Cases without payloads, stored as Repr
	Enum      // Cases, some with a payload; a reference unless Value
	Tuple     // Fields
	Trait     // Implementers and Methods
	Function  // Params and Result
	Builtin   // a [__Builtin] struct, known by its Name ("__text", "__buffer") and Args

	// The rest appear only while checking.
	Invalid // of an expression whose error has been reported
	null    // of `__null` before it is converted
	pending // of a literal, closure or name that waits to learn its type from its use
	opaque  // a constrained type parameter, while its generic is checked once for all
)

// A Type is unique in its program, so types compare by pointer.
type Type struct {
	Kind    Kind
	Name    string  // as declared, without Args; String gives the whole
	Args    []*Type // type arguments
	Span    source.Span
	Library bool

	Fields []*Field // Struct, Tuple; the storage of properties included
	Cases  []*Case  // PlainEnum, Enum
	Repr   *Type    // PlainEnum
	Params []*Type  // Function
	Result *Type    // Function

	Value      bool // [Value], or a tuple
	Shared     bool // [Shared], or a `shared` function type
	Isolated   bool
	Attributes Attributes

	// Destructor is set if the struct declares one and is constructed somewhere.
	Destructor *Func

	// CopyHook is the type's Copyable method, if it has one and `copy` reaches it.
	CopyHook *Func

	// Uncopyable is the panic message for a type that `copy` reaches only behind
	// a trait value, and cannot copy.
	Uncopyable string

	Implementers []*Type        // Trait: every struct or enum that a value may hold
	Methods      []*TraitMethod // Trait: those called through a value

	typeState
}

// A Field is part of a struct, tuple or enum case.
type Field struct {
	Name  string // "0", "1" and so on in a tuple
	Index int    // in its type's or case's Fields
	Type  *Type
	Case  *Case // nil outside enums
	Const bool
	Span  source.Span

	fieldState
}

// A Case is one case of an enum.
type Case struct {
	Name   string
	Index  int
	Value  int64 // equals Index, except in a plain enum
	Fields []*Field
	Span   source.Span
}

// A TraitMethod is one row of a trait's method table.
type TraitMethod struct {
	Trait  *Type
	Name   string
	Params []*Type // without the receiver
	Result *Type

	// Impls[i] is the method of Trait.Implementers[i]. Its Result is this one's.
	Impls []*Func

	requirement *Func
}

// Impl returns the method of t, or nil if no value of the trait holds a t.
func (m *TraitMethod) Impl(t *Type) *Func {
	if i, ok := m.Trait.implemented[t]; ok {
		return m.Impls[i]
	}
	return nil
}

// Attributes holds a declaration's [__X] attributes by name, underscores
// included, each with its string argument or "".
type Attributes map[string]string

// Has reports whether the attribute is present.
func (a Attributes) Has(name string) bool {
	_, ok := a[name]
	return ok
}

var basic = func() (types [opaque + 1]*Type) {
	names := [...]string{"void", "bool", "char", "short", "int", "long", "byte", "ushort", "uint", "ulong", "float", "double",
		Invalid: "<invalid>", null: "__null", pending: "<pending>"}
	for kind, name := range names {
		types[kind] = &Type{Kind: Kind(kind), Name: name}
	}
	return types
}()

// Basic returns the type of a kind from Void to F64.
func Basic(kind Kind) *Type { return basic[kind] }

// IsInteger reports whether k is one of I8 to U64.
func (k Kind) IsInteger() bool { return I8 <= k && k <= U64 }

// IsSigned reports whether k is one of I8 to I64.
func (k Kind) IsSigned() bool { return I8 <= k && k <= I64 }

// IsFloat reports whether k is F32 or F64.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// IsNumber reports whether k is an integer or floating kind.
func (k Kind) IsNumber() bool { return I8 <= k && k <= F64 }

// Bits returns the width of an integer kind.
func (k Kind) Bits() int { return 8 << ((k - I8) % 4) }

// IsReference reports whether values of t have identity and can be null.
func (t *Type) IsReference() bool {
	switch t.Kind {
	case Struct, Enum:
		return !t.Value
	case Builtin:
		return t.Name != "__text"
	}
	return t.Kind == Trait || t.Kind == Function
}

// ThreadSafe reports whether t meets the constraint Shared.
func (t *Type) ThreadSafe() bool { return t.unsafePart() == nil }

// IsConfinedCode reports whether t is a trait or a plain function type, whose values may hold anything.
func (t *Type) IsConfinedCode() bool { return t.Kind == Trait || t.Kind == Function && !t.Shared }

// Reaches reports whether t fits, or the type of anything that its values lead to.
// Known holds the answers so far for this test, and gains more.
func (t *Type) Reaches(known map[*Type]bool, fits func(*Type) bool) bool {
	return t.ReachesAvoiding(known, fits, func(*Type) bool { return false })
}

// ReachesAvoiding is Reaches, by ways that lead through no avoided type.
func (t *Type) ReachesAvoiding(known map[*Type]bool, fits, avoided func(*Type) bool) bool {
	if answer, ok := known[t]; ok {
		return answer
	}
	seen := map[*Type]bool{}
	var search func(t *Type) bool
	search = func(t *Type) bool {
		if answer, ok := known[t]; ok || seen[t] {
			return answer
		}
		seen[t] = true
		found := !avoided(t) && (fits(t) || t.Kind == Builtin && slices.ContainsFunc(t.Args, search) ||
			slices.ContainsFunc(t.parts(), func(f *Field) bool { return search(f.Type) }))
		if found {
			known[t] = true
		}
		return found
	}
	if search(t) {
		return true
	}
	for part := range seen { // only now, since a cycle hides what the rest of it reaches
		known[part] = false
	}
	return false
}
