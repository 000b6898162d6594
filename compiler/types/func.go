package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A template is a function whose owner is specialised, but not its own type
// parameters.
type template struct {
	syntax    *syntax.Func
	env       *env
	owner     *Type
	extension *extension
	enumCase  *Case  // that it constructs
	accessor  bool   // of a property
	reached   bool   // one of its instances is used
	storage   *Field // what `field` means in an accessor
	derive    deriver

	attributes Attributes // shared by its instances
	plain      *Func      // if it is not generic
	instances  map[string]*Func
	overrides  []*decl
}

// A deriver builds the value of a function that has no source.
type deriver func(b *body) Expr

// funcState is what only the checker knows of a function.
type funcState struct {
	template *template // nil for closures and helpers
	env      *env
	origin   *origin
	derive   deriver
	used     bool
	listed   bool
	body     progress
	row      *TraitMethod // if Owner is a trait
	calls    *mutation    // the latest, if Owner is a [Value]

	likeState
}

func (tp *template) generic() bool { return len(tp.syntax.TypeParams) > 0 }

// bind gives the type parameters these meanings.
func (tp *template) bind(args []*Type) *env { return tp.env.bind(tp.syntax.TypeParams, args) }

func (tp *template) needsReceiver() bool {
	return tp.owner != nil && !tp.syntax.Static && tp.syntax.Kind != syntax.Constructor
}

func (tp *template) name() string {
	if tp.syntax.Kind == syntax.Constructor {
		return tp.owner.String()
	}
	return tp.syntax.Name.Text
}

// indexOverride attaches a declaration like `hash<Tank>(...)` to its generic.
func (c *checker) indexOverride(d *decl, s *syntax.Func) {
	if !c.namesTypes(d.file, s.TypeParams) {
		return
	}
	for _, other := range c.lookup(d.file, s.Name.Text) {
		generic, ok := other.Decl.(*syntax.Func)
		if ok && len(generic.TypeParams) == len(s.TypeParams) && len(generic.Params) == len(s.Params) &&
			!c.namesTypes(other.file, generic.TypeParams) {
			d.override = true
			other.function().overrides = append(other.function().overrides, d)
		}
	}
}

// namesTypes reports whether all of params are names of built-in or declared types.
func (c *checker) namesTypes(f *file, params []*syntax.TypeParam) bool {
	for _, p := range params {
		if _, ok := primitives[p.Name.Text]; ok {
			continue
		}
		concrete := slices.ContainsFunc(c.lookup(f, p.Name.Text), func(d *decl) bool {
			switch s := d.Decl.(type) {
			case *syntax.Struct:
				return len(s.TypeParams) == 0
			case *syntax.Enum:
				return len(s.TypeParams) == 0
			}
			return false
		})
		if !concrete || p.Bounds != nil {
			return false
		}
	}
	return len(params) > 0
}

// overrideArgs returns the types that an override stands in for.
func (c *checker) overrideArgs(d *decl) []*Type {
	var args []*Type
	for _, p := range d.function().syntax.TypeParams {
		args = append(args, c.resolve(d.file.env, typeName(p.Name.Text, p.Name.At)))
	}
	return args
}

// signature returns the one Func of a template that is not generic.
func (c *checker) signature(tp *template) *Func {
	if tp.plain == nil {
		tp.plain = &Func{}
		from := c.origin
		if tp.owner != nil && tp.owner.decl != nil {
			from = tp.owner.origin
		}
		c.within(from, func() { c.declareFunc(tp.plain, tp, tp.env) })
	}
	return tp.plain
}

// specialise returns the Func of a generic template for the type arguments in e.
// Its body is not looked at until it is used.
func (c *checker) specialise(tp *template, e *env, at source.Span) *Func {
	args := e.types
	if tp.overrides != nil {
		c.revoke(c.watched) // the choice goes by the arguments' names
	}
	bytes := appendKey(make([]byte, 0, keyRoom), args)
	if f := tp.instances[string(bytes)]; f != nil {
		return f
	}
	key := string(bytes)
	c.spend(instanceWork, at)
	f := &Func{TypeArgs: args}
	if tp.instances == nil {
		tp.instances = map[string]*Func{}
	}
	tp.instances[key] = f
	c.within(&origin{at, f, c.origin}, func() { c.declareFunc(f, tp, e) })
	for _, d := range tp.overrides {
		if slices.Equal(c.overrideArgs(d), args) {
			if other := c.signature(d.function()); slices.Equal(paramTypes(other), paramTypes(f)) {
				other.TypeArgs = args
				tp.instances[key] = other
				return other
			}
		}
	}
	if f.derive == nil {
		f.derive = c.deriveGeneric(f)
	}
	return f
}

func (c *checker) declareFunc(f *Func, tp *template, e *env) {
	s := tp.syntax
	f.Name, f.Owner, f.Span = s.Name.Text, tp.owner, s.Name.At
	f.template, f.env, f.derive = tp, e, tp.derive
	if s.Kind == syntax.Extern {
		f.derive = (*body).callC
	}
	f.Library = e.file.library || f.derive != nil
	if tp.attributes == nil {
		tp.attributes = internalAttributes(s.Attrs)
	}
	f.Attributes = tp.attributes
	f.Intrinsic = f.Attributes.Has("__Intrinsic")
	switch {
	case s.Kind == syntax.Constructor:
		f.Kind, f.Result = Constructor, basic[Void]
	case s.Kind == syntax.Destructor:
		f.Kind, f.Result = Destructor, basic[Void]
	case tp.needsReceiver():
		f.Kind = Method
	}
	if f.Kind != Free {
		f.This = &Local{Name: "this", Type: tp.owner, Span: f.Span, Scope: s.At}
	}
	params := make([]*Local, len(s.Params))
	for i, p := range s.Params {
		params[i] = newParam(p, invalid, s.At)
	}
	f.Params = params
	for i, p := range s.Params {
		params[i].Type = c.paramType(tp, e, p)
		params[i].labels = c.spelt(params[i].Type, e, p.Type, nil)
	}
	if s.Result != nil {
		f.Result = c.resolve(e, s.Result)
	} else if f.Name == "main" && f.Owner == nil {
		f.Result = basic[I32]
	}
}

func newParam(p *syntax.Param, t *Type, scope source.Span) *Local {
	l := &Local{Name: p.Name.Text, Type: t, Span: p.Name.At, Scope: scope, Move: p.Attrs.Has("Move"), Locked: p.Attrs.Has("Locked")}
	l.written = p.Type
	return l
}

func (c *checker) paramType(tp *template, e *env, p *syntax.Param) *Type {
	if !p.Field {
		return c.resolve(e, p.Type)
	}
	if tp.syntax.Kind != syntax.Constructor {
		c.errorf(p.At, "only a constructor can have a 'this.%s' parameter", p.Name.Text)
		return invalid
	}
	switch m := c.member(tp.owner, p.Name.Text); {
	case m.property != nil:
		return c.propertyType(tp.owner, m)
	case m.field != nil:
		return c.fieldType(tp.owner, m.field)
	}
	c.errorf(p.Name.At, "no member named '%s' in '%s'", p.Name.Text, tp.owner)
	return invalid
}

// declareParams gives a function without source its receiver, if any, and parameters.
func (f *Func) declareParams(receiver *Type, params []*Type) {
	if receiver != nil {
		f.This = &Local{Name: "this", Type: receiver, Span: f.Span}
	}
	for _, t := range params {
		f.Params = append(f.Params, &Local{Type: t, Span: f.Span})
	}
}

func paramTypes(f *Func) []*Type {
	types := make([]*Type, len(f.Params))
	for i, p := range f.Params {
		types[i] = p.Type
	}
	return types
}

// result returns the result type of f, checking its body now if that decides it.
func (c *checker) result(f *Func, at source.Span) *Type {
	if f.Result != nil {
		return f.Result
	}
	switch body := f.template.syntax.Body; {
	case body == nil || !returnsValue(body.Block()):
		f.Result = basic[Void]
	case f.body == started:
		c.errorf(at, "'%s' is used before its return type is inferred; write the type out", f.Name)
		return invalid
	default:
		if f.Owner == nil || f.Owner.Kind != Trait {
			c.use(f, at)
		}
		c.nested(at, nil, func() { c.checkBody(f) })
		if f.Result == nil {
			f.Result = invalid
		}
	}
	return f.Result
}

// returnsValue reports whether s holds a `return` with a value, outside closures.
func returnsValue(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Return:
		return s.Value != nil
	case *syntax.Block:
		return s != nil && slices.ContainsFunc(s.Stmts, returnsValue)
	case *syntax.If:
		return returnsValue(s.Then) || returnsValue(s.Else)
	case *syntax.While:
		return returnsValue(s.Body)
	case *syntax.For:
		return returnsValue(s.Body)
	case *syntax.With:
		return returnsValue(s.Body) || returnsValue(s.Else)
	case *syntax.StaticDecl:
		return returnsValue(s.Body)
	case *syntax.MatchStmt:
		return slices.ContainsFunc(s.Arms, func(arm *syntax.Arm) bool { return returnsValue(arm.Body) })
	}
	return false
}

// use adds f to the program.
func (c *checker) use(f *Func, at source.Span) {
	if c.dry {
		return
	}
	if c.noteCall(c.watched, f); f.Kind == Constructor && f.Owner.Destructor != nil {
		c.noteCall(c.watched, f.Owner.Destructor)
	}
	if f.used {
		return
	}
	f.used = true
	if f.Library || len(f.TypeArgs) > 0 && !f.template.isOverride() || f.Owner != nil && len(f.Owner.Args) > 0 || f.env.trait != nil {
		f.origin = &origin{at, f, c.origin}
	}
	c.list(f)
	c.queue = append(c.queue, f)
	if f.Kind == Constructor && f.Owner.Destructor == nil {
		if methods := c.member(f.Owner, "destruct").methods; methods != nil {
			f.Owner.Destructor = c.signature(methods[0])
			c.use(f.Owner.Destructor, at)
		}
	}
	if f.Library {
		c.reach(f)
	}
}

func (tp *template) isOverride() bool { return tp.generic() && tp.plain != nil }

func (c *checker) list(f *Func) {
	if !f.listed && !c.dry {
		f.listed = true
		c.out.Funcs = append(c.out.Funcs, f)
	}
}

// reach notes that a library function is used, and checks again each function
// that has asked `__uses` about it.
func (c *checker) reach(f *Func) {
	if f.template.reached {
		return
	}
	f.template.reached = true
	name := f.Name
	if f.Owner != nil {
		name = f.Owner.Name + "." + name
	}
	if c.reached[name] {
		return
	}
	c.reached[name] = true
	for _, asker := range c.waiting[name] {
		c.later(func() {
			asker.body = notStarted
			c.queue = append(c.queue, asker)
		})
	}
}

// libraryFunc uses the library's one function of this name, with these type arguments.
func (c *checker) libraryFunc(name string, args ...*Type) *Func {
	templates := c.functions(c.lookup(c.prelude, name))
	if len(templates) == 0 {
		c.halt(source.Span{}, "the standard library lacks '%s'", name)
		return nil
	}
	var f *Func
	if args == nil {
		f = c.signature(templates[0])
	} else {
		f = c.specialise(templates[0], templates[0].bind(args), source.Span{})
	}
	c.use(f, f.Span)
	return f
}

// synthesise gives f, which has no template, a body that returns one value.
func (c *checker) synthesise(f *Func, value deriver) {
	c.list(f)
	c.newBody(f, c.prelude.env).derived(value)
}

func (b *body) derived(value deriver) {
	at := At{b.fn.Span}
	b.fn.Body = &Block{at, b.returning(value(b), at.Span)}
}

// returning makes the statements that return e, or drop it if there is no result.
func (b *body) returning(e Expr, at source.Span) []Stmt {
	if b.fn.Result == nil {
		b.fn.Result = b.settledType(e)
	}
	if b.fn.Result.Kind == Void {
		return []Stmt{b.eval(e)}
	}
	return []Stmt{&Return{At{at}, b.returnValue(e)}}
}

// checkBody checks the body of f, unless that has been done.
func (c *checker) checkBody(f *Func) {
	s := f.template.syntax
	if f.body != notStarted || f.Owner != nil && f.Owner.broken || c.halted {
		return
	}
	if f.Result == nil && (s.Body == nil || !returnsValue(s.Body.Block())) {
		f.Result = basic[Void]
	}
	f.body = started
	saved, watched := c.origin, c.watched
	if c.origin, c.watched = f.origin, nil; c.outline != nil && f.mayBeLike() {
		c.watched = f
	}
	b := c.newBody(f, f.env)
	b.wraps = unsafeChecks(s.Attrs)
	b.written = s.Result
	switch {
	case f.Intrinsic:
	case f.derive != nil:
		b.env = c.prelude.env
		b.derived(f.derive)
	default:
		b.function(s)
	}
	b.retire()
	c.origin, c.watched = saved, watched
	f.body = finished
}

func (b *body) function(s *syntax.Func) {
	f := b.fn
	f.Body = &Block{At: At{s.At}}
	b.scope = s.At
	if f.This != nil {
		b.declare(f.This)
	}
	if f.Kind == Constructor {
		f.Body.Stmts = b.initialiseFields(s)
	}
	for i, p := range f.Params {
		if !s.Params[i].Field {
			b.declare(p)
		}
	}
	if s.Body != nil {
		block := s.Body.Block()
		f.Body.Span = block.At
		b.stmts(block.Stmts, &f.Body.Stmts)
	}
}

// initialiseFields makes the start of a constructor.
func (b *body) initialiseFields(s *syntax.Func) []Stmt {
	var stmts []Stmt
	t := b.layOut(b.fn.Owner)
	b.barrier = outsideBody
	for _, field := range t.Fields {
		var value Expr
		if field.value != nil {
			operand := b.operand(field.value)
			if field.written == nil {
				operand = b.inferred(operand, field.Const)
			}
			value = b.initial(operand, b.fieldType(t, field), "field", field.Name)
		} else if zero := b.zero(b.fieldType(t, field), field.Span); zero.Bits != 0 {
			value = zero
		} else {
			continue
		}
		target := b.fieldOf(ref(b.fn.This, field.Span), field, field.Span)
		stmts = append(stmts, b.eval(assign(target, value, field.Span)))
	}
	b.barrier = ""
	for i, p := range s.Params {
		if param := b.fn.Params[i]; p.Field && param.Type.Kind != Invalid {
			place := b.target(b.selectPart(ref(b.fn.This, p.At), b.member(t, param.Name), p.Name, p.At), false)
			stmts = append(stmts, b.eval(place.wrap(place.set(ref(param, p.At)))))
		}
	}
	b.fn.Mutates = t.Value
	return stmts
}
