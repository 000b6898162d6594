package syntax

import (
	"fmt"
	"strings"
	"sync"

	"pepcheck/internal/source"
)

// A program uses little of our library, so in its files only the braces of functions
// and structs are matched at first. What is between them is parsed when it is asked for.

// A deferral is the state of one such pair of braces.
type deferral struct {
	file   *File // nil if nothing was put off
	start  int32
	once   sync.Once
	errors []source.Diagnostic
	inner  []deferred // what was put off in turn
}

// A deferred is a *Body or a *Struct. Its parse method does nothing the second time.
type deferred interface{ parse() *deferral }

func (d *deferral) run(production func(*parser)) *deferral {
	if d.file != nil {
		d.once.Do(func() {
			// A file of its own keeps this parser from writing to the shared one.
			p := newParser(&File{Source: d.file.Source, Imports: d.file.Imports}, d.start)
			production(p)
			d.errors, d.inner = p.finish(), p.file.deferred
		})
	}
	return d
}

// mustBeSound panics on a syntax error, which in the library is a fault of ours.
func (d *deferral) mustBeSound() {
	if source.HasErrors(d.errors) {
		panic(fmt.Sprintf("%s: %s", d.errors[0].Span.Position(), d.errors[0].Message))
	}
}

// A Body is the block of a function or accessor.
type Body struct {
	Extent
	block *Block
	later deferral
}

// Block returns the body's statements. It is safe for concurrent use.
func (b *Body) Block() *Block {
	b.parse().mustBeSound()
	return b.block
}

func (b *Body) parse() *deferral { return b.later.run(func(p *parser) { b.block = p.block() }) }

// AllMembers returns Members, once they have been parsed. It is safe for concurrent use.
func (s *Struct) AllMembers() []Decl {
	s.parse().mustBeSound()
	return s.Members
}

func (s *Struct) parse() *deferral {
	return s.later.run(func(p *parser) { s.Members = p.members(inStruct) })
}

// ParseDeferred parses all that Parse put off, and returns its diagnostics. Tests of the library use it.
func (f *File) ParseDeferred() []source.Diagnostic { return parseAll(f.deferred) }

func parseAll(list []deferred) (all []source.Diagnostic) {
	for _, node := range list {
		d := node.parse()
		all = append(append(all, d.errors...), parseAll(d.inner)...)
	}
	return all
}

// deferrable returns the text of the braces that start at the token, or "" if they must be parsed now.
func (p *parser) deferrable() string {
	if p.file.Source.Library && !p.file.Source.Installed && p.tok.kind == tLBrace {
		if end := endOfBraces(p.src, int(p.tok.start), 0); end != unclosed {
			return p.src[p.tok.start:end]
		}
	}
	return ""
}

// putOff steps over the braces of a node.
func (p *parser) putOff(node deferred, d *deferral, braces string) Extent {
	d.file, d.start = p.file, p.tok.start
	p.file.deferred = append(p.file.deferred, node)
	p.tok.end = p.tok.start + int32(len(braces))
	return p.take()
}

func (p *parser) body() *Body {
	braces := p.deferrable()
	if braces == "" {
		return p.parsedBody()
	}
	b := &Body{}
	b.Extent = p.putOff(b, &b.later, braces)
	return b
}

func (p *parser) parsedBody() *Body {
	block := p.block()
	return &Body{Extent: block.Extent, block: block}
}

// structMembers puts nothing off that may have a build condition, which the loader must see.
func (p *parser) structMembers(s *Struct) {
	if braces := p.deferrable(); braces == "" || strings.Contains(braces, "[Target") || strings.Contains(braces, "[BuildOption") {
		s.Members = p.members(inStruct)
	} else {
		p.putOff(s, &s.later, braces)
	}
}
