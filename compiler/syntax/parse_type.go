package syntax

import "slices"

func (p *parser) typ() Type {
	depth, start := p.depth, p.tok.start
	p.deeper()
	var t Type
	switch {
	case p.tok.kind == tLParen, p.tok.kind == tExtern, p.at("shared") && p.peek().kind == tLParen:
		t = p.parenthesisedType()
	case p.tok.kind == tName:
		named := p.typeName()
		if p.tok.kind == tLess {
			named.Args = p.typeArgs()
			named.Extent = p.since(start)
		}
		t = named
	default:
		p.fail("expected a type")
	}
	t = p.typeSuffixes(start, t)
	p.depth = depth
	return t
}

func (p *parser) typeName() *NamedType {
	start := p.tok.start
	path := p.path()
	if p.inGuess && len(path) > 1 && !p.isQualifier(path[0].Text) && (!p.inStatic || path[1].Text != "Type") {
		p.failAt(start, p.prevEnd, "'"+path[0].Text+"' is not the name of an import")
	}
	return &NamedType{Extent: p.since(start), Path: path}
}

func (p *parser) isQualifier(name string) bool {
	return slices.ContainsFunc(p.file.Imports, func(i *Import) bool { return i.Qualifier() == name })
}

func (p *parser) typeSuffixes(start int32, t Type) Type {
	for {
		switch {
		case p.atEmptyBrackets() && p.after(p.peek()).kind != tLParen: // else an indexer, as in "int [](int i)"
			p.next()
			p.next()
			t = &ArrayType{p.since(start), t}
		case p.accept(tQuestion):
			t = &OptionalType{p.since(start), t}
		case p.inExtern && (p.tok.kind == tStar || p.tok.kind == tPower):
			if p.tok.kind == tPower {
				t = &PointerType{p.extent(start, p.tok.start+1), t}
			}
			p.next()
			t = &PointerType{p.since(start), t}
		default:
			return t
		}
		p.deeper()
	}
}

func (p *parser) atEmptyBrackets() bool {
	return p.tok.kind == tLBracket && p.peek().kind == tRBracket
}

// parenthesisedType parses a function type or a tuple type.
func (p *parser) parenthesisedType() Type {
	start := p.tok.start
	shared, extern := p.acceptWord("shared"), p.accept(tExtern)
	p.expect(tLParen)
	slots := p.slots()
	if !shared && !extern && p.tok.kind != tArrow && (len(slots.elems) > 1 || slots.labels != nil) {
		return p.tupleType(start, slots)
	}
	if slots.labels != nil {
		p.reject(slots.labels[0].Extent, "the parameters of a function type have no names")
	}
	p.expect(tArrow)
	result := p.typ()
	return &FuncType{p.since(start), shared, extern, slots.elems, result}
}

// A slotList is the inside of the parentheses of a tuple type or function type.
type slotList struct {
	elems  []Type
	labels []Ident
}

func (p *parser) slots() (slots slotList) {
	p.list(tRParen, func() {
		slots.labels = p.label(slots.labels)
		slots.elems = append(slots.elems, p.typ())
	})
	return slots
}

func (p *parser) tupleType(start int32, slots slotList) *TupleType {
	p.checkTuple(start, len(slots.elems), slots.labels)
	return &TupleType{p.since(start), slots.elems, slots.labels}
}

// label appends the "name:" before an element of a tuple, if there is one.
func (p *parser) label(labels []Ident) []Ident {
	if p.tok.kind == tName && p.peek().kind == tColon {
		labels = append(labels, p.ident())
		p.next()
	}
	return labels
}

func (p *parser) checkTuple(start int32, elems int, labels []Ident) {
	if elems < 2 {
		p.reject(p.since(start), "a tuple needs at least two elements")
	} else if labels != nil && len(labels) != elems {
		p.reject(p.since(start), "label every element of a tuple, or none")
	}
}

func (p *parser) typeArgs() []Type {
	p.expect(tLess)
	args := separated(p, p.typeArg)
	p.expect(tGreater)
	return args
}

func (p *parser) typeArg() Type {
	if p.tok.kind == tInt {
		n := p.intLit()
		return &LaneCount{n.Extent, n.Value}
	}
	return p.typ()
}

// guess attempts a reading that starts with a type, where an expression could stand.
func (p *parser) guess(reading func() bool) bool {
	inGuess := p.inGuess
	p.inGuess = true
	ok := p.attempt(reading)
	p.inGuess = inGuess
	return ok
}

// guessTypeArgs reads "<...>" if it parses as type arguments and what follows fits.
func (p *parser) guessTypeArgs(fits func() bool) (args []Type) {
	if p.tok.kind != tLess {
		return nil
	}
	failure := p.failure
	if p.guess(func() bool { args = p.typeArgs(); return fits() }) {
		return args
	}
	p.failure = failure // far more likely a comparison, whose errors should not speak of types
	return nil
}

func always() bool { return true }

// guessTypeFirst reads the "T name" of a declaration, if what follows fits.
func (p *parser) guessTypeFirst(fits func() bool) (t Type, name Ident, ok bool) {
	if p.tok.kind == tName && !p.at("shared") {
		switch p.peek().kind {
		case tName, tLess, tLBracket, tQuestion:
		case tDot:
			if !p.isQualifier(p.text()) {
				return nil, Ident{}, false
			}
		default:
			return nil, Ident{}, false
		}
	}
	failure := p.failure
	ok = p.guess(func() bool {
		t = p.typ()
		name = p.ident()
		return fits() && (name.Text != "is" && name.Text != "as" || p.tok.kind == tAssign)
	})
	p.failure = failure
	return t, name, ok
}

func (p *parser) typeParams() (params []*TypeParam) {
	if !p.accept(tLess) {
		return nil
	}
	if p.tok.kind == tGreater {
		p.fail(expected[tName])
	}
	p.list(tGreater, func() {
		param := &TypeParam{Name: p.ident(), Bounds: p.bounds()}
		if p.accept(tAssign) {
			param.Default = p.typ()
		}
		params = append(params, param)
	})
	return params
}

func (p *parser) bounds() (bounds []Type) {
	for more := p.accept(tColon); more; more = p.accept(tAmpersand) {
		bounds = append(bounds, p.typ())
	}
	return bounds
}

// annotation parses ": T" if it is there.
func (p *parser) annotation() Type {
	if p.accept(tColon) {
		return p.typ()
	}
	return nil
}
