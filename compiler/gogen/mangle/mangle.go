// Package mangle spells Pepper names as Go identifiers, and reads them back from
// the symbols of a built program.
//
// Go takes any Unicode letter in an identifier, so punctuation becomes letters
// that look like it: Channel<int>.send is Channelᐸintᐳꞏsend. Stack traces and
// profiles stay readable, and need no table beside the binary.
package mangle

import (
	"strconv"
	"strings"
)

const (
	punctuation = ".<>,()[]= "
	lookalikes  = "ꞏᐸᐳˏꓛꓚꓶꓡꘌˍ"

	// prime starts the suffix that keeps a name apart from an equal one.
	prime = "ʹ"

	// A name of a deeply nested generic type is cut to this many characters.
	maxLength = 160
)

// Name returns the identifier for a Pepper name. A variant other than 0 gives a
// different identifier for the same name. Characters that have no lookalike
// become "_".
func Name(name string, variant int) string {
	letters := []rune(lookalikes)
	var identifier []rune
	for _, r := range name {
		if len(identifier) == maxLength {
			break
		}
		switch i := strings.IndexRune(punctuation, r); {
		case i >= 0:
			r = letters[i]
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
		default:
			r = '_'
		}
		identifier = append(identifier, r)
	}
	text := string(identifier)
	if text == "" || '0' <= text[0] && text[0] <= '9' {
		text = "_" + text
	}
	if variant != 0 {
		text += prime + strconv.Itoa(variant)
	}
	return text
}

// Source returns the Pepper name for an identifier that Name made. The "main."
// that starts the symbols of generated functions is dropped.
func Source(symbol string) string {
	symbol, _, _ = strings.Cut(strings.TrimPrefix(symbol, "main."), prime)
	letters := []rune(lookalikes)
	return strings.Map(func(r rune) rune {
		for i, letter := range letters {
			if r == letter {
				return rune(punctuation[i])
			}
		}
		return r
	}, symbol)
}
