package syntax

import "math"

func (p *parser) expr() Expr {
	depth, start, inGuard := p.depth, p.tok.start, p.inGuard
	p.inGuard = false
	p.deeper()
	x := p.conditional()
	if p.tok.kind == tAssign || p.tok.kind == tCompound {
		op, value := p.mutation(), p.expr()
		x = &Assign{p.since(start), op, x, value}
	}
	p.depth, p.inGuard = depth, inGuard
	return x
}

// operator consumes an operator, giving "and" and "or" their symbols.
func (p *parser) operator() Ident {
	k := p.tok.kind
	op := p.word()
	switch k {
	case tAnd:
		op.Text = "&&"
	case tOr:
		op.Text = "||"
	}
	return op
}

// mutation consumes an operator that assigns.
func (p *parser) mutation() Ident {
	if p.inHole {
		p.fail("'" + p.text() + "' cannot be used in an interpolated string")
	}
	return p.word()
}

func (p *parser) conditional() Expr {
	start := p.tok.start
	x := p.binary(levelOr)
	if p.tok.kind != tQuestion {
		return x
	}
	var then Expr
	if known := p.thenBranches[p.tok.start]; known.x != nil {
		then, p.tok, p.prevEnd = known.x, known.tok, known.prevEnd
	} else {
		then = p.thenBranch()
	}
	otherwise := p.expr()
	return &Conditional{p.since(start), x, then, otherwise}
}

// thenBranch parses "? x :".
func (p *parser) thenBranch() Expr {
	p.next()
	x := p.expr()
	p.expect(tColon)
	return x
}

// A thenBranch is the outcome of trying "? x :". It is the only attempt that
// can contain others, so remembering it rules out exponential time.
type thenBranch struct {
	x      Expr // nil if the attempt failed
	cursor      // after the ":"
}

// tryThenBranch tries "? x :" and consumes nothing.
func (p *parser) tryThenBranch() thenBranch {
	offset := p.tok.start
	known, ok := p.thenBranches[offset]
	if ok {
		return known
	}
	failure := p.failure
	p.attempt(func() bool {
		if x := p.thenBranch(); !p.failed {
			known = thenBranch{x, p.cursor}
		}
		return false
	})
	p.failure = failure
	if p.thenBranches == nil {
		p.thenBranches = map[int32]thenBranch{}
	}
	p.thenBranches[offset] = known
	return known
}

// startsConditional tells the "?" of a conditional from error propagation.
func (p *parser) startsConditional() bool {
	switch next := p.peek(); next.kind {
	case tName:
		return p.textOf(next) != "is" && p.textOf(next) != "as"
	case tInt, tFloat, tChar, tString, tInterpolation, tTrue, tFalse, tMatch, tSizeof, tTilde:
		return true
	case tMinus, tPlus, tIncDec, tBang, tLParen, tLBracket:
		return p.tryThenBranch().x != nil
	}
	return false
}

// The levels of the binary operators, loosest first.
const (
	levelOr = iota + 1
	levelAnd
	levelBitOr
	levelBitAnd
	levelEquality
	levelOrdering
	levelIs
	levelRange
	levelShift
	levelSum
	levelProduct
)

var levels = [kindCount]int{
	tOr: levelOr, tAnd: levelAnd,
	tPipe: levelBitOr, tCaret: levelBitOr, tAmpersand: levelBitAnd,
	tEquality: levelEquality, tSame: levelEquality, tNotSame: levelEquality,
	tLess: levelOrdering, tGreater: levelOrdering, tOrdering: levelOrdering,
	tRange: levelRange, tClosedRange: levelRange,
	tShift: levelShift,
	tPlus:  levelSum, tMinus: levelSum,
	tStar: levelProduct, tSlash: levelProduct, tPercent: levelProduct,
}

// binary parses a chain of operators no looser than lowest.
func (p *parser) binary(lowest int) Expr {
	depth, start := p.depth, p.tok.start
	x := p.step()
	for highest := levelProduct; ; {
		p.glue()
		level := levels[p.tok.kind]
		if p.at("is") {
			level = levelIs
		}
		if level < lowest || level > highest {
			p.depth = depth
			return x
		}
		p.deeper()
		op := p.operator()
		switch highest = level; level {
		case levelIs:
			pattern := p.pattern()
			x = &Is{p.since(start), x, pattern}
			highest-- // it does not chain
		case levelRange:
			high := p.binary(level + 1)
			x = &Range{p.since(start), x, high, op.Text == "..>"}
			highest--
		default:
			y := p.binary(level + 1)
			x = &Binary{p.since(start), op, x, y}
		}
	}
}

func (p *parser) step() Expr {
	if p.tok.kind != tIncDec {
		return p.unary()
	}
	op := p.mutation()
	x := p.unary()
	return &IncDec{p.since(op.At.Start), op, true, x}
}

func (p *parser) unary() Expr {
	start := p.tok.start
	switch p.tok.kind {
	case tPlus, tMinus, tBang, tTilde:
		op := p.word()
		p.deeper()
		x := p.unary()
		p.depth--
		if op.Text == "-" && negate(x, start) {
			return x
		}
		return &Unary{p.since(start), op, x}
	}
	x := p.power()
	if !p.acceptWord("as") {
		return x
	}
	optional := p.touching() && p.accept(tQuestion)
	t := p.castType()
	return &Cast{p.since(start), x, t, optional}
}

// castType parses the type after "as", which takes any "*", "?" or "<" that
// follows for its own. Those who meant an operator are told what to write.
func (p *parser) castType() (t Type) {
	const advice = "the type after 'as' takes in a '*', '?' or '<' that follows it: put the cast in parentheses"
	start := p.tok.start
	if p.tok.kind == tName && p.peek().kind == tLess {
		if !p.attempt(func() bool { t = p.typ(); return true }) {
			p.reject(p.extent(start, p.peek().end), advice)
		}
	} else {
		t = p.typ()
	}
	_, optional := t.(*OptionalType)
	if p.tok.kind == tStar || optional && p.tok.kind >= tName && p.tok.kind <= tInterpolation && !p.at("is") {
		p.reject(p.extent(start, p.tok.end), advice)
	}
	return t
}

func (p *parser) power() Expr {
	start := p.tok.start
	x := p.postfix()
	if p.tok.kind != tPower {
		return x
	}
	op := p.word()
	p.deeper()
	y := p.power()
	p.depth--
	return &Binary{p.since(start), op, x, y}
}

func (p *parser) postfix() Expr {
	depth, start := p.depth, p.tok.start
	x := p.atom()
	for {
		switch {
		case p.accept(tDot):
			x = p.selection(start, x)
		case p.tok.kind == tLParen:
			args := p.args()
			x = &Call{p.since(start), x, args}
		case p.atEmptyBrackets():
			x = p.arrayTypeExpr(start, x)
		case p.accept(tLBracket):
			index := p.expr()
			p.expect(tRBracket)
			x = &Index{p.since(start), x, index}
		case p.tok.kind == tIncDec:
			op := p.mutation()
			x = &IncDec{p.since(start), op, false, x}
		case p.tok.kind == tQuestion && !p.startsConditional():
			p.next()
			x = &Try{p.since(start), x}
		default:
			p.depth = depth
			return x
		}
		p.deeper()
	}
}

// selection parses what follows the dot after x.
func (p *parser) selection(start int32, x Expr) Expr {
	if p.tok.kind == tInt {
		n := p.intLit()
		return &TupleIndex{p.since(start), x, int(min(n.Value, math.MaxInt32))}
	}
	m := &Member{X: x, Name: p.ident()}
	p.checkReserved(m.Name, "member")
	if p.tok.kind == tLess {
		name, isName := x.(*Name)
		qualified, touching := isName && p.isQualifier(name.Text), p.touching()
		if qualified || touching {
			m.TypeArgs = p.guessTypeArgs(func() bool {
				switch p.tok.kind {
				case tLParen:
					return qualified || p.touching()
				case tDot, tLBracket:
					return qualified
				case tSemicolon, tComma, tRParen, tRBracket, tRBrace:
					return touching
				}
				return false
			})
		}
	}
	m.Extent = p.since(start)
	return m
}

// arrayTypeExpr parses the "[]" that shows x to be a type.
func (p *parser) arrayTypeExpr(start int32, x Expr) Expr {
	var elem Type
	switch x := x.(type) {
	case *TypeExpr:
		elem = x.Type
	case *Name:
		elem = &NamedType{x.Extent, Path{x.ident()}, x.TypeArgs}
	case *Member:
		if qualifier, ok := x.X.(*Name); ok {
			elem = &NamedType{x.Extent, Path{qualifier.ident(), x.Name}, x.TypeArgs}
		}
	}
	if p.next(); elem == nil {
		p.fail("expected an expression")
	}
	p.next()
	return &TypeExpr{p.since(start), &ArrayType{p.since(start), elem}}
}

func (n *Name) ident() Ident {
	at := n.At
	at.End = at.Start + int32(len(n.Text))
	return Ident{Extent{at}, n.Text}
}

func (p *parser) args() []Arg {
	p.next()
	if p.accept(tRParen) {
		return nil
	}
	args := separated(p, func() (arg Arg) {
		if p.tok.kind == tName && p.peek().kind == tAssign {
			arg.Name = p.ident()
			p.next()
		}
		arg.Value = p.expr()
		return arg
	})
	p.expect(tRParen)
	return args
}

func (p *parser) atom() Expr {
	start := p.tok.start
	switch p.tok.kind {
	case tName:
		if p.at("__null") {
			return &NullLit{p.take()}
		}
		x := &Name{Text: p.word().Text, TypeArgs: p.guessTypeArgs(always)}
		x.Extent = p.since(start)
		p.sawField = p.sawField || x.Text == "field"
		if x.Text == "__function_pointer" {
			p.file.HasExtern = true
		}
		return x
	case tInt, tFloat, tMinus:
		return p.number()
	case tChar:
		return p.charLit()
	case tString:
		return p.stringLit()
	case tInterpolation:
		return p.interpolation()
	case tTrue, tFalse:
		value := p.tok.kind == tTrue
		return &BoolLit{p.take(), value}
	case tSizeof:
		p.next()
		p.expect(tLess)
		t := p.typ()
		p.expect(tGreater)
		if p.accept(tLParen) {
			p.expect(tRParen)
		}
		return &SizeOf{p.since(start), t}
	case tLParen:
		if x := p.closure(); x != nil {
			return x
		}
		return p.parenthesised()
	case tLBracket:
		return p.collection()
	case tMatch:
		return p.matchExpr()
	}
	p.fail("expected an expression")
	return nil
}

// closure returns nil, and consumes nothing, unless the text reads as one up to its "=>".
func (p *parser) closure() *Closure {
	if next := p.peek(); p.inGuard || next.kind != tName && next.kind != tRParen {
		return nil
	}
	start := p.tok.start
	var params []*Param
	var result Type
	if !p.attempt(func() bool {
		p.next()
		p.list(tRParen, func() {
			param := &Param{Name: p.ident(), Type: p.annotation()}
			param.Extent = p.since(param.Name.At.Start)
			params = append(params, param)
		})
		if p.accept(tColon) {
			result = p.closureResult()
		}
		return p.accept(tArrow)
	}) {
		return nil
	}
	x := &Closure{Params: params, Result: result}
	inHole := p.inHole
	p.inHole = false
	if p.tok.kind == tLBrace {
		x.Body = p.block()
	} else {
		x.Value = p.expr()
	}
	x.Extent, p.inHole = p.since(start), inHole
	return x
}

// closureResult parses a result type that the closure's own "=>" follows: in
// "(): (int, int) => x" the type is a tuple, not a function that returns an x.
func (p *parser) closureResult() (t Type) {
	if p.tok.kind != tLParen {
		return p.typ()
	}
	if p.attempt(func() bool { t = p.typ(); return p.tok.kind == tArrow }) {
		return t
	}
	start := p.take().At.Start
	return p.typeSuffixes(start, p.tupleType(start, p.slots()))
}

// parenthesised parses "(x)" or a tuple.
func (p *parser) parenthesised() Expr {
	start := p.take().At.Start
	var labels []Ident
	elems := separated(p, func() Expr {
		labels = p.label(labels)
		return p.expr()
	})
	p.expect(tRParen)
	if len(elems) == 1 && labels == nil {
		return &Paren{p.since(start), elems[0]}
	}
	p.checkTuple(start, len(elems), labels)
	return &TupleLit{p.since(start), elems, labels}
}

// collection parses an array or map literal.
func (p *parser) collection() Expr {
	start := p.take().At.Start
	if p.accept(tColon) {
		p.expect(tRBracket)
		return &MapLit{Extent: p.since(start)}
	}
	var elems, values []Expr
	p.list(tRBracket, func() {
		elems = append(elems, p.expr())
		if values != nil || len(elems) == 1 && p.tok.kind == tColon {
			p.expect(tColon)
			values = append(values, p.expr())
		}
	})
	if values != nil {
		return &MapLit{p.since(start), elems, values}
	}
	return &ArrayLit{p.since(start), elems}
}
