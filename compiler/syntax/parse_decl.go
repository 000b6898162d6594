package syntax

import (
	"strings"

	"pepcheck/internal/source"
)

func (p *parser) topLevel() {
	for p.tok.kind != tEOF {
		var decl Decl
		if !p.accept(tSemicolon) && p.recovering(func() { decl = p.importOrDecl() }) && decl != nil {
			p.file.Decls = append(p.file.Decls, decl)
			if block, ok := decl.(*StaticDecl); ok {
				p.publishConstants(block)
			}
		}
	}
}

// publishConstants declares, at module scope, each constant at the top of a static block there.
func (p *parser) publishConstants(block *StaticDecl) {
	for _, s := range block.Body.Stmts {
		if v, ok := s.(*Var); ok && v.Const {
			head := Header{Extent: v.Extent, Attrs: block.Attrs, Visibility: block.Visibility, Name: v.Name}
			p.file.Decls = append(p.file.Decls, &Var{Header: head, Const: true, Type: v.Type, Block: block})
		}
	}
}

// importOrDecl returns nil after adding an import to the file.
func (p *parser) importOrDecl() Decl {
	attrs := p.attributes()
	if p.tok.kind == tImport || p.tok.kind == tExport && (p.peek().kind == tStar || p.peek().kind == tLBracket) {
		if len(p.file.Decls) > 0 {
			p.fail("imports must come before all declarations")
		}
		if i := p.importLine(attrs); !p.failed {
			p.file.Imports = append(p.file.Imports, i)
		}
		return nil
	}
	head := p.header(attrs)
	if p.accept(tExport) {
		head.Visibility = Exported
	} else if p.at("private") && !p.opensSignature(p.peek()) {
		head.Visibility = Private
		p.next()
	}
	return p.finished(p.decl(head))
}

func (p *parser) opensSignature(t token) bool { return t.kind == tLParen || t.kind == tLess }

// header starts a declaration at the token; finished sets where it ends.
func (p *parser) header(attrs Attributes) Header {
	return Header{Extent: p.extent(p.tok.start, p.tok.end), Attrs: attrs}
}

func (p *parser) finished(d Decl) Decl {
	d.Head().At.End = p.prevEnd
	return d
}

func (p *parser) attributes() (attrs Attributes) {
	for p.tok.kind == tLBracket && !p.atEmptyBrackets() {
		start := p.take().At.Start
		a := &Attribute{Name: p.path()}
		p.checkReserved(a.Name[0], "attribute")
		if p.tok.kind == tLParen {
			a.Args = p.args()
		}
		p.expect(tRBracket)
		a.Extent = p.since(start)
		attrs = append(attrs, a)
	}
	return attrs
}

// checkReserved keeps user code away from the library's internal names.
func (p *parser) checkReserved(name Ident, what string) {
	if strings.HasPrefix(name.Text, "__") && !p.file.Source.Library {
		p.reject(name.Extent, what+" names beginning with '__' are reserved for the standard library")
	}
}

func (p *parser) importLine(attrs Attributes) *Import {
	i := &Import{Attrs: attrs, Reexport: p.tok.kind == tExport}
	start := p.take().At.Start
	if p.accept(tLBracket) {
		i.Picks = []Pick{}
		p.list(tRBracket, func() {
			name := p.ident()
			i.Picks = append(i.Picks, Pick{name, p.rename(name)})
		})
		p.expectWord("from")
	} else if i.Reexport {
		p.next() // the "*"
		p.expectWord("from")
	}
	if p.tok.kind == tString {
		i.File = p.stringLit()
	} else {
		i.Module = p.path()
	}
	if i.Picks == nil && !i.Reexport {
		i.Alias = p.rename(Ident{})
	}
	p.semicolon()
	i.Extent = p.since(start)
	return i
}

// rename parses "as name" if it is there.
func (p *parser) rename(otherwise Ident) Ident {
	if p.acceptWord("as") {
		return p.ident()
	}
	return otherwise
}

func (p *parser) decl(head Header) Decl {
	switch p.tok.kind {
	case tVar, tConst:
		return p.variableRest(p.variableHead(head))
	case tStruct:
		d := &Struct{Header: p.named(head), TypeParams: p.typeParams()}
		p.structMembers(d)
		return d
	case tTrait:
		d := &Trait{Header: p.named(head), TypeParams: p.typeParams()}
		d.Members = p.members(inTrait)
		return d
	case tEnum:
		return p.enum(head)
	case tExtend:
		return p.extend(head)
	case tType:
		d := &Alias{Header: p.named(head), TypeParams: p.typeParams()}
		p.expect(tAssign)
		d.Type = p.typ()
		p.semicolon()
		return d
	case tStatic:
		return p.static(head)
	case tExtern:
		if p.peek().kind != tLParen {
			return p.extern(head)
		}
	case tName:
		if d := p.republish(head); d != nil {
			return d
		}
	case tLParen:
	default:
		p.fail("expected a declaration")
	}
	return p.functionOrVariable(head, atModuleScope)
}

// named consumes a keyword and the name that it declares.
func (p *parser) named(head Header) Header {
	p.next()
	head.Name = p.ident()
	return head
}

func (p *parser) republish(head Header) *Republish {
	if head.Visibility != Exported {
		return nil
	}
	var path Path
	if !p.attempt(func() bool { path = p.path(); return p.tok.kind == tSemicolon || p.at("as") }) {
		return nil
	}
	head.Name = p.rename(path.Last())
	p.semicolon()
	return &Republish{head, path}
}

func (p *parser) static(head Header) *StaticDecl {
	head.Name.Extent = p.take()
	d := &StaticDecl{Header: head}
	if p.accept(tLParen) {
		p.list(tRParen, func() { d.Captures = append(d.Captures, p.ident()) })
	}
	outer := p.inStatic
	p.inStatic = true
	d.Body = p.block()
	p.inStatic = outer
	d.At.End = p.prevEnd
	return d
}

func (p *parser) extern(head Header) *Func {
	p.next()
	p.inExtern, p.file.HasExtern = true, true
	f := &Func{Header: head, Kind: Extern, Static: true, Result: p.typ()}
	f.Name = p.ident()
	p.expect(tLParen)
	p.list(tRParen, func() {
		if f.Variadic {
			p.fail(expected[tRParen])
		} else if f.Variadic = p.accept(tEllipsis); !f.Variadic {
			f.Params = append(f.Params, p.param())
		}
	})
	p.inExtern = false
	p.semicolon()
	return f
}

// variableHead parses "var name: T" or "const name: T".
func (p *parser) variableHead(head Header) *Var {
	isConst := p.tok.kind == tConst
	v := &Var{Header: p.named(head), Const: isConst}
	v.Type = p.annotation()
	return v
}

// variableRest parses the initialiser, if any, and the semicolon.
func (p *parser) variableRest(v *Var) *Var {
	if p.accept(tAssign) {
		v.Value = p.expr()
	}
	p.semicolon()
	v.At.End = p.prevEnd
	return v
}

// A container is where a declaration stands, which decides the forms it can take.
type container uint8

const (
	atModuleScope container = iota
	inStruct
	inTrait
	inEnum
	inExtension
)

// functionOrVariable parses the declarations that start with no keyword.
func (p *parser) functionOrVariable(head Header, in container) Decl {
	f := &Func{Header: head, Static: in != atModuleScope && p.accept(tStatic)}
	atOperator := func() bool { return in != atModuleScope && (p.tok.kind.isOperator() || p.atEmptyBrackets()) }
	switch {
	case atOperator():
	case p.tok.kind == tName && p.opensSignature(p.peek()):
		// "Box<T> name" is type first, and "name<T>(" is not.
		if p.peek().kind == tLess || p.at("shared") {
			if !p.attempt(func() bool { f.Result = p.typ(); return p.tok.kind == tName || atOperator() }) {
				f.Result = nil
			}
		}
	case p.tok.kind == tName && p.peek().kind == tColon:
		p.fail("expected 'var' or 'const' before '" + p.text() + "'")
	default:
		f.Result = p.typ()
	}

	if atOperator() {
		f.Kind, f.Name = Operator, p.operatorName()
	} else {
		f.Name = p.ident()
		if f.Result != nil && !f.Static && in <= inStruct && !p.opensSignature(p.tok) {
			return p.variableRest(&Var{Header: f.Header, Type: f.Result})
		}
		f.TypeParams = p.typeParams()
	}
	f.Params = p.params()
	if f.Result == nil {
		f.Result = p.annotation()
	}
	if in == inTrait && p.tok.kind != tLBrace {
		p.semicolon()
	} else {
		f.Body = p.body()
	}
	return f
}

func (p *parser) operatorName() Ident {
	if p.atEmptyBrackets() {
		start := p.take().At.Start
		p.next()
		return Ident{p.since(start), "[]"}
	}
	if p.glue(); p.tok.kind == tBang && byteAt(p.src, int(p.tok.end)) == '!' {
		p.tok.end++
	}
	return p.operator()
}

func (p *parser) params() (params []*Param) {
	p.expect(tLParen)
	p.list(tRParen, func() { params = append(params, p.param()) })
	return params
}

func (p *parser) param() *Param {
	param := &Param{Attrs: p.attributes()}
	start := p.tok.start
	switch next := p.peek().kind; {
	case p.at("this") && next == tDot:
		p.next()
		p.next()
		param.Field, param.Name = true, p.ident()
		if p.tok.kind != tAssign {
			p.fail("expected '=': a 'this.' parameter needs a default value")
		}
	case p.tok.kind == tName && (next == tComma || next == tRParen):
		p.next()
		p.fail("expected ':' and the parameter's type")
	case next == tColon:
		param.Name = p.ident()
		param.Type = p.annotation()
	default:
		param.Type = p.typ()
		param.Name = p.ident()
	}
	if p.accept(tAssign) {
		param.Default = p.expr()
	}
	param.Extent = p.since(start)
	return param
}

func (p *parser) members(in container) []Decl {
	p.expect(tLBrace)
	return p.membersRest(in)
}

func (p *parser) membersRest(in container) []Decl {
	return untilBrace(p, func() Decl {
		d := p.finished(p.member(p.header(p.attributes()), in))
		p.checkReserved(d.Head().Name, "member")
		return d
	})
}

func (p *parser) member(head Header, in container) Decl {
	static := p.tok.kind == tStatic && (p.peek().kind == tVar || p.peek().kind == tConst) && p.accept(tStatic)
	switch p.tok.kind {
	case tVar, tConst:
		v := p.variableHead(head)
		if p.tok.kind == tLBrace && !v.Const && v.Type != nil {
			return p.property(v, static)
		}
		if static {
			p.reject(v.Name.Extent, "a field cannot be static; declare a module-scope constant or a static property")
		} else if in != inStruct {
			p.reject(v.Name.Extent, "only a struct can declare fields")
		}
		return p.variableRest(v)
	case tConstruct, tNew, tDestruct:
		if in != inStruct {
			p.fail("only a struct can declare '" + p.text() + "'")
		}
		return p.lifecycle(head)
	case tExtern:
		if in == inStruct && p.peek().kind != tLParen {
			return p.extern(head)
		}
	}
	return p.functionOrVariable(head, in)
}

// lifecycle parses a constructor or a destructor.
func (p *parser) lifecycle(head Header) *Func {
	f := &Func{Header: head, Kind: Constructor}
	switch p.tok.kind {
	case tDestruct:
		f.Kind = Destructor
	case tNew:
		p.report(source.Warning, failure{p.tok.start, p.tok.end, "'new' is deprecated: write 'construct'"})
	}
	if f.Name = p.word(); f.Kind == Constructor {
		f.Name.Text = "construct"
		f.Params = p.params()
	}
	f.Body = p.body()
	return f
}

func (p *parser) property(v *Var, static bool) *Property {
	d := &Property{Header: v.Header, Type: v.Type, Static: static}
	p.next()
	p.sawField = false
	for p.tok.kind != tRBrace && !p.failed {
		slot := &d.Get
		if p.at("set") {
			slot = &d.Set
		} else if !p.at("get") {
			p.fail("expected 'get' or 'set'")
		}
		if *slot != nil {
			p.fail("a property can have only one '" + p.text() + "'")
		}
		a := &Accessor{Extent: p.take()}
		if p.tok.kind == tLBrace {
			a.Body = p.parsedBody() // never deferred: it decides Stored
		} else {
			d.Stored = true
			p.semicolon()
		}
		a.At.End, *slot = p.prevEnd, a
	}
	p.expect(tRBrace)
	d.Stored = d.Stored || p.sawField
	if d.Get == nil {
		p.reject(d.Name.Extent, "a property needs a 'get' accessor")
	} else if static && d.Stored {
		p.reject(d.Name.Extent, "a static property has no storage, so it must be computed")
	}
	if p.accept(tAssign) {
		d.Value = p.expr()
		p.semicolon()
	}
	return d
}

func (p *parser) enum(head Header) *Enum {
	d := &Enum{Header: p.named(head), TypeParams: p.typeParams(), Repr: p.annotation()}
	p.expect(tLBrace)
	for more := true; more && p.atCase(); more = p.accept(tComma) {
		c := &Case{Header: p.header(p.attributes())}
		c.Name = p.ident()
		if p.tok.kind == tLParen {
			c.Params = p.params()
		}
		if p.accept(tAssign) {
			c.Value = p.expr()
		}
		c.At.End = p.prevEnd
		d.Cases = append(d.Cases, c)
	}
	d.Members = p.membersRest(inEnum)
	return d
}

// atCase tells an enum's case from its first method, without consuming either.
func (p *parser) atCase() (isCase bool) {
	p.attempt(func() bool {
		p.attributes()
		if !p.accept(tName) {
			return false
		}
		switch p.tok.kind {
		case tLParen:
			p.params()
			isCase = p.tok.kind != tColon && p.tok.kind != tLBrace
		case tComma, tRBrace, tAssign, tSemicolon, tStatic, tVar, tEOF:
			isCase = true
		default: // the last case, or the result type of a method
			isCase = p.lineBreakIn(p.prevEnd, p.tok.start)
		}
		return false
	})
	return isCase
}

func (p *parser) extend(head Header) *Extend {
	head.Name.Extent = p.take()
	d := &Extend{Header: head}
	if !p.attempt(func() bool { d.Target = p.typ(); return true }) {
		d.Target, d.Bounds = p.boundedTarget()
	}
	if p.accept(tWith) {
		d.Traits = separated(p, p.typ)
		if p.tok.kind != tLBrace {
			p.semicolon()
			return d
		}
	}
	d.Members = p.members(inExtension)
	return d
}

// boundedTarget parses a type such as "Box<T: Named>".
func (p *parser) boundedTarget() (*NamedType, [][]Type) {
	target := p.typeName()
	var bounds [][]Type
	p.expect(tLess)
	p.list(tGreater, func() {
		target.Args = append(target.Args, p.typeArg())
		bounds = append(bounds, p.bounds())
	})
	target.At.End = p.prevEnd
	return target, bounds
}
