package syntax

import (
	"fmt"
	"sync"

	"pepcheck/internal/source"
)

// A Body is the block of a function or accessor. In a library file only its
// braces have been matched until Block is called.
type Body struct {
	Extent
	block *Block

	file   *File // set if parsing was deferred
	once   sync.Once
	errors []source.Diagnostic
}

// Block returns the body's statements. It is safe for concurrent use. A syntax
// error in the library is a fault of ours, so Block panics on finding one.
func (b *Body) Block() *Block {
	if b.parse(); source.HasErrors(b.errors) {
		panic(fmt.Sprintf("%s: %s", b.errors[0].Span.Position(), b.errors[0].Message))
	}
	return b.block
}

func (b *Body) parse() {
	if b.file == nil {
		return
	}
	b.once.Do(func() {
		// A file of its own keeps this parser from writing to the shared one.
		p := newParser(&File{Source: b.file.Source, Imports: b.file.Imports}, b.At.Start)
		b.block = p.block()
		b.errors = p.finish()
	})
}

// ParseDeferred parses the bodies that Parse put off, and returns their
// diagnostics. Tests of the library use it.
func (f *File) ParseDeferred() []source.Diagnostic {
	var all []source.Diagnostic
	for _, b := range f.deferred {
		b.parse()
		all = append(all, b.errors...)
	}
	return all
}

// body parses a function's block or, in a library file, steps over it.
func (p *parser) body() *Body {
	if p.file.Source.Library && !p.file.Source.Installed && p.tok.kind == tLBrace {
		if end := endOfBraces(p.src, int(p.tok.start), 0); end != unclosed {
			p.tok.end = int32(end)
			b := &Body{Extent: p.take(), file: p.file}
			p.file.deferred = append(p.file.deferred, b)
			return b
		}
	}
	return p.parsedBody()
}

func (p *parser) parsedBody() *Body {
	block := p.block()
	return &Body{Extent: block.Extent, block: block}
}
