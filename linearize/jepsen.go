package linearize

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"olympos.io/encoding/edn"

	"pepcheck/internal/source"
)

// An event is one entry of a Jepsen history: a process invoking an operation, or
// learning how it ended.
type event struct {
	Process edn.RawMessage `edn:"process"`
	Type    edn.Keyword    `edn:"type"`
	F       edn.Keyword    `edn:"f"`
	Value   edn.RawMessage `edn:"value"`
	at      record
}

// startsEDN reports whether text opens with a comment, a tag or a map with a
// keyword, perhaps inside a vector or list.
func startsEDN(text string) bool {
	return regexp.MustCompile(`^([\[(]\s*)?(;|#[\w./]+\s*\{|\{\s*:)`).MatchString(text)
}

// readEDN reads a sequence of maps, bare or in a vector, tagged or not.
func (r *reader) readEDN() {
	text := r.history.File.Text
	var events []event
	rec, depth, counted := record{line: 1}, 0, 0
	for i, c := range brackets(text) {
		switch {
		case r.gaveUp():
			return
		case c == '{':
			if depth++; depth == 1 {
				rec = record{text[i:], int32(i), rec.line + int32(strings.Count(text[counted:i], "\n"))}
				counted = i
			}
		case c == '}' && depth == 0:
			line := rec.line + int32(strings.Count(text[counted:i], "\n"))
			r.fail(record{"}", int32(i), line}, errors.New("malformed EDN: '}' closes nothing"))
		case c == '}':
			if depth--; depth == 0 {
				rec.text = text[rec.offset : i+1]
				e := event{at: rec}
				if err := decodeEDN(rec.text, &e); err != nil {
					r.fail(rec, err)
				}
				events = append(events, e)
			}
		}
	}
	if depth > 0 && strings.Contains(rec.text, "\n") {
		r.fail(rec, errors.New("malformed EDN: this map is never closed"))
	} else if depth > 0 {
		r.cutShort(rec)
	}
	r.pairEvents(events)
}

func decodeEDN[T any](text string, into *T) error {
	if err := checkText(text); err != nil {
		return err
	}
	if err := checkNesting(text); err != nil {
		return err
	}
	if err := edn.UnmarshalString(text, into); err != nil {
		return fmt.Errorf("malformed EDN: %s", excerpt(err.Error()))
	}
	return nil
}

// readLog reads lines of the form "PROCESS :TYPE :F VALUE", bare or after a
// logger's prefix. A log has other lines too, which it skips.
func (r *reader) readLog() {
	start := regexp.MustCompile(`(?:^|jepsen\.(?:util|print)\S*\s+(?:-\s+)?)(\d+)\s+:(\w+)`)
	rest := regexp.MustCompile(`^\s+:(\S+)\s+(\S.*)$`)
	var events []event
	for rec := range r.lines() {
		head := start.FindStringSubmatchIndex(rec.text)
		if head == nil {
			continue
		}
		e := event{Process: edn.RawMessage(rec.text[head[2]:head[3]]), Type: edn.Keyword(rec.text[head[4]:head[5]]), at: rec}
		err := errors.New("expected a process, a type, an operation and a value")
		if tail := rest.FindStringSubmatch(rec.text[head[1]:]); tail != nil {
			e.F = edn.Keyword(tail[1])
			err = decodeEDN(tail[2], &e.Value) // an error's text may follow the value
		}
		switch {
		case err == nil:
			events = append(events, e)
		case r.endsFile(rec):
			r.cutShort(rec)
		default:
			r.fail(rec, err)
		}
	}
	if len(events) == 0 && len(r.diagnostics) == 0 {
		r.fail(record{}, errors.New("the file is not JSON Lines, EDN or a log with Jepsen's operations"))
	}
	r.pairEvents(events)
}

// A pairing joins invocations with their completions. An event's position in the
// file is its time.
type pairing struct {
	keyed   bool // values are [key value], as jepsen.independent writes them
	objects map[Value]*Object
	history *History
	open    map[string]invocation // by process
}

type invocation struct {
	object *Object
	index  int
}

func (r *reader) pairEvents(events []event) {
	if source.HasErrors(r.diagnostics) {
		return
	}
	p := pairing{objects: map[Value]*Object{}, history: r.history, open: map[string]invocation{}}
	p.keyed = slices.ContainsFunc(events, func(e event) bool {
		return e.Type == "invoke" && e.F == "read" && strings.HasPrefix(string(e.Value), "[")
	})
	for i, e := range events {
		if strings.HasPrefix(string(e.Process), ":") {
			continue // the nemesis
		}
		if err := p.add(e, int64(i)); err != nil {
			r.fail(e.at, err)
			return // the later events would be paired wrongly
		}
	}
	for _, o := range r.history.Objects {
		o.Ops = slices.DeleteFunc(o.Ops, func(op Op) bool { return op.Method == 0 })
	}
}

func (p *pairing) add(e event, now int64) (err error) {
	process := string(e.Process)
	call, busy := p.open[process]
	switch {
	case process == "":
		return errors.New("the event has no :process")
	case !slices.Contains([]edn.Keyword{"invoke", "ok", "fail", "info"}, e.Type):
		return fmt.Errorf("unknown :type %s; the types are invoke, ok, fail, info", quote(string(e.Type)))
	case e.Type == "invoke" && busy:
		return fmt.Errorf("process %s has not finished its call on line %d", excerpt(process), call.object.Ops[call.index].Line)
	case e.Type == "invoke":
		return p.invoke(e, now)
	case !busy:
		return fmt.Errorf("process %s finishes a call that it never invoked", excerpt(process))
	}
	delete(p.open, process)
	op := &call.object.Ops[call.index]
	switch {
	case jepsenMethod(e.F) != op.Method:
		return fmt.Errorf("process %s invoked another operation on line %d", excerpt(process), op.Line)
	case e.Type == "fail":
		op.Method = 0 // it did not happen
	case e.Type == "ok":
		op.Pending, op.Return = false, now
		switch op.Method {
		case CompareExchange:
			op.Result = True
		case Load:
			var value any
			_, value, err = p.keyAndValue(e)
			op.Result = ednValue(value)
		}
	}
	return err
}

func jepsenMethod(f edn.Keyword) Method {
	return map[edn.Keyword]Method{"read": Load, "write": Store, "cas": CompareExchange}[f]
}

func (p *pairing) invoke(e event, now int64) error {
	op := Op{Client: string(e.Process), Method: jepsenMethod(e.F), Call: now, Line: e.at.line, Pending: true}
	if op.Method == 0 {
		return fmt.Errorf("a Jepsen register has no operation %s; it has read, write, cas", quote(string(e.F)))
	}
	key, value, err := p.keyAndValue(e)
	if err != nil {
		return err
	}
	switch op.Method {
	case Store:
		op.Args[0] = ednValue(value)
	case CompareExchange:
		pair, _ := value.([]any)
		if len(pair) != 2 {
			return errors.New("the :value of a cas must be [expected new]")
		}
		op.Args = [2]Value{ednValue(pair[0]), ednValue(pair[1])}
	}
	o := p.objects[key]
	if o == nil {
		o = &Object{Name: strings.TrimSpace("register " + string(key)), Model: Model{Kind: Register}}
		p.objects[key], p.history.Objects = o, append(p.history.Objects, o)
	}
	p.open[op.Client] = invocation{o, len(o.Ops)}
	o.Ops = append(o.Ops, op)
	return nil
}

func (p *pairing) keyAndValue(e event) (key Value, value any, err error) {
	if len(e.Value) > 0 {
		err = decodeEDN(string(e.Value), &value)
	}
	if err != nil || !p.keyed {
		return None, value, err
	}
	pair, _ := value.([]any)
	if len(pair) != 2 {
		return None, nil, errors.New("the :value must be [key value], as in this history's reads")
	}
	return ednValue(pair[0]), pair[1], nil
}

// ednValue gives a decoded value one spelling.
func ednValue(value any) Value {
	var parts []string
	switch v := value.(type) {
	case nil:
		return Null
	case string:
		return stringValue(v)
	case *any: // how the decoder wraps a collection that is a key
		return ednValue(*v)
	case edn.Tag:
		return "#" + Value(v.Tagname) + " " + ednValue(v.Value)
	case []any:
		for _, element := range v {
			parts = append(parts, string(ednValue(element)))
		}
		return Value("[" + strings.Join(parts, ",") + "]")
	case map[any]any:
		for key, element := range v {
			parts = append(parts, string(ednValue(key)+":"+ednValue(element)))
		}
	case map[any]bool:
		for element := range v {
			parts = append(parts, string(ednValue(element)))
		}
	default:
		if text, err := edn.Marshal(v); err == nil {
			return Value(text)
		}
		return Value(fmt.Sprint(v))
	}
	slices.Sort(parts)
	return Value("{" + strings.Join(parts, ",") + "}")
}
