package syntax

import "cmp"

func (p *parser) block() *Block {
	depth, start := p.depth, p.tok.start
	p.deeper()
	p.expect(tLBrace)
	stmts := untilBrace(p, p.stmt)
	p.depth = depth
	return &Block{Extent: p.since(start), Stmts: stmts}
}

func (p *parser) stmt() Stmt {
	start := p.tok.start
	switch p.tok.kind {
	case tLBracket, tLBrace, tIf:
		return p.blockOrIf()
	case tVar, tConst:
		if p.peek().kind == tLParen {
			return p.destructure()
		}
		return p.variableRest(p.variableHead(p.header(nil)))
	case tStatic:
		return p.static(p.header(nil))
	case tReturn:
		p.next()
		s := &Return{}
		if p.tok.kind != tSemicolon && p.tok.kind != tRBrace {
			s.Value = p.expr()
		}
		p.semicolon()
		s.Extent = p.since(start)
		return s
	case tWhile, tFor:
		return p.loop(start, Ident{})
	case tWith:
		return p.with()
	case tMatch:
		return p.matchStmt()
	case tStruct, tEnum, tTrait, tExtend, tType, tImport:
		p.fail("'" + p.text() + "' cannot be used inside a block")
	case tName:
		if s := p.branchOrLabel(); s != nil {
			return s
		}
	}
	if v := p.typeFirstLocal(); v != nil {
		return v
	}
	x := p.expr()
	p.semicolon()
	return &ExprStmt{p.since(start), x}
}

// branchOrLabel parses "break", "continue" or a labelled loop, or returns nil.
func (p *parser) branchOrLabel() Stmt {
	start, next := p.tok.start, p.peek()
	if (p.at("break") || p.at("continue")) && (next.kind == tSemicolon || next.kind == tName || next.kind == tRBrace) {
		s := &Branch{Continue: p.word().Text == "continue"}
		if p.tok.kind == tName {
			s.Label = p.ident()
		}
		p.semicolon()
		s.Extent = p.since(start)
		return s
	}
	if next.kind != tColon {
		return nil
	}
	if k := p.after(next).kind; k != tWhile && k != tFor {
		return nil
	}
	label := p.ident()
	p.next()
	return p.loop(start, label)
}

// typeFirstLocal parses "T name = value;", or returns nil.
func (p *parser) typeFirstLocal() *Var {
	before, head := p.cursor, p.header(nil)
	t, name, ok := p.guessTypeFirst(p.endsDeclaredName)
	if !ok {
		return nil
	}
	if _, optional := t.(*OptionalType); optional && p.tok.kind == tAssign {
		// "c ? x = 1 : y" starts like the declaration "c? x = 1".
		declaration, end := p.cursor, t.Span().End
		p.tok = token{tQuestion, end - 1, end}
		if p.tryThenBranch().x != nil {
			p.cursor = before
			return nil
		}
		p.cursor = declaration
	}
	head.Name = name
	return p.variableRest(&Var{Header: head, Type: t})
}

// endsDeclaredName also accepts the end of a line that lacks its ";", for the
// sake of the error message.
func (p *parser) endsDeclaredName() bool {
	switch p.tok.kind {
	case tAssign, tSemicolon, tRBrace:
		return true
	}
	return p.tok.kind <= tWith && p.lineBreakIn(p.prevEnd, p.tok.start)
}

func (p *parser) destructure() Stmt {
	s := &Destructure{Const: p.tok.kind == tConst}
	start := p.take().At.Start
	s.Binder = p.binder()
	p.expect(tAssign)
	s.Value = p.expr()
	p.semicolon()
	s.Extent = p.since(start)
	return s
}

func (p *parser) binder() *Binder {
	depth, start := p.depth, p.tok.start
	b := &Binder{}
	if p.accept(tLParen) {
		p.deeper()
		b.Elems = separated(p, p.binder)
		p.expect(tRParen)
	} else {
		b.Name = p.ident()
		b.Type = p.annotation()
	}
	b.Extent, p.depth = p.since(start), depth
	return b
}

func (p *parser) blockOrIf() Stmt {
	attrs := p.attributes()
	if p.tok.kind == tIf {
		return p.ifStmt(attrs)
	}
	if attrs != nil && p.tok.kind != tLBrace {
		p.fail("expected '{' or 'if' after an attribute")
	}
	b := p.block()
	if b.Attrs = attrs; attrs != nil {
		p.file.AttributedBlocks = append(p.file.AttributedBlocks, b)
	}
	return b
}

func (p *parser) ifStmt(attrs Attributes) *If {
	depth, start := p.depth, p.take().At.Start
	p.checkUnconditional(attrs)
	s := &If{Attrs: attrs, Cond: p.subject(), Then: p.block()}
	if p.accept(tElse) {
		p.deeper()
		s.Else = p.blockOrIf()
	}
	s.Extent, p.depth = p.since(start), depth
	return s
}

// checkUnconditional refuses a build condition where it would have no effect.
func (p *parser) checkUnconditional(attrs Attributes) {
	if a := cmp.Or(attrs.Find("Target"), attrs.Find("BuildOption")); a != nil {
		p.reject(a.Extent, "'"+a.Name.String()+"' cannot be used here: put it on a block")
	}
}

// subject parses the expression after a keyword, without its customary parentheses.
func (p *parser) subject() Expr {
	x := p.expr()
	if paren, ok := x.(*Paren); ok {
		return paren.X
	}
	return x
}

func (p *parser) loop(start int32, label Ident) Stmt {
	if p.accept(tWhile) {
		s := &While{Label: label, Cond: p.subject(), Body: p.block()}
		s.Extent = p.since(start)
		return s
	}
	p.next()
	parenthesised := p.accept(tLParen)
	s := &For{Label: label, Binder: p.headBinder(func() bool { return p.at("in") })}
	if s.Binder == nil {
		p.fail("expected 'var NAME in ...'")
	}
	p.expectWord("in")
	s.X = p.expr()
	if parenthesised {
		p.expect(tRParen)
	}
	s.Body = p.block()
	s.Extent = p.since(start)
	return s
}

// headBinder parses the "var name" or "T name" of a "for" or "with", or returns nil.
func (p *parser) headBinder(fits func() bool) *Binder {
	if p.accept(tVar) {
		return p.binder()
	}
	start := p.tok.start
	if t, name, ok := p.guessTypeFirst(fits); ok {
		return &Binder{Extent: p.since(start), Name: name, Type: t}
	}
	return nil
}

func (p *parser) with() Stmt {
	start := p.take().At.Start
	before := p.cursor
	parenthesised := p.accept(tLParen)
	s := &With{Binder: p.headBinder(func() bool { return p.tok.kind == tAssign })}
	if s.Binder != nil {
		if s.Binder.Elems != nil {
			p.reject(s.Binder.Extent, "'with' binds a single name")
		}
		p.expect(tAssign)
		s.X = p.expr()
		if parenthesised {
			p.expect(tRParen)
		}
	} else if !p.failed {
		p.cursor = before
		s.X = p.subject()
	}
	s.Body = p.block()
	if p.accept(tElse) {
		s.Else = p.block()
	}
	s.Extent = p.since(start)
	return s
}

// matchHead parses a match up to and including its "{", and returns the subject.
func (p *parser) matchHead() Expr {
	p.next()
	subject := p.subject()
	p.expect(tLBrace)
	return subject
}

func (p *parser) matchStmt() Stmt {
	start := p.tok.start
	s := &MatchStmt{X: p.matchHead()}
	for p.tok.kind != tRBrace && p.tok.kind != tEOF {
		s.Arms = p.arm(s.Arms, func(arm *Arm) { arm.Body = p.block() })
	}
	p.expect(tRBrace)
	s.Extent = p.since(start)
	return s
}

func (p *parser) matchExpr() Expr {
	start := p.tok.start
	x := &MatchExpr{X: p.matchHead()}
	if p.tok.kind == tRBrace {
		p.fail("expected a pattern")
	}
	p.list(tRBrace, func() {
		x.Arms = p.arm(x.Arms, func(arm *Arm) { arm.Value = p.expr() })
	})
	x.Extent = p.since(start)
	return x
}

// arm appends one more arm to earlier. Outcome parses what follows its "=>".
func (p *parser) arm(earlier []*Arm, outcome func(*Arm)) []*Arm {
	if n := len(earlier); n > 0 && earlier[n-1].Patterns == nil {
		p.fail("'else' must be the last arm of a 'match'")
	}
	arm := &Arm{Attrs: p.attributes(), Extent: p.extent(p.tok.start, p.tok.end)}
	p.checkUnconditional(arm.Attrs)
	if !p.accept(tElse) {
		arm.Patterns = separated(p, p.pattern)
		if p.accept(tIf) {
			inGuard := p.inGuard
			p.inGuard = true
			arm.Guard = p.conditional()
			p.inGuard = inGuard
		}
	}
	p.expect(tArrow)
	outcome(arm)
	arm.At.End = p.prevEnd
	return append(earlier, arm)
}
