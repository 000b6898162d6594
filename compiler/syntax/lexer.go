package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// The lexer has no state: a token depends only on the text and an offset, so
// the parser backtracks by forgetting tokens. Literals are delimited here and
// decoded in literal.go.

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) }

// byteAt returns src[i], or 0 past the end.
func byteAt(src string, i int) byte {
	if i < len(src) {
		return src[i]
	}
	return 0
}

// scan returns the first token at or after offset.
func scan(src string, offset int32) token {
	for i := int(offset); i < len(src); {
		switch src[i] {
		case ' ', '\t', '\r', '\n':
			i++
		case '#':
			i = endOfLine(src, i)
		default:
			k, end := scanAt(src, i)
			return token{k, int32(i), int32(end)}
		}
	}
	return token{tEOF, int32(len(src)), int32(len(src))}
}

func scanAt(src string, i int) (k kind, end int) {
	c := src[i]
	switch {
	case isLetter(c):
		end = endOfWord(src, i)
		return wordKind(src[i:end]), end
	case isDigit(c):
		return scanNumber(src, i)
	case c == '"':
		k, end = tString, endOfQuoted(src, i)
	case c == '\'':
		k, end = tChar, endOfQuoted(src, i)
	case c == '$' && byteAt(src, i+1) == '"':
		k, end = tInterpolation, endOfInterpolation(src, i, 0)
	default:
		if s, ok := firstSymbol(symbols[c], src[i:]); ok {
			return s.kind, i + len(s.text)
		}
		_, size := utf8.DecodeRuneInString(src[i:])
		return tBad, i + size
	}
	switch {
	case end != unclosed:
		return k, end
	case k == tChar:
		return tBad, endOfLine(src, i)
	}
	return tBad, len(src)
}

func firstSymbol(candidates []symbol, text string) (symbol, bool) {
	for _, s := range candidates {
		if strings.HasPrefix(text, s.text) {
			return s, true
		}
	}
	return symbol{}, false
}

// scanNumber includes any letters that follow, so that "10u" is one bad number.
func scanNumber(src string, start int) (kind, int) {
	i := endOfDigits(src, start)
	if start > 0 && src[start-1] == '.' && (start < 2 || src[start-2] != '.') {
		return tInt, i // an element of a tuple, as in "t.0.1"
	}
	k := tInt
	if next := byteAt(src, i+1); byteAt(src, i) == '.' && next != '.' && (!isLetter(next) || endOfExponent(src, i+1) > i+1) {
		k, i = tFloat, endOfDigits(src, i+1)
	}
	if end := endOfExponent(src, i); end > i {
		k, i = tFloat, end
	}
	return k, endOfWord(src, i)
}

// endOfExponent returns i if no exponent starts there.
func endOfExponent(src string, i int) int {
	if byteAt(src, i)|0x20 != 'e' {
		return i
	}
	digits := i + 1
	if c := byteAt(src, digits); c == '+' || c == '-' {
		digits++
	}
	if !isDigit(byteAt(src, digits)) {
		return i
	}
	return endOfDigits(src, digits)
}

func endOfDigits(src string, i int) int {
	for i < len(src) && isDigit(src[i]) {
		i++
	}
	return i
}

func endOfWord(src string, i int) int {
	for i < len(src) && isWordByte(src[i]) {
		i++
	}
	return i
}

func endOfLine(src string, i int) int {
	if n := strings.IndexByte(src[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(src)
}

// unclosed is the end of a construct that has none.
const unclosed = -1

// endOfQuoted returns the offset after the string or character literal at i.
func endOfQuoted(src string, i int) int {
	quote := src[i]
	for i++; i < len(src); i++ {
		switch c := src[i]; {
		case c == quote:
			return i + 1
		case c == '\\':
			i++
		case c == '\n' && quote == '\'':
			return unclosed
		}
	}
	return unclosed
}

// endOfInterpolation returns the offset after the $"..." at i, which is inside
// depth others.
func endOfInterpolation(src string, i, depth int) int {
	if depth >= MaxDepth {
		return unclosed
	}
	for i += 2; i < len(src); {
		switch c := src[i]; {
		case c == '"':
			return i + 1
		case c == '\\', c == '{' && byteAt(src, i+1) == '{':
			i += 2
		case c == '{':
			if i = endOfBraces(src, i, depth+1); i == unclosed {
				return unclosed
			}
		default:
			i++
		}
	}
	return unclosed
}

// matters marks the bytes that endOfBraces cannot pass over.
var matters = [256]bool{'{': true, '}': true, '"': true, '\'': true, '#': true, '\n': true}

// endOfBraces returns the offset after the "}" that closes the "{" at i. If
// depth is not 0 the braces are a hole inside that many interpolations, which
// must end on its line and can hold no comment.
func endOfBraces(src string, i, depth int) int {
	open := 0
	for i != unclosed && i < len(src) {
		c := src[i]
		if !matters[c] {
			i++
			continue
		}
		switch {
		case depth > 0 && (c == '\n' || c == '#'):
			return unclosed
		case c == '#':
			i = endOfLine(src, i)
		case c == '"' && src[i-1] == '$':
			i = endOfInterpolation(src, i-1, depth)
		case c == '"' || c == '\'':
			i = endOfQuoted(src, i)
		case c == '{':
			open++
			i++
		case c == '}':
			if open--; open == 0 {
				return i + 1
			}
			i++
		default:
			i++
		}
	}
	return unclosed
}

// describeBad explains the text of a tBad token.
func describeBad(text string) string {
	switch {
	case text[0] == '"':
		return "unterminated string literal"
	case text[0] == '\'':
		return "unterminated character literal"
	case strings.HasPrefix(text, `$"`):
		return "unterminated interpolated string: each '{' needs a '}' on its line with no '#' before it, and '{{' writes a brace"
	}
	r, _ := utf8.DecodeRuneInString(text)
	return fmt.Sprintf("unexpected character %+q", r)
}
