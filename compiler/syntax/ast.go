// Package syntax turns the text of one Pepper file into a tree.
//
// The parser is recursive descent, one token at a time. Pepper's grammar is
// ambiguous in a few places, such as "a < b > c", where the language says to
// try one reading and fall back on another. Attempts that can nest are remembered
// by position, so no input takes exponential time.
//
// The tree records what was written and resolves no names, with three
// simplifications: the name-first and type-first spellings of a declaration
// give the same node, "and" and "or" become "&&" and "||", and literals hold
// their decoded values. A tree is meaningful only if parsing reported no error.
//
// The standard library is parsed on every run and little of it is used, so
// the function bodies of library files are parsed on demand: see Body.
package syntax

import "pepcheck/internal/source"

// A Node is any part of the tree.
type Node interface{ Span() source.Span }

// Extent is the text that a node covers. Every node embeds one.
type Extent struct{ At source.Span }

// Span returns the text that the node covers.
func (e Extent) Span() source.Span { return e.At }

// An Ident is a name and its place. An optional one is absent if Text is empty.
type Ident struct {
	Extent
	Text string
}

// A Path is one or more names joined by dots.
type Path []Ident

// Span returns the text that the path covers.
func (p Path) Span() source.Span { return p[0].At.To(p.Last().At) }

// Last returns the final name.
func (p Path) Last() Ident { return p[len(p)-1] }

func (p Path) String() string { return p.Span().Text() }

// An Attribute is "[Name]" or "[Name(args)]".
type Attribute struct {
	Extent
	Name Path
	Args []Arg
}

// Attributes are the attributes written before one construct.
type Attributes []*Attribute

// Find returns the first attribute with this name, or nil.
func (as Attributes) Find(name string) *Attribute {
	for _, a := range as {
		if len(a.Name) == 1 && a.Name[0].Text == name {
			return a
		}
	}
	return nil
}

// Has reports whether an attribute with this name is present.
func (as Attributes) Has(name string) bool { return as.Find(name) != nil }

// A File is a parsed source file.
type File struct {
	Source  *source.File
	Imports []*Import
	Decls   []Decl

	HasExtern bool // it declares a C function, or takes an address for C to call

	// AttributedBlocks lists the block statements that have attributes, so that
	// conditional code can be dropped without a walk. It omits deferred bodies.
	AttributedBlocks []*Block

	deferred []deferred
}

// An Import is an "import" line, or an "export ... from" line.
//
//	import "util";                 File
//	import a.b;                    Module
//	import SOURCE as u;            Alias
//	import [A, b as c] from SOURCE;  Picks
//	export * from SOURCE;          Reexport
//	export [A] from SOURCE;        Reexport, Picks
type Import struct {
	Extent
	Attrs    Attributes
	Reexport bool
	File     *StringLit // exactly one of File and Module is set
	Module   Path
	Alias    Ident
	Picks    []Pick // nil if no list was written
}

// Qualifier returns the name that the import binds for qualified use, or "".
func (i *Import) Qualifier() string {
	switch {
	case i.Alias.Text != "":
		return i.Alias.Text
	case i.Module != nil && i.Picks == nil && !i.Reexport:
		return i.Module.Last().Text
	}
	return ""
}

// A Pick is one name of an import list. Alias is Name if no "as" was written.
type Pick struct{ Name, Alias Ident }

// Declarations.

// A Decl is a declaration at module scope, or a member of a type: *Func, *Var,
// *Property, *Struct, *Enum, *Trait, *Extend, *Alias, *Republish or *StaticDecl.
// Only the first three can be members.
type Decl interface {
	Node
	Head() *Header
}

// Visibility says who can see a module-scope declaration.
type Visibility uint8

// The visibilities.
const (
	Internal Visibility = iota // unmarked: its module
	Exported
	Private // its file
)

// A Header is what all declarations have. The extent excludes the attributes.
type Header struct {
	Extent
	Attrs      Attributes
	Visibility Visibility
	Name       Ident // empty, but placed at the keyword, for *Extend and *StaticDecl
}

// Head returns the declaration's header.
func (h *Header) Head() *Header { return h }

// FuncKind tells the forms of Func apart.
type FuncKind uint8

// The kinds of function.
const (
	Ordinary    FuncKind = iota // a free function or a method
	Operator                    // named by its symbol, such as "+", "!!" or "[]"
	Constructor                 // named "construct"
	Destructor                  // named "destruct"
	Extern                      // a C prototype
)

// A Func is a function, method, operator, constructor, destructor or C prototype.
type Func struct {
	Header
	Kind       FuncKind
	Static     bool
	Variadic   bool         // a C prototype that ends in "..."
	TypeParams []*TypeParam // or the types of an override, as in "hash<Tank>"
	Params     []*Param
	Result     Type  // nil if not written
	Body       *Body // nil for a C prototype or a trait's requirement
}

// A TypeParam is "T", "T: A & B" or "T = Default".
type TypeParam struct {
	Name    Ident
	Bounds  []Type
	Default Type // may be nil
}

// A Param is a parameter of a function, a closure or an enum case.
type Param struct {
	Extent
	Attrs   Attributes
	Name    Ident
	Type    Type // nil if Field is set, or left out in a closure
	Default Expr // may be nil
	Field   bool // written "this.name = default"
}

// A Var is a module variable, a field or, as a statement, a local variable.
type Var struct {
	Header
	Const bool
	Type  Type // nil if not written
	Value Expr // may be nil

	// Block is set in a module constant that a static block declares and computes.
	Block *StaticDecl
}

// A Property is "var name: T { get; set {...} } = value;".
type Property struct {
	Header
	Type   Type
	Get    *Accessor // never nil
	Set    *Accessor // may be nil
	Value  Expr      // may be nil
	Static bool
	Stored bool // an accessor has no body, or mentions "field"
}

// An Accessor is the "get" or "set" of a property.
type Accessor struct {
	Extent
	Body *Body // nil for "get;" and "set;"
}

// A Struct declares a struct type.
type Struct struct {
	Header
	TypeParams []*TypeParam
	Members    []Decl // in our library, nil until AllMembers is called

	later deferral
}

// An Enum declares an enum type.
type Enum struct {
	Header
	TypeParams []*TypeParam
	Repr       Type // the integer type after ":"; may be nil
	Cases      []*Case
	Members    []Decl
}

// A Case is one case of an enum.
type Case struct {
	Header
	Params []*Param // the payload
	Value  Expr     // may be nil
}

// A Trait declares a trait.
type Trait struct {
	Header
	TypeParams []*TypeParam
	Members    []Decl
}

// An Extend adds members or conformances to a type.
type Extend struct {
	Header
	Target  Type
	Bounds  [][]Type // of each type argument, as in "Box<T: Named>"; nil if none has any
	Traits  []Type
	Members []Decl
}

// An Alias is "type Name<T> = Type;".
type Alias struct {
	Header
	TypeParams []*TypeParam
	Type       Type
}

// A Republish is "export a.b as c;". Its Name is the one published.
type Republish struct {
	Header
	Path Path
}

// A StaticDecl is a compile-time reflection block, at module scope or as a statement.
type StaticDecl struct {
	Header
	Captures []Ident
	Body     *Block
}

// Types.

// A Type is a type as written.
type Type interface {
	Node
	typeNode()
}

type (
	// A NamedType is "int", "this", "m.Box" or "Box<int>".
	NamedType struct {
		Extent
		Path Path
		Args []Type
	}

	// An ArrayType is "T[]".
	ArrayType struct {
		Extent
		Elem Type
	}

	// An OptionalType is "T?".
	OptionalType struct {
		Extent
		Elem Type
	}

	// A PointerType is "T*", in a C prototype.
	PointerType struct {
		Extent
		Elem Type
	}

	// A TupleType is "(A, B)" or "(a: A, b: B)".
	TupleType struct {
		Extent
		Elems  []Type
		Labels []Ident // nil, or one for each element
	}

	// A FuncType is "(A, B) => R", perhaps after "shared" or "extern".
	FuncType struct {
		Extent
		Shared, Extern bool
		Params         []Type
		Result         Type
	}

	// A LaneCount is an integer used as a type argument, as in "Vector<int, 4>".
	LaneCount struct {
		Extent
		Value uint64
	}
)

// Statements.

// A Stmt is a statement. *Var and *StaticDecl are statements too.
type Stmt interface {
	Node
	stmtNode()
}

type (
	// A Block is "{ ... }". Only a block statement can have attributes.
	Block struct {
		Extent
		Attrs Attributes
		Stmts []Stmt
	}

	// An ExprStmt is an expression evaluated for its effects.
	ExprStmt struct {
		Extent
		X Expr
	}

	// A Destructure is "var (a, b) = value;".
	Destructure struct {
		Extent
		Const  bool
		Binder *Binder
		Value  Expr
	}

	// A Return is "return;" or "return value;".
	Return struct {
		Extent
		Value Expr // may be nil
	}

	// A Branch is "break" or "continue".
	Branch struct {
		Extent
		Continue bool
		Label    Ident
	}

	// An If is a conditional statement.
	If struct {
		Extent
		Attrs Attributes
		Cond  Expr
		Then  *Block
		Else  Stmt // nil, *Block or *If
	}

	// A While is a loop on a condition.
	While struct {
		Extent
		Label Ident
		Cond  Expr
		Body  *Block
	}

	// A For is a loop over the items of X.
	For struct {
		Extent
		Label  Ident
		Binder *Binder
		X      Expr
		Body   *Block
	}

	// A With is "with (var name = X) {...} else {...}".
	With struct {
		Extent
		Binder *Binder // nil, or a single name
		X      Expr
		Body   *Block
		Else   *Block // may be nil
	}

	// A MatchStmt is a "match" whose arms are blocks.
	MatchStmt struct {
		Extent
		X    Expr
		Arms []*Arm
	}
)

// A Binder is a name, where "_" discards, or a parenthesised list of binders.
type Binder struct {
	Extent
	Name  Ident
	Type  Type      // of Name; may be nil
	Elems []*Binder // nil for a single name
}

// An Arm is one arm of a match.
type Arm struct {
	Extent
	Attrs    Attributes
	Patterns []Pattern // the alternatives; nil for "else", which comes last
	Guard    Expr      // may be nil
	Body     *Block    // in a MatchStmt
	Value    Expr      // in a MatchExpr
}

// Patterns.

// A Pattern is what a match arm or "is" tests a value against.
type Pattern interface {
	Node
	patternNode()
}

type (
	// A LiteralPattern is an *IntLit, *CharLit, *StringLit or *BoolLit.
	LiteralPattern struct {
		Extent
		Value Expr
	}

	// A RangePattern is "a..b" or "a..>b". Each bound is an *IntLit, a *CharLit,
	// or a constant's *Name or *Member.
	RangePattern struct {
		Extent
		Low, High Expr
		Closed    bool
	}

	// A TuplePattern is "(p, q)".
	TuplePattern struct {
		Extent
		Elems []Pattern
	}

	// A NamePattern is a case, a type, a constant, a binding or "_".
	NamePattern struct {
		Extent
		Path     Path
		TypeArgs []Type
		Args     []Pattern // nil if no parentheses were written
	}
)

// Expressions.

// An Expr is an expression.
type Expr interface {
	Node
	exprNode()
}

type (
	// An IntLit is an integer literal, with the minus sign if one precedes it.
	IntLit struct {
		Extent
		Value    uint64 // the magnitude
		Negative bool
		Hex      bool
	}

	// A FloatLit is a floating literal, with the minus sign if one precedes it.
	FloatLit struct {
		Extent
		Value float64
	}

	// A CharLit is a character literal.
	CharLit struct {
		Extent
		Value byte
	}

	// A StringLit is a string literal.
	StringLit struct {
		Extent
		Value string
	}

	// A BoolLit is "true" or "false".
	BoolLit struct {
		Extent
		Value bool
	}

	// A NullLit is "__null".
	NullLit struct{ Extent }

	// An Interpolation is $"a{x}b".
	Interpolation struct {
		Extent
		Parts []Part
	}

	// A Name is "x", "this" or "Box<int>". The extent includes the type arguments.
	Name struct {
		Extent
		Text     string
		TypeArgs []Type
	}

	// A Member is "X.name" or "X.name<T>". X may name an import or a type.
	Member struct {
		Extent
		X        Expr
		Name     Ident
		TypeArgs []Type
	}

	// A TupleIndex is "X.0".
	TupleIndex struct {
		Extent
		X     Expr
		Index int
	}

	// A TypeExpr is an array type where a value could stand, as in "Box<int>[]()".
	TypeExpr struct {
		Extent
		Type Type
	}

	// A SizeOf is "sizeof<T>()".
	SizeOf struct {
		Extent
		Type Type
	}

	// A Paren is "(X)".
	Paren struct {
		Extent
		X Expr
	}

	// A TupleLit is "(a, b)" or "(x: a, y: b)".
	TupleLit struct {
		Extent
		Elems  []Expr
		Labels []Ident // nil, or one for each element
	}

	// An ArrayLit is "[a, b]".
	ArrayLit struct {
		Extent
		Elems []Expr
	}

	// A MapLit is "[k: v]" or "[:]".
	MapLit struct {
		Extent
		Keys, Values []Expr
	}

	// A Closure is "(a, b: int): R => body". Exactly one of Body and Value is set.
	Closure struct {
		Extent
		Params []*Param
		Result Type // may be nil
		Body   *Block
		Value  Expr
	}

	// A MatchExpr is a "match" whose arms are values.
	MatchExpr struct {
		Extent
		X    Expr
		Arms []*Arm
	}

	// A Call is "Fun(args)".
	Call struct {
		Extent
		Fun  Expr
		Args []Arg
	}

	// An Index is "X[Index]".
	Index struct {
		Extent
		X, Index Expr
	}

	// A Try is "X?".
	Try struct {
		Extent
		X Expr
	}

	// A Unary applies "+", "-", "!" or "~".
	Unary struct {
		Extent
		Op Ident
		X  Expr
	}

	// An IncDec applies "++" or "--".
	IncDec struct {
		Extent
		Op     Ident
		Prefix bool
		X      Expr
	}

	// A Binary applies an arithmetic, bitwise, comparison or logical operator.
	Binary struct {
		Extent
		Op   Ident
		X, Y Expr
	}

	// A Range is "Low..High" or, if Closed, "Low..>High".
	Range struct {
		Extent
		Low, High Expr
		Closed    bool
	}

	// A Cast is "X as T" or, if Optional, "X as? T".
	Cast struct {
		Extent
		X        Expr
		Type     Type
		Optional bool
	}

	// An Is is "X is Pattern".
	Is struct {
		Extent
		X       Expr
		Pattern Pattern
	}

	// A Conditional is "Cond ? Then : Else".
	Conditional struct {
		Extent
		Cond, Then, Else Expr
	}

	// An Assign applies "=" or a compound assignment such as "+=".
	Assign struct {
		Extent
		Op            Ident
		Target, Value Expr
	}
)

// Orderings gives each comparison's result for less, equal and greater.
var Orderings = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
}

// An Arg is an argument of a call or an attribute; Name is set in "name = value".
type Arg struct {
	Name  Ident
	Value Expr
}

// A Part of an interpolation is literal text or, if X is set, a hole.
type Part struct {
	Text string
	X    Expr
	Spec *FormatSpec // nil if the hole has none
}

// A FormatSpec is what follows the ":" in a hole, as in "{x:*>9.2}".
type FormatSpec struct {
	Fill      rune // ' ' unless written
	Align     byte // '<', '>', '^' or 0
	Plus      bool
	Zero      bool
	Width     int
	Precision int  // -1 unless written
	Verb      byte // 'd', 'x', 'X', 'b', 'o' or 0
}
