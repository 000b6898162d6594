package linearize

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pepcheck/internal/source"
)

// An event is one entry of a Jepsen history: a process invoking an operation, or
// learning how it ended. Its fields are forms as they were printed, or "".
type event struct {
	process, kind, f, value string
	index, time             string
	at                      record
	when                    int64
}

const nemesis = ":nemesis"

var eventTypes = []string{":invoke", ":ok", ":fail", ":info"}

func jepsenMethod(f string) Method {
	switch f {
	case ":read":
		return Load
	case ":write":
		return Store
	case ":cas":
		return CompareExchange
	}
	return 0
}

// An exchange is an invocation with its completion, which may be nil.
type exchange struct{ invocation, completion *event }

// pairEvents makes the history. Like Knossos it takes every process that invokes for a
// client, whatever its name, and an :ok's value for that of its call.
func (r *reader) pairEvents(events []event) {
	r.history.jepsen = true
	events = slices.DeleteFunc(events, func(e event) bool { return e.process == nemesis })
	if source.HasErrors(r.diagnostics) || !r.orderEvents(events) {
		return
	}
	exchanges := make([]exchange, 0, len(events)/2)
	open := map[string]int{} // by process
	for i := range events {
		e := &events[i]
		n, busy := open[e.process]
		var err error
		switch {
		case e.process == "":
			err = errors.New("the event has no :process")
		case !slices.Contains(eventTypes, e.kind):
			err = fmt.Errorf("unknown :type %s; the types are invoke, ok, fail, info", quote(strings.TrimPrefix(e.kind, ":")))
		case e.kind == ":invoke" && busy:
			err = fmt.Errorf("process %s has not finished its call on line %d", excerpt(e.process), exchanges[n].invocation.at.line)
		case e.kind == ":invoke" && jepsenMethod(e.f) == 0:
			err = fmt.Errorf("a Jepsen register has no operation %s; it has read, write, cas", quote(strings.TrimPrefix(e.f, ":")))
		case e.kind == ":invoke":
			open[e.process], exchanges = len(exchanges), append(exchanges, exchange{invocation: e})
		case e.kind == ":info" && jepsenMethod(e.f) == 0: // a remark, such as a second nemesis makes
		case !busy:
			err = fmt.Errorf("process %s finishes a call that it never invoked", excerpt(e.process))
		case e.f != exchanges[n].invocation.f:
			err = fmt.Errorf("process %s invoked another operation on line %d", excerpt(e.process), exchanges[n].invocation.at.line)
		default:
			exchanges[n].completion = e
			delete(open, e.process)
		}
		if err != nil {
			r.fail(e.at, err)
			return // the later events would be paired wrongly
		}
	}
	r.addExchanges(exchanges)
}

// orderEvents sorts events and gives them times. Their order is that of :index, or else
// of :time, or else of the file. It reports whether there is one.
func (r *reader) orderEvents(events []event) bool {
	for _, key := range []string{":index", ":time"} {
		var last, unsorted, lacking *event
		for i := range events {
			e := &events[i]
			n, err := strconv.ParseInt(strings.TrimSuffix(*e.field(key), "N"), 10, 64)
			if err != nil || n == -1 { // Jepsen's mark for none
				lacking = e
				continue
			}
			if e.when = n; last != nil && (n < last.when || n == last.when && key == ":index") {
				unsorted = cmp.Or(unsorted, e)
			}
			last = e
		}
		if unsorted == nil && lacking == nil {
			break
		} else if unsorted == nil {
			continue
		} else if lacking != nil {
			r.fail(unsorted.at, fmt.Errorf("this event is out of order by %s, and that on line %d has none to sort it by", key, lacking.at.line))
			return false
		}
		slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.when, b.when) })
		for i := 1; i < len(events) && key == ":index"; i++ {
			if events[i].when == events[i-1].when {
				r.fail(events[i].at, fmt.Errorf("the event on line %d has the same :index", events[i-1].at.line))
				return false
			}
		}
		return true
	}
	for i := range events {
		events[i].when = int64(i)
	}
	return true
}

// source is the event that has the call's value.
func (x exchange) source() *event {
	if x.ended(":ok") && (x.completion.value != "" || x.invocation.f == ":read") {
		return x.completion
	}
	return x.invocation
}

func (x exchange) ended(kind string) bool { return x.completion != nil && x.completion.kind == kind }

// isKeyed reports whether values are [key value], as jepsen.independent makes them. Its
// pairs print like any other, so only their places tell: a read has nothing else to be
// invoked with, and a plain cas is seldom from a scalar to a pair.
func isKeyed(exchanges []exchange) bool {
	swaps, allKeyed := false, true
	for _, x := range exchanges {
		key, value, isPair := pair(x.invocation.value)
		switch x.invocation.f {
		case ":read":
			if isPair {
				return true
			}
		case ":write":
			allKeyed = allKeyed && isPair
		case ":cas":
			_, _, nested := pair(value)
			_, _, fromPair := pair(key)
			swaps, allKeyed = true, allKeyed && nested && !fromPair && key != "nil"
		}
	}
	return swaps && allKeyed
}

func (r *reader) addExchanges(exchanges []exchange) {
	keyed, objects := isKeyed(exchanges), map[Value]*Object{}
	for _, x := range exchanges {
		if x.ended(":fail") || x.invocation.f == ":read" && !x.ended(":ok") && keyed && !strings.HasPrefix(x.invocation.value, "[") {
			continue // it did not happen, or is a read of no known key that gave nothing
		}
		key, op, err := x.call(keyed)
		if err != nil {
			if r.fail(x.source().at, err); r.gaveUp() {
				return
			}
			continue
		}
		o := objects[key]
		if o == nil {
			o = &Object{Name: strings.TrimSpace("register " + string(key)), Model: Model{Kind: Register}}
			objects[key], r.history.Objects = o, append(r.history.Objects, o)
		}
		o.add(op)
	}
}

func (x exchange) call(keyed bool) (key Value, op Op, err error) {
	e, value := x.invocation, x.source().value
	op = Op{Client: e.process, Method: jepsenMethod(e.f), Call: e.when, Line: e.at.line, Pending: !x.ended(":ok")}
	read := func(form string) Value {
		v, bad := ednValue(form)
		err = cmp.Or(err, bad)
		return v
	}
	if keyed {
		keyForm, rest, ok := pair(value)
		if !ok {
			return None, op, errors.New("the :value must be [key value], as in this history's other calls")
		}
		key, value = read(keyForm), rest
		if invoked, _, ok := pair(e.value); ok && invoked != keyForm && read(invoked) != key {
			return None, op, fmt.Errorf("the call was invoked with another key, on line %d", e.at.line)
		}
	}
	var result Value
	switch op.Method {
	case Store:
		op.Args[0] = read(value)
	case CompareExchange:
		expected, desired, ok := pair(value)
		if !ok {
			return None, op, errors.New("the :value of a cas must be [expected new]")
		}
		op.Args, result = [2]Value{read(expected), read(desired)}, True
	}
	if op.Pending {
		return key, op, err
	} else if op.Method == Load {
		result = read(value)
	}
	op.Result, op.Return = result, x.completion.when
	return key, op, err
}
