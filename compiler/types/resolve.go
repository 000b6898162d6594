package types

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// typeState is what only the checker knows of a type. That of the basic types,
// which all runs share, is never written.
type typeState struct {
	id          uint32
	depth, size int32
	inline      int32 // of a laid-out value: its fields, and theirs if they are values
	layout      progress
	hasTuple    bool // it is a tuple, or one is written in it
	hasUsers    bool // likewise for a type that is not our library's
	broken      bool // its arguments were refused, so its methods are not checked
	copied      bool // `copy` reaches it
	copyable    bool // known to hold nothing that `copy` refuses

	profile     uint64 // see profileOf
	decl        *decl
	env         *env // in which its members are resolved
	origin      *origin
	elems       []*Type        // Tuple
	labels      map[string]int // Tuple: where each label has been written; -1 if in several places
	bounds      []*Type        // opaque: the traits it is known to conform to
	unsafe      *Type          // of a laid-out value: a part that is not thread-safe
	implemented map[*Type]int  // Trait: index in Implementers
	downcasts   []*Type        // Trait: the traits that its values are tested for
	copyOrigin  *origin
	equality    *Func // the derived ==
	answered    answers
}

// answers are what has been looked up about a type so far.
type answers struct {
	members      []*member          // the first few
	moreMembers  map[string]*member // the rest
	conformances []conformance      // not nil once known
}

func (a *answers) member(name string) *member {
	for _, m := range a.members {
		if m.name == name {
			return m
		}
	}
	return a.moreMembers[name]
}

func (a *answers) addMember(m *member) {
	const few = 12 // most types are asked for no more, and a map would be the larger part of them
	switch {
	case len(a.members) < few:
		a.members = append(a.members, m)
	case a.moreMembers == nil:
		a.moreMembers = map[string]*member{m.name: m}
	default:
		a.moreMembers[m.name] = m
	}
}

func (c *checker) answers(t *Type) *answers {
	if t.id == 0 {
		return &c.basicAnswers[t.Kind]
	}
	return &t.answered
}

type progress uint8

const (
	notStarted progress = iota
	started
	finished
)

// An env gives the names in a declaration their meaning.
type env struct {
	file   *file
	parent *env
	params []*syntax.TypeParam
	types  []*Type // of params
	self   *Type   // `this` as a type, inside members
	trait  *Type   // in a trait's default body

	reflected map[string]*Local // in a static block: the variables, for "member.Type"
}

func (e *env) find(name string) *Type {
	for ; e != nil; e = e.parent {
		if i := indexOfParam(e.params, name); i >= 0 && i < len(e.types) {
			return e.types[i]
		}
	}
	return nil
}

func (e *env) bind(params []*syntax.TypeParam, types []*Type) *env {
	return &env{file: e.file, parent: e, params: params, types: types, self: e.self, trait: e.trait, reflected: e.reflected}
}

func indexOfParam(params []*syntax.TypeParam, name string) int {
	for i, p := range params {
		if p.Name.Text == name {
			return i
		}
	}
	return -1
}

// isParam reports whether s is one of params.
func isParam(params []*syntax.TypeParam, s syntax.Type) bool {
	return indexOfParam(params, bareName(s)) >= 0
}

var invalid = basic[Invalid]

var primitives = map[string]Kind{
	"void": Void, "bool": Bool, "char": I8, "short": I16, "int": I32, "long": I64,
	"byte": U8, "ushort": U16, "uint": U32, "ulong": U64, "float": F32, "double": F64,
	"i8": I8, "i16": I16, "i32": I32, "i64": I64, "u8": U8, "u16": U16, "u32": U32, "u64": U64, "f32": F32, "f64": F64,
}

// keyRoom is enough for the key of most lists of types.
const keyRoom = 32

// appendKey appends bytes that tell a list of types from all others.
func appendKey(key []byte, types []*Type) []byte {
	for _, t := range types {
		number := uint64(t.Kind)
		if t.id != 0 {
			number = uint64(len(basic)) + uint64(t.id)
		}
		key = binary.AppendUvarint(key, number)
	}
	return key
}

// intern returns the one type in a table that is made of these parts. The second
// result is true if it is new, and the caller must then fill it in.
func (c *checker) intern(table *map[string]*Type, parts []*Type, at source.Span) (*Type, bool) {
	key := appendKey(make([]byte, 0, keyRoom), parts)
	if t := (*table)[string(key)]; t != nil {
		return t, false
	}
	t := c.newType(parts, at)
	if t == invalid {
		return t, false
	}
	if *table == nil {
		*table = map[string]*Type{}
	}
	(*table)[string(key)] = t
	return t, true
}

func (c *checker) newType(parts []*Type, at source.Span) *Type {
	t := &Type{}
	for _, part := range parts {
		if part.Kind == Invalid {
			return invalid
		}
		t.depth, t.size = max(t.depth, part.depth+1), t.size+part.size+1
		t.hasTuple, t.hasUsers = t.hasTuple || part.hasTuple, t.hasUsers || part.hasUsers
	}
	if t.depth > maxTypeDepth {
		c.halt(at, "specialisations are nested more than %d deep", maxTypeDepth)
	} else if t.size > maxTypeSize {
		c.halt(at, "this type has more than %d parts", maxTypeSize)
	}
	if !c.spend(instanceWork, at) {
		return invalid
	}
	c.types = append(c.types, t)
	t.id = uint32(len(c.types))
	return t
}

func (c *checker) tupleOf(elems []*Type, labels []syntax.Ident, at source.Span) *Type {
	t, fresh := c.intern(&c.tuples, elems, at)
	if fresh {
		t.Kind, t.Span, t.Value, t.hasTuple, t.elems, t.labels = Tuple, at, true, true, elems, map[string]int{}
		for i, elem := range elems {
			t.Fields = append(t.Fields, &Field{Name: strconv.Itoa(i), Index: i, Type: elem, Const: true})
		}
	}
	if t.Kind == Tuple {
		for i, label := range labels {
			if known, ok := t.labels[label.Text]; ok && known != i {
				i = -1
			}
			t.labels[label.Text] = i
		}
	}
	return t
}

func (c *checker) functionOf(params []*Type, result *Type, shared bool, at source.Span) *Type {
	table := &c.plainFunctions
	if shared {
		table = &c.sharedFunctions
	}
	t, fresh := c.intern(table, append(slices.Clip(params), result), at)
	if fresh {
		t.Kind, t.Shared, t.Params, t.Result = Function, shared, params, result
	}
	return t
}

func (c *checker) arrayOf(elem *Type, at source.Span) *Type { return c.libraryType("Array", at, elem) }

func (c *checker) libraryType(name string, at source.Span, args ...*Type) *Type {
	d := c.single(c.lookup(c.prelude, name), at)
	if d == nil {
		c.halt(at, "the standard library lacks '%s'", name)
		return invalid
	}
	return c.instantiate(d, args, nil, at)
}

// is reports whether t is a specialisation of the library's type of this name.
func (t *Type) is(name string) bool { return t.Name == name && t.modelled() }

// modelled reports whether t is of our own library, rather than the installed one.
func (t *Type) modelled() bool { return t.Library && t.decl.file.modelled }

func (c *checker) resolveAll(e *env, list []syntax.Type) []*Type {
	if len(list) == 0 {
		return nil
	}
	types := make([]*Type, len(list))
	for i, s := range list {
		types[i] = c.resolve(e, s)
	}
	return types
}

const maxLanes = 64

// resolve returns the type that s means.
func (c *checker) resolve(e *env, s syntax.Type) *Type {
	switch s := s.(type) {
	case *syntax.NamedType:
		return c.resolveNamed(e, s)
	case *syntax.ArrayType:
		return c.arrayOf(c.resolve(e, s.Elem), s.At)
	case *syntax.OptionalType:
		return c.libraryType("Optional", s.At, c.resolve(e, s.Elem))
	case *syntax.TupleType:
		c.checkLabelsDiffer(s.Labels)
		return c.tupleOf(c.resolveAll(e, s.Elems), s.Labels, s.At)
	case *syntax.FuncType:
		return c.functionOf(c.resolveAll(e, s.Params), c.resolve(e, s.Result), s.Shared || s.Extern, s.At)
	case *syntax.PointerType:
		return c.pointerTo(c.resolve(e, s.Elem), s.At)
	case *syntax.LaneCount:
		if s.Value > maxLanes || bits.OnesCount64(s.Value) != 1 {
			c.errorf(s.At, "a lane count must be a power of two from 1 to %d, not '%d'", maxLanes, s.Value)
			break
		}
		count := strconv.FormatUint(s.Value, 10)
		t := c.libraryType("_Lanes"+count, s.At)
		t.Name = count
		return t
	}
	return invalid
}

// simpleType returns the type parameter, primitive or `this` with this name, or nil.
func (e *env) simpleType(name string) *Type {
	if t := e.find(name); t != nil {
		return t
	}
	if kind, ok := primitives[name]; ok {
		return basic[kind]
	}
	if name == "this" {
		return e.self
	}
	return nil
}

func (c *checker) resolveNamed(e *env, s *syntax.NamedType) *Type {
	name := s.Path.Last()
	if t := e.simpleType(name.Text); t != nil && len(s.Path) == 1 {
		if len(s.Args) > 0 {
			c.errorf(s.At, "'%s' takes no type arguments", name.Text)
			return invalid
		}
		return t
	}
	if l := e.reflected[s.Path[0].Text]; l != nil && len(s.Path) == 2 && name.Text == "Type" {
		if m, ok := l.known.(*reflectedMember); ok {
			return m.of
		}
	}
	d := c.single(c.lookupPath(e.file, s.Path, nil), s.At)
	switch {
	case d != nil && d.isType():
		return c.namedType(e, d, s.Args, s.At)
	case name.Text == "Tuple" && len(s.Args) > 1:
		return c.tupleOf(c.resolveAll(e, s.Args), nil, s.At)
	case len(s.Path) == 1:
		r := c.errorf(name.At, "unknown type name '%s'", name.Text)
		c.hintName(r, e.file, name.At, name.Text, slices.Collect(maps.Keys(primitives)))
	case e.file.qualifiers[s.Path[0].Text] != nil:
		if r := c.errorf(name.At, "unknown type name '%s'", s.Path); r != nil {
			r.suggest(name.At, name.Text, c.exportedNames(e.file.qualifiers[s.Path[0].Text]))
		}
	default:
		c.errorf(s.At, "unknown type name '%s'", s.Path)
	}
	return invalid
}

// namedType returns the type that d declares, with arguments written in e.
func (c *checker) namedType(e *env, d *decl, args []syntax.Type, at source.Span) *Type {
	c.warnDeprecated(d.Head(), at)
	params, _ := d.typeParams()
	if len(args) == 0 && len(params) > 0 && e.self != nil && e.self.decl == d {
		return e.self
	}
	if !c.checkForwarding(e, args, params, d.name()) {
		return invalid
	}
	return c.instantiate(d, c.resolveAll(e, args), args, at)
}

// instantiate specialises a type or alias. Written, if not nil, is where args are.
func (c *checker) instantiate(d *decl, args []*Type, written []syntax.Type, at source.Span) *Type {
	params, _ := d.typeParams()
	if len(args) > len(params) || len(args) < len(params) && params[len(args)].Default == nil {
		c.errorf(at, "wrong number of type arguments for '%s': expected %d, have %d", d.name(), len(params), len(args))
		return invalid
	}
	if d.plain != nil {
		return d.plain
	}
	alias, isAlias := d.Decl.(*syntax.Alias)
	if isAlias || len(args) < len(params) {
		if d.busy {
			c.errorf(d.Head().Name.At, "type '%s' is defined in terms of itself", d.name())
			return invalid
		}
		d.busy = true
		defer func() { d.busy = false }()
		inner := d.file.env.bind(params, slices.Clip(args))
		for _, p := range params[len(args):] {
			t := invalid
			if p.Default != nil {
				t = c.resolve(inner, p.Default)
			}
			inner.types = append(inner.types, t)
		}
		args = inner.types
		if isAlias {
			return c.expandAlias(d, alias, inner, at)
		}
	}
	if len(args) == 0 {
		if d.plain = c.newType(nil, at); d.plain != invalid {
			c.declareType(d.plain, d, nil, at)
		}
		return d.plain
	}
	t, fresh := c.intern(&d.instances, args, at)
	if fresh {
		c.declareType(t, d, args, at)
		c.later(func() { c.checkTypeArgs(t, written, at) })
	}
	return t
}

func (c *checker) expandAlias(d *decl, alias *syntax.Alias, inner *env, at source.Span) *Type {
	key := string(appendKey(nil, inner.types))
	t := d.instances[key]
	if t == nil {
		t = invalid
		c.nested(at, c.origin, func() { t = c.resolve(inner, alias.Type) })
		if d.instances == nil {
			d.instances = map[string]*Type{}
		}
		d.instances[key] = t
		c.later(func() { c.checkBounds(alias.TypeParams, inner, d.name(), nil, at) })
	}
	return t
}

func (c *checker) declareType(t *Type, d *decl, args []*Type, at source.Span) {
	head := d.Head()
	params, _ := d.typeParams()
	t.Name, t.Args, t.Span, t.Library = head.Name.Text, args, head.Name.At, d.file.library
	t.Value, t.Shared, t.Isolated = head.Attrs.Has("Value"), head.Attrs.Has("Shared"), head.Attrs.Has("Isolated")
	if d.attributes == nil {
		d.attributes = internalAttributes(head.Attrs)
	}
	if d.file.modelled && len(d.instances) <= 1 {
		c.noteMemberNames(d)
	}
	t.decl, t.Attributes, t.hasUsers = d, d.attributes, t.hasUsers || !d.file.modelled
	t.env = d.file.env.bind(params, args)
	t.env.self = t
	if t.Library || len(args) > 0 {
		t.origin = &origin{at, t, c.origin}
	}
	switch s := d.Decl.(type) {
	case *syntax.Trait:
		t.Kind = Trait
	case *syntax.Enum:
		t.Kind = PlainEnum
		if slices.ContainsFunc(s.Cases, func(k *syntax.Case) bool { return len(k.Params) > 0 }) {
			t.Kind = Enum
		}
	default:
		t.Kind = Struct
		if t.Attributes.Has("__Builtin") {
			t.Kind = Builtin
		}
	}
}

func (c *checker) checkTypeArgs(t *Type, written []syntax.Type, at source.Span) {
	params, _ := t.decl.typeParams()
	t.broken = !c.checkBounds(params, t.env, t.Name, written, at)
	if message, ok := t.Attributes["__StructOnly"]; ok && t.Args[0].Kind != Struct && !t.broken {
		t.broken = true
		c.fail(codeSharing, argumentSpan(written, 0, at), "%s", message)
	}
	if t.is("Weak") && !t.Args[0].IsReference() {
		t.broken = true
		c.errorf(argumentSpan(written, 0, at), "'%s' is not a reference type, so there can be no weak reference to it", t.Args[0])
	}
}

func argumentSpan(written []syntax.Type, i int, otherwise source.Span) source.Span {
	if i < len(written) {
		return written[i].Span()
	}
	return otherwise
}

// checkBounds reports the first argument in e that fails its parameter's constraints.
func (c *checker) checkBounds(params []*syntax.TypeParam, e *env, generic string, written []syntax.Type, at source.Span) bool {
	for i, p := range params {
		if bound := c.unmetBound(e.types[i], p.Bounds, e); bound != "" {
			c.reportBound(argumentSpan(written, i, at), e.types[i], bound, p.Name.Text, generic)
			return false
		}
	}
	return true
}

func (c *checker) reportBound(at source.Span, t *Type, bound, param, generic string) {
	const format = "'%s' does not conform to %s, required by '%s' in '%s'"
	switch {
	case t.Kind == opaque:
		c.misuse(at, format, t, bound, param, generic).note(t.Span, "add the constraint to '%s' here", t)
	case bound == sharedBound:
		c.fail(codeSharing, at, format, t, bound, param, generic).explainUnsafe(t)
	default:
		c.errorf(at, format, t, bound, param, generic)
	}
}

const sharedBound = "'Shared'"

func isSharedBound(s syntax.Type) bool { return bareName(s) == "Shared" }

// bareName returns the name that s consists of, or "".
func bareName(s syntax.Type) string {
	if named, ok := s.(*syntax.NamedType); ok && len(named.Path) == 1 && len(named.Args) == 0 {
		return named.Path[0].Text
	}
	return ""
}

// unmetBound describes the first of bounds that t does not meet, or returns "".
func (c *checker) unmetBound(t *Type, bounds []syntax.Type, e *env) string {
	for _, s := range bounds {
		if isSharedBound(s) {
			if !c.threadSafe(t) {
				return sharedBound
			}
		} else if trait := c.resolveTrait(e, s); trait.Kind == Trait && !c.meets(t, trait) {
			return "trait '" + trait.String() + "'"
		}
	}
	return ""
}

func (c *checker) resolveTrait(e *env, s syntax.Type) *Type {
	t := c.resolve(e, s)
	if t.Kind != Trait {
		c.errorf(s.Span(), "'%s' is not a trait", t)
		return invalid
	}
	return t
}
