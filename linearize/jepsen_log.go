package linearize

import (
	"errors"
	"slices"
	"strings"
)

var (
	// colours matches what a terminal's colours leave in a file.
	colours = lazyRegexp("\x1b\\[[0-9;]*[mK]")
	// likeOperation matches the type and :f of an operation, however they are separated.
	likeOperation = lazyRegexp(`(?i):(invoke|ok|fail|info)(\W|\\t|#011)+(read|write|cas)\b|(?-i:invoke|ok|fail|info)\s+:(read|write|cas)\b`)
	// likeMap matches an operation as an EDN history has it.
	likeMap = lazyRegexp(`^\W*(#\S+\s*)?\{.*(:type\s+:(invoke|ok).*:f\s+:(read|write|cas)|:f\s+:(read|write|cas).*:type\s+:(invoke|ok))\b`)
)

// readLog reads lines of the form "PROCESS :TYPE :F VALUE", after any prefix. A log has
// other lines too. It skips those, unless they could hold an operation.
func (r *reader) readLog() {
	var events []event
	analysing := false // a checker's results quote operations as maps
	for rec := range r.lines(false) {
		text := rec.text
		if strings.Contains(text, "\x1b") {
			text = colours().ReplaceAllString(text, "")
		}
		e, rest, err := logEvent(text)
		switch {
		case err != nil:
		case strings.Contains(text, "\x00"):
			err = errNotUTF8
		case strings.Contains(rest, ":") && likeOperation().MatchString(rest):
			err = errors.New("the line seems to hold an operation that cannot be read; each needs a line of its own, with its process, type, operation and value apart by tabs or spaces")
		case e.process != "":
			e.at = rec
			events = append(events, e)
		case strings.Contains(text, "Analy") || strings.Contains(text, ":valid?"):
			analysing = true
		case !analysing && strings.Contains(text, ":process") && likeMap().MatchString(text):
			err = errors.New("an operation in EDN stands among lines that are not EDN")
		}
		if err != nil && r.endsFile(rec) && len(events) > 0 {
			r.cutShort(rec)
		} else if err != nil {
			r.fail(rec, err)
		}
	}
	if len(events) == 0 && len(r.diagnostics) == 0 {
		r.fail(record{}, errors.New("the file is not JSON Lines, EDN or a log with Jepsen's operations"))
	}
	r.pairEvents(events)
}

// logEvent reads the operation on a line, if there is one, and returns the rest: an
// error's text may follow the value.
func logEvent(line string) (e event, rest string, err error) {
	// A process is the first word of its line, or of what Jepsen's own logger says.
	first, process := true, ""
	for rest = strings.TrimSpace(line); rest != "" && e.kind == ""; {
		var word string
		word, rest = cutWord(rest)
		if word[0] == ':' && process != "" {
			f, _ := cutWord(rest)
			numbered, typed := strings.Trim(process, "0123456789") == "", slices.Contains(eventTypes, word)
			if numbered && (first || typed) || typed && first && process != ":type" || jepsenMethod(f) != 0 && (numbered || typed && process[0] == ':') {
				e.process, e.kind = process, word
			}
		}
		if first = process == "" || isJepsenLogger(process); word == "-" && isJepsenLogger(process) {
			continue
		}
		process = word
	}
	if e.kind == "" {
		return e, line, nil
	} else if e.process == nemesis {
		return e, rest, nil
	}
	s := scanner{rest}
	if e.f, err = s.form(); err == nil {
		e.value, err = s.form()
	}
	if (err != nil || isCloser(e.value)) && (e.f == "" || e.kind != ":info" && e.kind != ":fail") {
		return e, "", errors.New("expected a process, a type, an operation and a value")
	} else if err != nil {
		return e, rest, nil // these have no use for their value
	}
	return e, s.text, nil
}

func isJepsenLogger(word string) bool {
	return strings.Contains(word, "jepsen.util") || strings.Contains(word, "jepsen.print")
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], " \t")
	}
	return text, ""
}
