package linearize

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Jepsen writes histories with Clojure's printer, whose output is more than EDN: it has
// ratios, regular expressions, namespaced maps and #object[...]. EDN libraries refuse
// those wherever they stand. So forms are first only delimited, by their brackets and
// quotes, and just the few that we use are then given a meaning.

var errUnfinished = errors.New("malformed EDN: the text ends inside a form")

// A scanner is the rest of some printed Clojure.
type scanner struct{ text string }

const (
	ednOpeners = "([{"
	ednClosers = ")]}"
)

// skipSpace passes comments too, and reports whether anything is left.
func (s *scanner) skipSpace() bool {
	for s.text != "" {
		switch s.text[0] {
		case ' ', ',', '\t', '\r', '\n', '\f':
			s.text = s.text[1:]
		case ';':
			_, s.text, _ = strings.Cut(s.text, "\n")
		default:
			rest, marked := strings.CutPrefix(s.text, "\ufeff") // where files were joined
			if s.text = rest; !marked {
				return true
			}
		}
	}
	return false
}

var endsAtom = [256]bool{' ': true, ',': true, '\t': true, '\r': true, '\n': true, '\f': true, ';': true, '"': true,
	'(': true, '[': true, '{': true, ')': true, ']': true, '}': true}

// token removes a bracket, a string, an atom or a prefix such as a tag.
func (s *scanner) token() (string, error) {
	if !s.skipSpace() {
		return "", errUnfinished
	}
	n := 1
	switch c := s.text[0]; {
	case c == '"':
		for ; n < len(s.text) && s.text[n] != '"'; n++ {
			if s.text[n] == '\\' {
				n++
			}
		}
		n++
	case strings.HasPrefix(s.text, "#_"):
		n = 2
	case strings.HasPrefix(s.text, "#<"): // how Clojure printed objects before 1.7
		for depth := 1; depth > 0 && n < len(s.text); {
			if n++; n < len(s.text) && s.text[n] == '<' {
				depth++
			} else if n < len(s.text) && (s.text[n] == '>' || s.text[n] == '\n') {
				depth--
			}
		}
		n++
	case !endsAtom[c] && c != '^':
		if c == '\\' {
			n++
		}
		for n < len(s.text) && !endsAtom[s.text[n]] {
			n++
		}
	}
	if n > len(s.text) {
		return "", errUnfinished
	}
	token := s.text[:n]
	s.text = s.text[n:]
	return token, nil
}

// isTag reports whether a token belongs to the form after it. That of a set is "#".
func isTag(token string) bool {
	return token[0] == '#' && (len(token) == 1 || !strings.Contains("#<'_", token[1:2]))
}

// form removes the next form and returns its text, or else a closing bracket.
func (s *scanner) form() (string, error) {
	var closers []byte
	s.skipSpace()
	start := s.text
	for discards := 0; ; {
		token, err := s.token()
		if err != nil {
			return "", err
		}
		switch opener := strings.IndexByte(ednOpeners, token[0]); {
		case opener >= 0:
			closers = append(closers, ednClosers[opener])
		case strings.IndexByte(ednClosers, token[0]) >= 0 && len(closers) == 0:
			return token, nil
		case strings.IndexByte(ednClosers, token[0]) >= 0:
			if token[0] != closers[len(closers)-1] {
				return "", fmt.Errorf("malformed EDN: '%s' where '%c' is due", token, closers[len(closers)-1])
			}
			closers = closers[:len(closers)-1]
		case len(closers) == 0 && (token == "#_" || token == "^"): // metadata is no part of a value
			discards++
			continue
		case isTag(token):
			continue
		}
		if len(closers) == 0 && discards == 0 {
			return start[:len(start)-len(s.text)], nil
		} else if len(closers) == 0 {
			discards--
			s.skipSpace()
			start = s.text
		}
	}
}

func isCloser(form string) bool { return len(form) == 1 && strings.Contains(ednClosers, form) }

// elements gives the forms up to the next closing bracket, in a text that form has passed.
func elements(text string) (forms []string) {
	for s := (scanner{text}); ; {
		form, err := s.form()
		if err != nil || isCloser(form) {
			return forms
		}
		forms = append(forms, form)
	}
}

// pair splits a vector or list of two.
func pair(form string) (first, second string, ok bool) {
	if form == "" || form[0] != '[' && form[0] != '(' {
		return "", "", false
	}
	if both := elements(form[1:]); len(both) == 2 {
		return both[0], both[1], true
	}
	return "", "", false
}

// ednValue gives one spelling to forms that Clojure holds equal. No form is nil.
func ednValue(form string) (Value, error) {
	if err := checkText(form); err != nil {
		return None, err
	}
	return spell(form, maxNesting)
}

func spell(form string, depth int) (Value, error) {
	if form == "" || form == "nil" {
		return Null, nil
	} else if depth == 0 {
		return None, errNesting
	}
	s := scanner{form}
	token, _ := s.token()
	switch {
	case s.text == "":
		return spellAtom(token)
	case token == "#" && s.text[0] == '{':
		return spellAll(elements(s.text[1:]), "#{", depth)
	case isTag(token):
		s.skipSpace()
		tagged, err := spell(s.text, depth-1)
		return Value(token+" ") + tagged, err
	case token == "{":
		return spellAll(elements(s.text), "{", depth)
	}
	return spellAll(elements(s.text), "[", depth)
}

func spellAll(forms []string, opener string, depth int) (Value, error) {
	var parts []string
	for i, form := range forms {
		v, err := spell(form, depth-1)
		if err != nil {
			return None, err
		} else if opener == "{" && i%2 == 1 {
			parts[i/2] += ":" + string(v)
		} else {
			parts = append(parts, string(v))
		}
	}
	if opener == "[" {
		return Value("[" + strings.Join(parts, ",") + "]"), nil
	}
	slices.Sort(parts)
	return Value(opener + strings.Join(parts, ",") + "}"), nil
}

func spellAtom(token string) (Value, error) {
	if token[0] == '"' {
		// Clojure's escapes are among JSON's, but it leaves most control characters bare.
		return canonical(`"` + escapeControls(token[1:])), nil
	}
	if digits := strings.TrimLeft(token, "+-"); digits == "" || digits[0] < '0' || digits[0] > '9' {
		if token == string(Null) {
			return "'null", nil // a symbol
		}
		return Value(escapeControls(token)), nil
	}
	if n, err := strconv.ParseInt(strings.TrimSuffix(token, "N"), 10, 64); err == nil {
		return Value(strconv.FormatInt(n, 10)), nil
	} else if !ednNumber().MatchString(token) {
		return None, fmt.Errorf("malformed EDN: %s is no number", quote(token))
	} else if x, err := strconv.ParseFloat(token, 64); err == nil && strings.ContainsAny(token, ".eE") {
		text := strconv.FormatFloat(x, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0" // Clojure's 1.0 is not its 1
		}
		return Value(text), nil
	}
	return Value(strings.Trim(token, "+N")), nil
}

var ednNumber = lazyRegexp(`^[-+]?(0x[[:xdigit:]]+|\d+(N|/\d+|(\.\d*)?([eE][-+]?\d+)?M?))$`)

func escapeControls(text string) string {
	if !strings.ContainsFunc(text, func(c rune) bool { return c < ' ' }) {
		return text
	}
	var b strings.Builder
	for _, c := range text {
		if c < ' ' {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}
