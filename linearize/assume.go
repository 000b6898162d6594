package linearize

import (
	"errors"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"
)

// StartAt gives a first value, in the history's own notation, to each register and
// counter that declares none.
func (h *History) StartAt(text string) error {
	initial, err := h.value(text)
	if err != nil {
		return err
	}
	used := false
	for _, o := range h.Objects {
		if o.Model.Initial != None || o.Model.Kind != Register && o.Model.Kind != Counter {
			continue
		} else if o.Model.Kind == Counter && !isInteger(initial) {
			return fmt.Errorf("the counter %s cannot start at %s", quote(o.Name), excerpt(text))
		}
		o.Model.Initial, used = initial, true
	}
	if !used && h.Len() > 0 {
		return errors.New("the history has no register or counter without a first value")
	}
	h.assumptions = append(h.assumptions, "the first value is "+excerpt(text))
	return nil
}

func (h *History) value(text string) (Value, error) {
	if !h.jepsen {
		if checkNesting(text) != nil || !gjson.Valid(text) {
			return None, fmt.Errorf("%s is not a JSON value", quote(text))
		}
		return canonical(gjson.Parse(text).Raw), nil
	}
	s := scanner{text}
	form, err := s.form()
	if err != nil || isCloser(form) || s.skipSpace() {
		return None, fmt.Errorf("%s is not an EDN value", quote(text))
	}
	return ednValue(form)
}

// IgnoreNilReads lets a register's read of nil pass in any state, as Knossos does.
func (h *History) IgnoreNilReads() {
	for _, o := range h.Objects {
		o.Ops = withoutNilReads(o.Ops)
	}
	h.assumptions = append(h.assumptions, "a read of nil says nothing about the register")
}

func withoutNilReads(ops []Op) []Op {
	return slices.DeleteFunc(slices.Clone(ops), func(op Op) bool { return op.Method == Load && op.Result == Null })
}

// hints lists the flags that would each remove all the violations. A search that is
// not quick gives no hint.
func (c checker) hints(h *History, violations []*Violation) (hints []string) {
	removes := func(change func(*Object)) bool {
		return !slices.ContainsFunc(violations, func(v *Violation) bool {
			if v.Object.Model.Kind != Register {
				return true
			}
			changed := *v.Object
			change(&changed)
			c.limit = 2*int64(len(changed.Ops)) + 1<<16
			still, err := c.object(&changed)
			return still != nil || err != nil
		})
	}
	first := violations[0]
	seen := first.Culprit.Result
	if first.Culprit.Method == CompareExchange {
		seen = first.Culprit.Args[0]
	}
	undeclared := !slices.ContainsFunc(violations, func(v *Violation) bool { return v.Object.Model.Initial != None })
	if seen != Null && undeclared && removes(func(o *Object) { o.Model.Initial = seen }) {
		hints = append(hints, fmt.Sprintf("the failure goes away if the register starts at %s; if it does, give --initial %s", excerpt(string(seen)), shellescape.Quote(excerpt(string(seen)))))
	}
	if h.jepsen && seen == Null && removes(func(o *Object) { o.Ops = withoutNilReads(o.Ops) }) {
		hints = append(hints, "only reads of nil fail, which Knossos lets pass; if your client gives nil for a value that it does not know, give --ignore-nil-reads")
	}
	return hints
}
