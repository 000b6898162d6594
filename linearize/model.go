package linearize

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Kind names a built-in model.
type Kind string

// The kinds.
const (
	Channel  Kind = "channel"
	Register Kind = "register"
	Queue    Kind = "queue"
	Stack    Kind = "stack"
	Set      Kind = "set"
	Map      Kind = "map"
	Counter  Kind = "counter"
)

func (k Kind) isFIFO() bool { return k == Channel || k == Queue }

// A Method is an operation of some model.
type Method uint8

// The methods.
const (
	Send Method = iota + 1
	TrySend
	Receive
	TryReceive
	ReceiveFor
	Close
	Load
	Store
	Exchange
	CompareExchange
	Enqueue
	Dequeue
	Push
	Pop
	Insert
	Remove
	Contains
	Get
	Put
	Add
	Increment
	Decrement
	FetchAdd
	FetchSub
)

// A yield is the shape of a method's outcome.
type yield uint8

const (
	nothing yield = iota
	aBool
	aValue
	aValueOrFailure
)

var signatures = [...]struct {
	name   string
	arity  int
	yields yield
}{
	Send: {"send", 1, aBool}, TrySend: {"try_send", 1, aBool}, Close: {"close", 0, nothing},
	Receive: {"receive", 0, aValueOrFailure}, TryReceive: {"try_receive", 0, aValueOrFailure},
	ReceiveFor: {"receive_for", 0, aValueOrFailure},
	Load:       {"load", 0, aValue}, Store: {"store", 1, nothing}, Exchange: {"exchange", 1, aValue},
	CompareExchange: {"compare_exchange", 2, aBool},
	Enqueue:         {"enqueue", 1, nothing}, Dequeue: {"dequeue", 0, aValueOrFailure},
	Push: {"push", 1, nothing}, Pop: {"pop", 0, aValueOrFailure},
	Insert: {"insert", 1, aBool}, Remove: {"remove", 1, aBool}, Contains: {"contains", 1, aBool},
	Get: {"get", 1, aValueOrFailure}, Put: {"put", 2, nothing},
	Add: {"add", 1, nothing}, Increment: {"increment", 0, nothing}, Decrement: {"decrement", 0, nothing},
	FetchAdd: {"fetch_add", 1, aValue}, FetchSub: {"fetch_sub", 1, aValue},
}

func (m Method) String() string { return signatures[m].name }

// Arity is the number of arguments that affect m's outcome.
func (m Method) Arity() int { return signatures[m].arity }

// vocabulary lists each kind's methods and the failures that they can give.
var vocabulary = map[Kind]struct {
	methods  []Method
	failures []Failure
}{
	Channel:  {[]Method{Send, TrySend, Receive, TryReceive, ReceiveFor, Close}, []Failure{Empty, Closed}},
	Register: {[]Method{Load, Store, Exchange, CompareExchange}, nil},
	Queue:    {[]Method{Enqueue, Dequeue}, []Failure{Empty}},
	Stack:    {[]Method{Push, Pop}, []Failure{Empty}},
	Set:      {[]Method{Insert, Remove, Contains}, nil},
	Map:      {[]Method{Get, Put, Remove, Contains}, []Failure{Missing}},
	Counter:  {[]Method{Load, Add, Increment, Decrement, FetchAdd, FetchSub}, nil},
}

// synonyms are other common names of methods.
var synonyms = map[Method][]string{
	Enqueue: {"push", "push_back"}, Dequeue: {"pop", "pop_front", "try_pop", "try_dequeue"},
	Push: {"push_back"}, Pop: {"pop_back", "try_pop"},
	Insert: {"add"}, Put: {"set"}, Contains: {"contains_key"}, Load: {"read", "get"}, Store: {"write", "set"},
}

// ParseKind finds the model called name.
func ParseKind(name string) (Kind, error) {
	if _, ok := vocabulary[Kind(name)]; !ok {
		return "", fmt.Errorf("unknown model %s; the models are %s", quote(name), list(slices.Sorted(maps.Keys(vocabulary))))
	}
	return Kind(name), nil
}

// Method finds k's method called name.
func (k Kind) Method(name string) (Method, error) {
	methods := vocabulary[k].methods
	for _, m := range methods {
		if m.String() == name || slices.Contains(synonyms[m], name) {
			return m, nil
		}
	}
	return 0, fmt.Errorf("a %s has no operation %s; it has %s", k, quote(name), list(methods))
}

func list[T Kind | Method | Failure](items []T) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = fmt.Sprint(item)
	}
	return strings.Join(names, ", ")
}

// A Model is the sequential specification of an object.
type Model struct {
	Kind     Kind
	Capacity int   // of a channel; 0 is unbounded
	Initial  Value // of a register or counter; None means null or 0
}

// Validate reports why op is not a well-formed call on m, whatever m's state.
func (m Model) Validate(op *Op) error {
	words, yields := vocabulary[m.Kind], signatures[op.Method].yields
	switch {
	case !slices.Contains(words.methods, op.Method):
		return fmt.Errorf("a %s has no operation '%s'", m.Kind, op.Method)
	case m.Kind == Counter && op.Args[0] != None && !isInteger(op.Args[0]):
		return errors.New("a counter's argument must be a 64-bit integer")
	case op.Pending:
		return nil
	case op.Return < op.Call:
		return fmt.Errorf("'return' (%d) is before 'call' (%d)", op.Return, op.Call)
	case op.Failure != 0 && yields != aValueOrFailure:
		return fmt.Errorf("'%s' cannot have an 'error'", op.Method)
	case op.Failure != 0 && !slices.Contains(words.failures, op.Failure):
		return fmt.Errorf("a %s has no error '%s'; it has %s", m.Kind, op.Failure, list(words.failures))
	case op.Failure != 0 && op.Result != None:
		return errors.New("an operation cannot have both a 'result' and an 'error'")
	case yields == aBool && op.Result != True && op.Result != False:
		return fmt.Errorf("'%s' needs a 'result' of true or false", op.Method)
	case yields != nothing && op.Result == None && op.Failure == 0:
		return fmt.Errorf("'%s' returned, but has no 'result'", op.Method)
	case yields == nothing && op.Result != None:
		return fmt.Errorf("'%s' gives no 'result'", op.Method)
	}
	return nil
}

func isInteger(v Value) bool {
	_, err := strconv.ParseInt(string(v), 10, 64)
	return err == nil
}

// integer reads a value that is known to be an integer.
func integer(v Value) int64 {
	n, _ := strconv.ParseInt(string(v), 10, 64)
	return n
}

// A State is a model's contents. It is immutable, and equal contents are ==.
type State struct {
	// text is a register's or counter's value. In a collection it has a line for
	// each item: oldest first, or sorted as "key\tvalue" in a set or map.
	text   string
	closed bool
}

// Start is the state of a new object.
func (m Model) Start() State {
	switch {
	case m.Initial != None:
		return State{text: string(m.Initial)}
	case m.Kind == Register:
		return State{text: string(Null)}
	case m.Kind == Counter:
		return State{text: "0"}
	}
	return State{}
}

// Describe shows s to the user.
func (m Model) Describe(s State) string {
	if m.Kind == Register || m.Kind == Counter {
		return s.text
	}
	text := "[" + strings.NewReplacer("\t\n", ", ", "\n", ", ", "\t", ": ").Replace(s.text)
	text = strings.TrimSuffix(text, ", ") + "]"
	if s.closed {
		text += ", closed"
	}
	return text
}

// An Effect is what a call does when it runs alone.
type Effect struct {
	Next    State
	Result  Value
	Failure Failure
	Blocks  bool // the call has to wait; Next is the state as it was
}

// Step reports whether op can take effect in s with its recorded outcome, and the
// state after it. A pending call always can.
func (m Model) Step(s State, op *Op) (State, bool) {
	e := m.Apply(s, op.Method, op.Args)
	return e.Next, op.Pending || !e.Blocks && e.Result == op.Result && e.Failure == op.Failure
}

// Apply runs one of m's methods in state s.
func (m Model) Apply(s State, method Method, args [2]Value) Effect {
	switch m.Kind {
	case Register:
		return applyRegister(s, method, args)
	case Counter:
		return applyCounter(s, method, args[0])
	case Set, Map:
		return applyKeyed(s, method, args)
	}
	return m.applySequence(s, method, args[0])
}

func applyRegister(s State, method Method, args [2]Value) Effect {
	switch {
	case method == Load:
		return Effect{Next: s, Result: Value(s.text)}
	case method == Store:
		return Effect{Next: State{text: string(args[0])}}
	case method == Exchange:
		return Effect{Next: State{text: string(args[0])}, Result: Value(s.text)}
	case Value(s.text) == args[0]:
		return Effect{Next: State{text: string(args[1])}, Result: True}
	}
	return Effect{Next: s, Result: False}
}

func applyCounter(s State, method Method, amount Value) Effect {
	n := integer(Value(s.text))
	switch method {
	case Add, FetchAdd:
		n += integer(amount)
	case FetchSub:
		n -= integer(amount)
	case Increment:
		n++
	case Decrement:
		n--
	}
	e := Effect{Next: State{text: strconv.FormatInt(n, 10)}}
	if signatures[method].yields == aValue {
		e.Result = Value(s.text)
	}
	return e
}

func applyKeyed(s State, method Method, args [2]Value) Effect {
	key := string(args[0]) + "\t"
	start, entry := 0, "" // where the key's line is, or belongs
	for line := range strings.Lines(s.text) {
		if line >= key {
			if strings.HasPrefix(line, key) {
				entry = line
			}
			break
		}
		start += len(line)
	}
	with := func(line string) State { return State{text: s.text[:start] + line + s.text[start+len(entry):]} }
	found := entry != ""
	switch {
	case method == Insert:
		return Effect{Next: with(key + "\n"), Result: Value(strconv.FormatBool(!found))}
	case method == Put:
		return Effect{Next: with(key + string(args[1]) + "\n")}
	case method == Remove:
		return Effect{Next: with(""), Result: Value(strconv.FormatBool(found))}
	case method == Contains:
		return Effect{Next: s, Result: Value(strconv.FormatBool(found))}
	case found:
		return Effect{Next: s, Result: Value(entry[len(key) : len(entry)-1])}
	}
	return Effect{Next: s, Failure: Missing}
}

func (m Model) applySequence(s State, method Method, item Value) Effect {
	switch method {
	case Close:
		return Effect{Next: State{s.text, true}}
	case Enqueue, Push:
		return Effect{Next: State{text: s.text + string(item) + "\n"}}
	case Send, TrySend:
		if s.closed || m.Capacity > 0 && strings.Count(s.text, "\n") >= m.Capacity {
			return Effect{Next: s, Result: False, Blocks: method == Send && !s.closed}
		}
		return Effect{Next: State{text: s.text + string(item) + "\n"}, Result: True}
	}
	switch {
	case s.text == "" && s.closed:
		return Effect{Next: s, Failure: Closed}
	case s.text == "":
		return Effect{Next: s, Failure: Empty, Blocks: method == Receive}
	case method == Pop:
		end := len(s.text) - 1
		start := strings.LastIndexByte(s.text[:end], '\n') + 1
		return Effect{Next: State{text: s.text[:start]}, Result: Value(s.text[start:end])}
	}
	head, rest, _ := strings.Cut(s.text, "\n")
	return Effect{Next: State{rest, s.closed}, Result: Value(head)}
}
