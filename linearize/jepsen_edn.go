package linearize

import (
	"errors"
	"fmt"
	"strings"
)

// startsEDN matches a comment, a tag or a map with a keyword, perhaps inside a vector or list.
var startsEDN = lazyRegexp(`^([\[(]\s*)?(;|#_|#[\w.:/-]+\s*[{\[]|\{[\s,]*:)`)

// readEDN reads a sequence of maps, bare or in vectors or lists, tagged or not. It
// stops at the first fault, after which nothing says where the next map starts.
func (r *reader) readEDN() {
	text := r.history.File.Text
	s, at := scanner{text}, record{line: 1}
	var events []event
	var open []byte // the closing brackets that are due
	for s.skipSpace() {
		offset := len(text) - len(s.text)
		at = record{s.text, int32(offset), at.line + int32(strings.Count(text[at.offset:offset], "\n"))}
		before := s
		token, err := s.token()
		switch {
		case err != nil:
		case token == "{":
			e := event{at: at}
			if err = e.readFields(&s); err == nil {
				events = append(events, e)
			}
		case token == "[" || token == "(":
			open = append(open, ednClosers[strings.Index(ednOpeners, token)])
		case len(open) > 0 && token == string(open[len(open)-1:]):
			open = open[:len(open)-1]
		case token == "#_":
			_, err = s.form()
		case !isTag(token) || token == "#":
			err = fmt.Errorf("malformed EDN: expected an operation's map, not %s", quote(token))
		case !s.skipSpace():
			err = errUnfinished
		}
		if errors.Is(err, errUnfinished) && strings.Contains(strings.TrimSpace(before.text), "\n") {
			err = errors.New("malformed EDN: this map is never closed")
		}
		if errors.Is(err, errUnfinished) {
			r.cutShort(at)
			s, open = scanner{}, nil
		} else if err != nil {
			r.fail(at, err)
			return
		}
	}
	if len(open) > 0 {
		r.cutShort(at)
	}
	r.pairEvents(events)
}

// readFields reads a map from after its opening brace.
func (e *event) readFields(s *scanner) error {
	for {
		key, err := s.form()
		if err != nil || key == "}" {
			return err
		} else if isCloser(key) || strings.HasSuffix(key, "}") {
			return errors.New("malformed EDN: this map is never closed")
		}
		value, err := s.form()
		if err != nil {
			return err
		} else if isCloser(value) {
			return fmt.Errorf("malformed EDN: the key %s has no value", quote(key))
		}
		if field := e.field(key); field != nil && *field != "" {
			return fmt.Errorf("%s appears twice", key)
		} else if field != nil {
			*field = value
		}
	}
}

// field is nil for a key that we do not use.
func (e *event) field(key string) *string {
	switch key {
	case ":process":
		return &e.process
	case ":type":
		return &e.kind
	case ":f":
		return &e.f
	case ":value":
		return &e.value
	case ":index":
		return &e.index
	case ":time":
		return &e.time
	}
	return nil
}
