package syntax

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits of a format specification.
const (
	maxPrecision = 100
	maxWidth     = 1 << 20
)

// number parses an integer or floating literal, and a minus sign before it.
func (p *parser) number() Expr {
	start := p.tok.start
	negative := p.accept(tMinus)
	var x Expr
	switch text := p.text(); p.tok.kind {
	case tInt:
		x = p.intLit()
	case tFloat:
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || strings.Contains(text, "_") {
			p.fail("invalid floating-point literal")
		}
		x = &FloatLit{p.take(), value}
	default:
		p.fail("expected a number")
	}
	if negative {
		negate(x, start)
	}
	return x
}

// negate folds the minus sign at start into x, if x is an unsigned literal.
func negate(x Expr, start int32) bool {
	switch x := x.(type) {
	case *IntLit:
		if !x.Negative {
			x.Negative, x.At.Start = true, start
			return true
		}
	case *FloatLit:
		x.Value, x.At.Start = -x.Value, start
		return true
	}
	return false
}

func (p *parser) intLit() *IntLit {
	digits, hex := strings.CutPrefix(p.text(), "0x")
	base := 10
	if hex {
		base = 16
	}
	value, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrRange) {
		p.fail("integer literal does not fit in 64 bits")
	} else if err != nil {
		p.fail("invalid number: write decimal digits, or '0x' and hex digits, with no suffix or separator")
	}
	return &IntLit{Extent: p.take(), Value: value, Hex: hex}
}

func (p *parser) charLit() *CharLit {
	start, end := p.tok.start+1, p.tok.end-1
	value, next := rune(p.src[start]), start+1
	limit := rune(utf8.RuneSelf - 1)
	if value == '\\' {
		if p.src[next] == 'x' {
			limit = 0xFF
		}
		value, next = p.escape(start, end)
	}
	if next != end || value > limit {
		p.fail("a character literal must hold one ASCII character")
	}
	return &CharLit{p.take(), byte(value)}
}

func (p *parser) stringLit() *StringLit {
	start, end := p.tok.start+1, p.tok.end-1
	value := p.src[start:end]
	if strings.ContainsAny(value, "\\\r") {
		var text []byte
		for i := start; i < end && !p.failed; {
			text, i = p.appendChar(text, i, end)
		}
		value = string(text)
	}
	return &StringLit{p.take(), value}
}

// appendChar decodes the byte or escape at i of a string that stops at end.
// A raw CRLF is a line feed, so that a file's line endings change no value.
func (p *parser) appendChar(text []byte, i, end int32) ([]byte, int32) {
	switch c := p.src[i]; {
	case c == '\\':
		r, next := p.escape(i, end)
		if p.src[i+1] == 'x' {
			return append(text, byte(r)), next
		}
		return utf8.AppendRune(text, r), next
	case c == '\r' && p.src[i+1] == '\n':
		return text, i + 1
	default:
		return append(text, c), i + 1
	}
}

// escape decodes the escape at i.
func (p *parser) escape(i, end int32) (r rune, next int32) {
	c, size := utf8.DecodeRuneInString(p.src[i+1 : end])
	next = i + 1 + int32(size)
	if n := strings.IndexRune(`ntr0\"'`, c); n >= 0 {
		return rune("\n\t\r\x00\\\"'"[n]), next
	}
	rest := p.src[next:end]
	switch c {
	case 'x':
		if len(rest) >= 2 {
			if value, err := strconv.ParseUint(rest[:2], 16, 8); err == nil {
				return rune(value), next + 2
			}
		}
		p.failAt(i, next, `'\x' needs two hex digits`)
	case 'u':
		inner, opened := strings.CutPrefix(rest, "{")
		digits, _, closed := strings.Cut(inner, "}")
		value, err := strconv.ParseUint(digits, 16, 32)
		if opened && closed && err == nil && len(digits) <= 6 && utf8.ValidRune(rune(value)) {
			return rune(value), next + int32(len(digits)) + 2
		}
		p.failAt(i, next, `'\u' needs a valid code point of 1 to 6 hex digits, in braces`)
	default:
		quoted := strconv.QuoteRune(c)
		p.failAt(i, next, fmt.Sprintf(`unknown escape sequence '\%s`, quoted[1:]))
	}
	return 0, end
}

func (p *parser) interpolation() *Interpolation {
	whole := p.tok
	x := &Interpolation{Extent: p.extent(whole.start, whole.end)}
	var text []byte
	flush := func() {
		if len(text) > 0 {
			x.Parts = append(x.Parts, Part{Text: string(text)})
			text = text[:0]
		}
	}
	for i, end := whole.start+2, whole.end-1; i < end && !p.failed; {
		switch c := p.src[i]; {
		case c != '{' && c != '}':
			text, i = p.appendChar(text, i, end)
		case p.src[i+1] == c:
			text, i = append(text, c), i+2
		case c == '}':
			p.failAt(i, i+1, "a lone '}' in an interpolated string must be written '}}'")
		default:
			flush()
			next := int32(endOfBraces(p.src, int(i), 1))
			if next == unclosed || next > end {
				p.failAt(i, i+1, "this '{' has no '}'")
				break
			}
			x.Parts = append(x.Parts, p.hole(i+1, next-1))
			i = next
		}
	}
	flush()
	if !p.failed {
		p.tok = whole
		p.next()
	}
	return x
}

// hole parses the text between the braces of a hole as if the file ended there.
func (p *parser) hole(start, end int32) Part {
	src, inHole := p.src, p.inHole
	defer func() { p.src, p.inHole = src, inHole }()
	p.src, p.inHole = src[:end], true
	p.prevEnd, p.tok = start, scan(p.src, start)
	if p.tok.kind == tEOF {
		p.failAt(start-1, end+1, "a hole in an interpolated string needs an expression")
	}
	part := Part{X: p.expr()}
	switch p.tok.kind {
	case tEOF:
	case tColon:
		spec, err := ParseFormatSpec(p.src[p.tok.end:])
		if err != nil {
			p.failAt(p.tok.start, end, err.Error())
		}
		part.Spec = spec
	default:
		p.fail(expected[tRBrace])
	}
	return part
}

// ParseFormatSpec parses the text after the ":" of a hole, in an interpolated
// string or a format string. The error's text is fit for a diagnostic.
func ParseFormatSpec(text string) (*FormatSpec, error) {
	spec := &FormatSpec{Fill: ' ', Precision: -1}
	rest := text
	oneOf := func(set string) (c byte) {
		if rest != "" && strings.IndexByte(set, rest[0]) >= 0 {
			c, rest = rest[0], rest[1:]
		}
		return c
	}
	// count returns -1 for no digits, and more than any limit for too many.
	count := func() int {
		digits := rest[:endOfDigits(rest, 0)]
		if rest = rest[len(digits):]; digits == "" {
			return -1
		}
		if n, err := strconv.Atoi(digits); err == nil {
			return n
		}
		return maxWidth + 1
	}

	const aligns = "<>^"
	fill, size := utf8.DecodeRuneInString(rest)
	if strings.IndexByte(aligns, byteAt(rest, size)) >= 0 && !strings.ContainsRune(`{}"'#`, fill) {
		spec.Fill, rest = fill, rest[size:]
	}
	spec.Align = oneOf(aligns)
	spec.Plus = oneOf("+") != 0
	spec.Zero = oneOf("0") != 0
	spec.Width = max(count(), 0)
	if oneOf(".") != 0 {
		if spec.Precision = count(); spec.Precision < 0 || spec.Precision > maxPrecision {
			return nil, fmt.Errorf("the precision of a format specification must be from 0 to %d", maxPrecision)
		}
	}
	spec.Verb = oneOf("dxXbo")
	switch {
	case rest != "":
		return nil, fmt.Errorf("invalid format specification %q", text)
	case spec.Zero && spec.Align != 0:
		return nil, errors.New("a format specification cannot have both '0' and an alignment")
	case spec.Width > maxWidth:
		return nil, fmt.Errorf("the width of a format specification must be at most %d", maxWidth)
	}
	return spec, nil
}
