package ir

// Kind is the shape of a type.
type Kind uint8

// The kinds. From Object on they are references, whose zero value is null.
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
	Text   // immutable bytes without identity; zero is empty
	Record // inline fields: a tuple, or a [Value] struct or enum

	Object   // fields on the heap: a struct, payload enum, closure or boxed Record
	Any      // any Object: a trait value
	Function // an Object whose type has Invoke
	Buffer   // a resizable run of Elem

	// The kernel's objects. They are never counted: one field of one library
	// struct owns each, and that struct's Drop releases its Contents.
	Atomic    // one Elem
	Lock      // owns an Elem, which is a reference or a Record
	Condition // belongs to one Lock
	Cell      // owns an Elem, a reference that guarded actions reach
	Thread
	Timer // belongs to the thread that made it
	Fiber // likewise
)

// A Type is unique in its program, so types compare by pointer.
type Type struct {
	ID     int // index in Program.Types; -1 for the basic types
	Kind   Kind
	Name   string  // as the user would write it
	Fields []Field // Record, Object
	Elem   *Type   // Buffer, Atomic, Lock, Cell
	Params []*Type // Function
	Result *Type   // Function; nil if there is none

	// Cases names an enum's cases. A plain enum is an integer type of its own;
	// the others hold the case's Value in field 0, then the payloads of all
	// cases side by side, zero where unused.
	Cases []Case

	// Labels gives the field of a tuple that each label names, or -1 if the program
	// gives the label to several.
	Labels map[string]int

	// Invoke lets an Object be a Function. Its first parameter is the Object.
	Invoke *Func

	// Shared marks an Object that several threads may reach. Only its
	// constructor, before Seal, and its Drop assign its fields.
	Shared bool

	// Counted marks an Object or Buffer with a reference count, which starts at
	// 1, and an Any or Function that may refer to one. Only types that can reach
	// a destructor or be the target of a Weak are counted.
	Counted bool

	// Drop, if any, is called with a counted object whose count reaches zero. It
	// runs the destructor, then releases and zeroes the fields. Counting ignores
	// the object from then on.
	Drop *Func

	Library bool // declared by the standard library
}

// A Field is part of a Record or Object.
type Field struct {
	Name string
	Type *Type
	Case string // the enum case whose payload this is
}

// SerialField is the name of the last field of an Object whose identity hash the program
// can see. It is no part of the object's contents.
const SerialField = "__serial"

// A Case is one case of an enum.
type Case struct {
	Name  string
	Value int64
}

var basic = func() (types [Text + 1]*Type) {
	names := [...]string{"void", "bool", "char", "short", "int", "long", "byte", "ushort", "uint", "ulong", "float", "double", "text"}
	for kind, name := range names {
		types[kind] = &Type{ID: -1, Kind: Kind(kind), Name: name}
	}
	return types
}()

// Basic returns the type of a kind from Void to Text.
func Basic(kind Kind) *Type { return basic[kind] }

// Select returns the type of the part of t that s picks.
func (t *Type) Select(s Selector) *Type {
	if s.Index != nil {
		return t.Elem
	}
	return t.Fields[s.Field].Type
}

// IsInteger reports whether k is one of I8 to U64.
func (k Kind) IsInteger() bool { return I8 <= k && k <= U64 }

// IsSigned reports whether k is one of I8 to I64.
func (k Kind) IsSigned() bool { return I8 <= k && k <= I64 }

// IsFloat reports whether k is F32 or F64.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// IsReference reports whether values of kind k have identity and can be null.
func (k Kind) IsReference() bool { return k >= Object }

// Bits returns the width of an integer kind.
func (k Kind) Bits() int { return 8 << ((k - I8) % 4) }
