package types

import (
	"slices"
	"unicode"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A matcher checks the patterns of one match or `is`.
type matcher struct {
	*body
	ids map[shapeID]uint64 // numbers for the strings and types that are tested for

	// Of the arm at hand:
	bound     map[string]*Local // by its first alternative
	order     []*Local
	positions map[string][]int // at which the first alternative binds
	first     bool
	seen      map[string]bool // in the alternative at hand
	vague     bool            // that alternative cannot be relied on to cover anything
	failed    bool            // any pattern had an error

	// Of the pattern at hand:
	labels   *labelling
	position []int // the index of each part on the way to it
}

type shapeID struct {
	text string
	t    *Type
}

func (m *matcher) errorf(at source.Span, format string, args ...any) *report {
	m.failed = true
	return m.body.errorf(at, format, args...)
}

// alternatives checks the patterns of an arm, declares what they bind, and calls
// each with the shape of every one whose coverage is known.
func (m *matcher) alternatives(list []syntax.Pattern, t *Type, each func(*shape, source.Span)) []Pattern {
	m.bound, m.order = nil, nil
	patterns := make([]Pattern, len(list))
	for i, p := range list {
		m.first, m.seen, m.vague = i == 0, nil, false
		var s *shape
		patterns[i], s = m.pattern(p, t, true)
		if len(m.seen) != len(m.order) {
			m.errorf(p.Span(), "every alternative of an arm must bind the same names")
		}
		if !m.vague && !m.failed {
			each(s, p.Span())
		}
	}
	for _, l := range m.order {
		m.declare(l)
	}
	return patterns
}

func (b *body) is(x *syntax.Is) Expr {
	mayBind := b.bindable == x
	subject := b.value(x.X)
	m := &matcher{body: b, labels: b.labelsOf(subject)}
	patterns := m.alternatives([]syntax.Pattern{x.Pattern}, subject.Type(), func(*shape, source.Span) {})
	if len(m.order) > 0 && !mayBind && !isBad(subject) {
		b.errorf(m.order[0].Span, "'is' can bind '%s' only as the whole condition of 'if' or 'while'", m.order[0].Name)
	}
	return &Is{Typed{x.At, basic[Bool]}, subject, patterns[0]}
}

// arms checks the arms of a match, and that they cover the subject exactly once.
func (b *body) arms(subject Expr, list []*syntax.Arm, at source.Span, yields bool) []*Arm {
	t := subject.Type()
	m := &matcher{body: b, failed: isBad(subject), labels: b.labelsOf(subject)}
	covered := &coverage{checker: b.checker, t: t, at: at}
	arms := make([]*Arm, len(list))
	for i, s := range list {
		arm := &Arm{}
		arms[i] = arm
		mark := b.open(s.At)
		if s.Patterns == nil {
			if !m.failed && !covered.misses(nil) {
				b.warnf(keyword(s.At, "else"), "this 'else' is never reached: the other arms cover every value")
			}
			arm.Patterns = []Pattern{&Bind{}}
			covered.add(nil)
		} else {
			arm.Patterns = m.alternatives(s.Patterns, t, func(one *shape, at source.Span) {
				if !covered.misses(one) {
					b.errorf(at, "this pattern is already covered by an earlier one")
				} else if s.Guard == nil {
					covered.add(one)
				}
			})
			arm.bound = m.order
		}
		if s.Guard != nil {
			arm.Guard = b.truth(b.guarded(s.Guard, inArm))
		}
		if yields {
			arm.Value = b.guarded(s.Value, inArm)
		} else {
			arm.Body = b.block(s.Body)
		}
		b.close(mark)
	}
	if !m.failed && (yields || t.Kind != Trait) && covered.misses(nil) {
		b.errorf(keyword(at, "match"), "match on '%s' is not exhaustive: %s", t, covered.missing())
	}
	return arms
}

// keyword returns the place of the word that a construct starts with.
func keyword(construct source.Span, word string) source.Span {
	construct.End = min(construct.End, construct.Start+int32(len(word)))
	return construct
}

// pattern checks p against a value of type t.
func (m *matcher) pattern(p syntax.Pattern, t *Type, top bool) (Pattern, *shape) {
	m.failed = m.failed || t.Kind == Invalid
	switch p := p.(type) {
	case *syntax.LiteralPattern:
		return m.constant(m.operand(p.Value), t)
	case *syntax.RangePattern:
		return m.between(p, t)
	case *syntax.TuplePattern:
		if len(t.elems) != len(p.Elems) {
			m.errorf(p.At, "a pattern of %d elements cannot match a value of type '%s'", len(p.Elems), t)
			return m.abandon(p.Elems)
		}
		return m.parts(t, nil, p.Elems, t.elems)
	}
	return m.named(p.(*syntax.NamePattern), t, top)
}

// abandon declares what the parts of a faulty pattern bind, to avoid further errors.
func (m *matcher) abandon(parts []syntax.Pattern) (Pattern, *shape) {
	m.failed = true
	for _, p := range parts {
		m.pattern(p, invalid, false)
	}
	return &Bind{}, nil
}

// parts checks a case or a tuple. With a nil list, any payload matches.
func (m *matcher) parts(t *Type, k *Case, list []syntax.Pattern, types []*Type) (Pattern, *shape) {
	out, s := &Parts{Case: k}, &shape{types: types, parts: make([]*shape, len(types))}
	fields, labels, position := t.Fields, m.labels, m.position
	defer func() { m.labels, m.position = labels, position }()
	if k != nil {
		fields, s.low, s.high = k.Fields, uint64(k.Index), uint64(k.Index)
	}
	erased := len(list) < len(types)
	for i := 0; i < len(types) && (len(list) > 0 || out.Fields != nil); i++ {
		var part Pattern = &Bind{}
		if !erased || types[i].Kind != Void {
			m.labels, m.position = m.fieldLabels(t, fields[i], labels), append(position, i)
			part, s.parts[i] = m.pattern(list[0], types[i], false)
			list = list[1:]
		}
		out.Fields = append(out.Fields, part)
	}
	return out, s
}

func (m *matcher) named(p *syntax.NamePattern, t *Type, top bool) (Pattern, *shape) {
	name := p.Path.Last()
	bare := len(p.Path) == 1 && p.Args == nil && p.TypeArgs == nil
	if bare && name.Text == "_" {
		return &Bind{}, nil
	}
	if k := m.findCase(t, name.Text); k != nil {
		return m.enumCase(p, t, k)
	}
	isEnum := t.Kind == Enum || t.Kind == PlainEnum
	d := m.single(m.lookupPath(m.env.file, p.Path, nil), p.At)
	switch {
	case t.Kind == Trait && (!bare || d != nil && d.isType() || m.env.find(name.Text) != nil):
		return m.downcast(p, t)
	case d != nil && !d.isType() && p.Args == nil && (!isEnum || !top):
		g := m.global(d, p.At)
		if !g.isConst {
			m.errorf(p.At, "'%s' is not a constant, so it cannot be a pattern", name.Text)
		}
		m.vague = true
		return m.constant(m.load(&GlobalRef{Typed{p.At, g.Type}, g}), t)
	case bare && (d == nil || !d.isType() || !top) && (!isEnum || !top || d == nil && !unicode.IsUpper(rune(name.Text[0]))):
		return &Bind{Local: m.binding(name, t)}, nil
	case isEnum:
		var cases []string
		for _, k := range t.Cases {
			cases = append(cases, k.Name)
		}
		m.errorf(name.At, "no case named '%s' in '%s'", name.Text, t).suggest(name.At, name.Text, cases)
	default:
		m.errorf(p.At, "pattern '%s' cannot match a value of type '%s'", p.Path, t)
	}
	return m.abandon(p.Args)
}

func (m *matcher) binding(name syntax.Ident, t *Type) *Local {
	if m.seen[name.Text] {
		m.errorf(name.At, "redefinition of '%s'", name.Text)
		return nil
	}
	if m.seen == nil {
		m.seen = map[string]bool{}
	}
	m.seen[name.Text] = true
	if m.first {
		l := &Local{Name: name.Text, Type: t, Span: name.At, Const: true}
		if m.bound == nil {
			m.bound, m.positions = map[string]*Local{}, map[string][]int{}
		}
		l.labels, m.positions[l.Name] = m.labels, slices.Clone(m.position)
		m.bound[l.Name], m.order = l, append(m.order, l)
		return l
	}
	l := m.bound[name.Text]
	if l == nil {
		m.errorf(name.At, "every alternative of an arm must bind the same names")
	} else if l.Type != t {
		m.errorf(name.At, "'%s' has type '%s' here, but '%s' in the first alternative", name.Text, t, l.Type)
	} else if !slices.Equal(m.position, m.positions[l.Name]) {
		m.errorf(name.At, "'%s' is bound at a different position than in the first alternative", name.Text).
			note(l.Span, "bound here; give each alternative an arm of its own")
	}
	return l
}

func (m *matcher) enumCase(p *syntax.NamePattern, t *Type, k *Case) (Pattern, *shape) {
	if prefix := p.Path[:len(p.Path)-1]; len(prefix) > 0 {
		d := m.single(m.lookupPath(m.env.file, prefix, nil), p.At)
		if d != t.decl && m.resolve(m.env, &syntax.NamedType{Extent: syntax.Extent{At: prefix.Span()}, Path: prefix}) != t {
			m.errorf(p.At, "pattern '%s' cannot match a value of type '%s'", p.Path, t)
		}
	}
	var types []*Type
	present := 0
	for _, f := range k.Fields {
		if types = append(types, m.fieldType(t, f)); f.Type != basic[Void] {
			present++
		}
	}
	if p.Args != nil && len(p.Args) != len(types) && len(p.Args) != present {
		m.errorf(p.At, "case '%s' has %d values, but the pattern lists %d", k.Name, present, len(p.Args))
		return m.abandon(p.Args)
	}
	return m.parts(t, k, p.Args, types)
}

func (m *matcher) downcast(p *syntax.NamePattern, trait *Type) (Pattern, *shape) {
	t := m.resolve(m.env, &syntax.NamedType{Extent: syntax.Extent{At: p.Path.Span()}, Path: p.Path, Args: p.TypeArgs})
	if !m.checkDowncast(trait, t, p.Path.Span()) {
		return m.abandon(p.Args)
	}
	if len(p.Args) > 1 {
		m.errorf(p.At, "a type pattern takes one pattern, for the value as a '%s'", t)
		return m.abandon(p.Args)
	}
	out, s := &Downcast{t, &Bind{}}, m.point(shapeID{t: t})
	s.types, s.parts = []*Type{t}, []*shape{nil}
	if len(p.Args) == 1 {
		labels := m.labels
		m.labels = nil
		out.Then, s.parts[0] = m.pattern(p.Args[0], t, false)
		m.labels = labels
	}
	return out, s
}

// point returns the shape of one value of a type that has no end of them.
func (m *matcher) point(id shapeID) *shape {
	n, ok := m.ids[id]
	if !ok {
		if m.ids == nil {
			m.ids = map[shapeID]uint64{}
		}
		n = uint64(len(m.ids))
		m.ids[id] = n
	}
	return &shape{low: n, high: n}
}

// constant checks a literal or a named constant as a pattern.
func (m *matcher) constant(value Expr, t *Type) (Pattern, *shape) {
	at := value.Pos()
	var s *shape
	text, isText := value.(*pendingString)
	switch from := value.Type(); {
	case t.Kind.IsFloat():
		m.errorf(at, "a floating-point value cannot be matched against a constant")
		return m.abandon(nil)
	case t.Kind.IsInteger() && from.Kind.IsInteger() || t.Kind == Bool && from == t:
		if value = m.fitted(value, t); !m.vague && !isBad(value) {
			key := sortKey(value.(*Const).Bits, t.Kind)
			s = &shape{low: key, high: key}
		}
	case isText && (t == m.str || t == m.strConstant):
		s = m.point(shapeID{text: text.text})
	case from != t && (from != m.strConstant || t != m.str):
		m.errorf(at, "a pattern of type '%s' cannot match a value of type '%s'", m.describeType(value), t)
		return m.abandon(nil)
	}
	subject := temporary(t, at)
	return &Bind{subject, m.operate(ident("==", at), ref(subject, at), value, at)}, s
}

// fitted converts an integer in a pattern to the subject's type, which must hold it.
func (m *matcher) fitted(value Expr, t *Type) Expr {
	k, constant := value.(*Const)
	if !constant || k.T == t {
		return value
	}
	if _, ok := fitBig(k.big(), t.Kind); !ok && (k.T.Kind != U8 || t.Kind != I8) {
		m.errorf(k.Span, "%s is out of range for '%s'", k.big(), t)
		return bad(k.Span)
	}
	return m.convert(k, t)
}

func (m *matcher) between(p *syntax.RangePattern, t *Type) (Pattern, *shape) {
	if !t.Kind.IsInteger() {
		m.errorf(p.At, "a range cannot match a value of type '%s'", t)
		return m.abandon(nil)
	}
	var ends [2]Expr
	var keys [2]uint64
	for i, x := range []syntax.Expr{p.Low, p.High} {
		e := m.value(x)
		k, constant := e.(*Const)
		g, global := e.(*GlobalRef)
		if !e.Type().Kind.IsInteger() || !constant && (!global || !g.Global.isConst) {
			m.errorf(e.Pos(), "the bound of a range pattern must be an integer constant, not this '%s'", e.Type())
			return m.abandon(nil)
		}
		if m.vague = m.vague || !constant || k.origin == fromName; m.vague {
			ends[i] = e
			continue
		}
		if i == 1 && !p.Closed {
			// The excluded end may be one past the greatest value.
			if k.Bits == 0 && !t.Kind.IsSigned() || k.Bits == 1<<63 && k.T.Kind == I64 {
				m.errorf(p.At, "this range is empty")
				return m.abandon(nil)
			}
			wide := I64
			if k.T.Kind == U64 {
				wide = U64
			}
			k = integer(k.Bits-1, wide, k.Span)
		}
		if ends[i] = m.fitted(k, t); isBad(ends[i]) {
			return m.abandon(nil)
		}
		keys[i] = sortKey(ends[i].(*Const).Bits, t.Kind)
	}
	upper := "<="
	if m.vague && !p.Closed {
		upper = "<"
	}
	if !m.vague && keys[0] > keys[1] {
		m.errorf(p.At, "this range is empty")
	}
	subject := temporary(t, p.At)
	test := both(m.operate(ident(">=", p.At), ref(subject, p.At), ends[0], p.At), m.operate(ident(upper, p.At), ref(subject, p.At), ends[1], p.At), p.At)
	return &Bind{subject, test}, &shape{low: keys[0], high: keys[1]}
}
