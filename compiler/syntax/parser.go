package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"pepcheck/internal/source"
)

const (
	// MaxDepth is how deeply a file may nest. Each operator of a chain counts as
	// a level, so later phases can recurse over a tree freely.
	MaxDepth = 256

	// MaxFileSize is the length in bytes of the longest file.
	MaxFileSize = 16 << 20

	maxErrors = 20
)

// ByteOrderMark may start a file, and means nothing.
const ByteOrderMark = "\uFEFF"

// Parse parses a file. It always returns a tree, from which the declarations
// and statements that have errors may be missing.
func Parse(src *source.File) (*File, []source.Diagnostic) {
	file := &File{Source: src}
	p := newParser(file, int32(len(src.Text)-len(strings.TrimPrefix(src.Text, ByteOrderMark))))
	switch {
	case len(src.Text) > MaxFileSize:
		p.failAt(0, 0, fmt.Sprintf("file is larger than the limit of %d MiB", MaxFileSize>>20))
	case !utf8.ValidString(src.Text):
		at := firstInvalidByte(src.Text)
		p.failAt(at, at+1, "file is not valid UTF-8; save it in that encoding")
	case !strings.Contains(src.Text, "\n") && strings.Contains(strings.TrimSpace(src.Text), "\r"):
		// One comment would silently swallow the rest of the file.
		p.failAt(0, 0, "file has CR line endings; save it with LF or CRLF")
	default:
		p.topLevel()
	}
	return file, p.finish()
}

func firstInvalidByte(text string) int32 {
	i := 0
	for {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError && size <= 1 {
			return int32(i)
		}
		i += size
	}
}

// A parser that has failed sees only the end of the file, so every production
// returns promptly and none needs to check for errors. What they return then
// may have nil parts, and is discarded by attempt or recovering.
type parser struct {
	file *File
	src  string
	cursor

	failed   bool
	failure  failure // the furthest since the current statement or declaration began
	attempts int     // how many enclosing readings are tentative
	stopped  bool    // no more errors are wanted

	inExtern bool // "*" makes a pointer type
	inStatic bool // "member.Type" is a type
	inGuess  bool // a type is being tried where an expression could stand
	inGuard  bool // "=>" ends a match arm's guard, and starts no closure
	inHole   bool // side effects are not allowed
	sawField bool // the name "field" was used

	thenBranches map[int32]thenBranch // by the offset of the "?"
	diagnostics  []source.Diagnostic
}

// A cursor is all that backtracking restores.
type cursor struct {
	tok     token
	prevEnd int32 // where the token before tok ends
	depth   int
}

type failure struct {
	start, end int32
	message    string
}

func newParser(file *File, offset int32) *parser {
	src := file.Source.Text
	return &parser{file: file, src: src, cursor: cursor{tok: scan(src, offset), prevEnd: offset}}
}

func (p *parser) finish() []source.Diagnostic {
	if p.failed {
		p.report(source.Error, p.failure)
	}
	return p.diagnostics
}

// Tokens.

func (p *parser) next() {
	if !p.failed {
		p.prevEnd, p.tok = p.tok.end, scan(p.src, p.tok.end)
	}
}

func (p *parser) after(t token) token { return scan(p.src, t.end) }

func (p *parser) peek() token { return p.after(p.tok) }

func (p *parser) textOf(t token) string { return p.src[t.start:t.end] }

func (p *parser) text() string { return p.textOf(p.tok) }

// at reports whether the token is a word that is special only in some places.
func (p *parser) at(word string) bool { return p.tok.kind == tName && p.text() == word }

func (p *parser) accept(k kind) bool {
	if p.tok.kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) acceptWord(word string) bool { return p.at(word) && p.accept(tName) }

func (p *parser) expect(k kind) {
	if !p.accept(k) {
		p.fail(expected[k])
	}
}

func (p *parser) expectWord(word string) {
	if !p.acceptWord(word) {
		p.fail("expected '" + word + "'")
	}
}

// glue widens a ">" over the bytes that make it a longer operator.
func (p *parser) glue() {
	if p.tok.kind == tGreater {
		if s, ok := firstSymbol(glued, p.src[p.tok.start:]); ok {
			p.tok.kind, p.tok.end = s.kind, p.tok.start+int32(len(s.text))
		}
	}
}

// touching reports whether no space precedes the token.
func (p *parser) touching() bool { return p.tok.start == p.prevEnd }

func (p *parser) lineBreakIn(start, end int32) bool {
	return start < end && strings.Contains(p.src[start:end], "\n")
}

func (p *parser) extent(start, end int32) Extent {
	return Extent{source.Span{File: p.file.Source, Start: start, End: end}}
}

// since returns the extent from start to the end of the last token consumed.
func (p *parser) since(start int32) Extent { return p.extent(start, p.prevEnd) }

// take consumes the token and returns its extent.
func (p *parser) take() Extent {
	e := p.extent(p.tok.start, p.tok.end)
	p.next()
	return e
}

// word consumes the token, whatever its kind, as an Ident.
func (p *parser) word() Ident {
	text := p.text()
	return Ident{p.take(), text}
}

func (p *parser) ident() Ident {
	switch {
	case p.tok.kind == tName:
	case p.tok.kind > tInterpolation && isLetter(p.src[p.tok.start]):
		p.fail("expected a name, but '" + p.text() + "' is a reserved word")
	default:
		p.fail(expected[tName])
	}
	return p.word()
}

func (p *parser) path() Path {
	path := Path{p.ident()}
	for p.tok.kind == tDot && p.touching() {
		p.next()
		path = append(path, p.ident())
	}
	return path
}

// list parses items separated by commas, and then the closing token. It
// permits a trailing comma, and no items at all.
func (p *parser) list(closing kind, item func()) {
	for p.tok.kind != closing && !p.failed {
		item()
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(closing)
}

// separated parses one or more items separated by commas.
func separated[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(tComma) {
		items = append(items, item())
	}
	return items
}

// semicolon ends a statement or declaration. If the line or block ends here,
// the rest is most likely sound, so parsing goes on as if it were written.
func (p *parser) semicolon() {
	if p.accept(tSemicolon) || p.failed {
		return
	}
	missing := failure{p.prevEnd, p.prevEnd, "expected ';'"}
	switch {
	case p.tok.kind == tBad:
		p.fail(missing.message)
	case p.attempts == 0 && p.failure.start <= p.tok.start && (p.tok.kind == tRBrace || p.lineBreakIn(p.prevEnd, p.tok.start)):
		p.report(source.Error, missing)
	default:
		p.failAt(missing.start, missing.end, missing.message)
	}
}

// Errors.

// deeper enters a level of nesting. The caller restores p.depth.
func (p *parser) deeper() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(tooDeep)
	}
}

const tooDeep = "code is nested more than 256 levels deep; each operator of a chain counts as a level"

// fail abandons the current reading at the token.
func (p *parser) fail(message string) {
	start, end := p.tok.start, p.tok.end
	switch {
	case p.tok.kind == tBad:
		message = describeBad(p.text())
		_, size := utf8.DecodeRuneInString(p.text())
		end = start + int32(size)
	case p.tok.kind == tEOF:
		start, end = p.prevEnd, p.prevEnd
	case p.tok.kind == tSlash && strings.IndexByte("/*", byteAt(p.src, int(end))) >= 0:
		message += "; comments start with '#'"
	}
	p.failAt(start, end, message)
}

func (p *parser) failAt(start, end int32, message string) {
	if p.failed {
		return
	}
	if start >= p.failure.start {
		p.failure = failure{start, end, message}
	}
	p.failed, p.tok = true, token{kind: tEOF}
}

// reject abandons the current reading because of a construct already parsed,
// whatever other readings were tried inside it.
func (p *parser) reject(at Extent, message string) {
	if !p.failed {
		p.failure = failure{}
		p.failAt(at.At.Start, at.At.End, message)
	}
}

func (p *parser) report(severity source.Severity, f failure) {
	span := p.extent(f.start, f.end).At
	if n := len(p.diagnostics); p.stopped || n > 0 && p.diagnostics[n-1].Span == span {
		return
	}
	p.diagnostics = append(p.diagnostics, source.Diagnostic{Severity: severity, Code: "syntax", Span: span, Message: f.message})
	p.stopped = severity == source.Error && (len(p.diagnostics) >= maxErrors || f.message == tooDeep)
}

// attempt tries a reading. If it fails or returns false, nothing is consumed.
func (p *parser) attempt(reading func() bool) bool {
	if p.failed {
		return false
	}
	before := p.cursor
	p.attempts++
	ok := reading() && !p.failed
	p.attempts--
	if !ok {
		p.cursor, p.failed = before, false
	}
	return ok
}

// recovering parses one statement, member or declaration and reports whether
// it is sound. After an error it moves on to the next.
func (p *parser) recovering(item func()) bool {
	if p.attempts > 0 || p.failed {
		item()
		return !p.failed
	}
	before := p.cursor
	p.failure = failure{}
	item()
	if !p.failed {
		return true
	}
	p.report(source.Error, p.failure)
	if !p.stopped {
		p.cursor, p.failed = before, false
		p.skipItem(p.failure.start)
		// What is unclosed at the end of the file is most likely due to this error.
		p.stopped = p.tok.kind == tEOF
	}
	return false
}

// skipItem moves from the start of an item past the ";" or "}" that ends it at
// or after the offset, or to the "}" that ends the enclosing block.
func (p *parser) skipItem(offset int32) {
	for open, first := 0, true; p.tok.kind != tEOF; first = false {
		t := p.tok
		if t.kind == tRBrace && open == 0 && !first {
			return
		}
		p.next()
		switch t.kind {
		case tLBrace:
			open++
		case tRBrace:
			open = max(open-1, 0)
		}
		continues := p.tok.kind == tElse || p.tok.kind == tRParen || p.tok.kind == tComma || p.tok.kind == tAssign
		if open == 0 && t.end >= offset && (t.kind == tSemicolon || t.kind == tRBrace && !continues) {
			return
		}
	}
}

// untilBrace parses items, and stray semicolons, up to and including a "}".
func untilBrace[T any](p *parser, item func() T) []T {
	var items []T
	for p.tok.kind != tRBrace && p.tok.kind != tEOF {
		var x T
		if !p.accept(tSemicolon) && p.recovering(func() { x = item() }) {
			items = append(items, x)
		}
	}
	p.expect(tRBrace)
	return items
}
