package syntax

func (p *parser) pattern() Pattern {
	depth := p.depth
	p.deeper()
	pattern := p.patternHere()
	p.depth = depth
	return pattern
}

func (p *parser) patternHere() Pattern {
	start := p.tok.start
	var low Expr
	switch p.tok.kind {
	case tLParen:
		p.next()
		elems := separated(p, p.pattern)
		p.expect(tRParen)
		p.checkTuple(start, len(elems), nil)
		return &TuplePattern{p.since(start), elems}
	case tString, tTrue, tFalse:
		value := p.atom()
		return &LiteralPattern{p.since(start), value}
	case tName:
		path := p.path()
		if !p.atRange() {
			return p.namePattern(start, path)
		}
		low = pathExpr(path)
	default:
		if low = p.bound(); !p.atRange() {
			return &LiteralPattern{p.since(start), low}
		}
	}
	closed := p.tok.kind == tClosedRange
	p.next()
	high := p.bound()
	return &RangePattern{p.since(start), low, high, closed}
}

func (p *parser) atRange() bool { return p.tok.kind == tRange || p.tok.kind == tClosedRange }

func (p *parser) namePattern(start int32, path Path) Pattern {
	pattern := &NamePattern{Path: path, TypeArgs: p.guessTypeArgs(always)}
	if p.accept(tLParen) {
		pattern.Args = []Pattern{}
		p.list(tRParen, func() { pattern.Args = append(pattern.Args, p.pattern()) })
	}
	pattern.Extent = p.since(start)
	return pattern
}

func (p *parser) bound() Expr {
	switch p.tok.kind {
	case tName:
		return pathExpr(p.path())
	case tChar:
		return p.charLit()
	case tMinus, tInt, tFloat:
		x := p.number()
		if float, ok := x.(*FloatLit); ok {
			p.reject(float.Extent, "a pattern cannot be a floating-point number")
		}
		return x
	}
	p.fail("expected a pattern")
	return nil
}

func pathExpr(path Path) Expr {
	var x Expr = &Name{Extent: path[0].Extent, Text: path[0].Text}
	for _, name := range path[1:] {
		x = &Member{Extent: Extent{path[0].At.To(name.At)}, X: x, Name: name}
	}
	return x
}
