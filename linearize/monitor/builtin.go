package monitor

import (
	"fmt"
	"slices"
	"strconv"

	"pepcheck/compiler/watch"
	"pepcheck/internal/ir"
	"pepcheck/linearize"
)

// builtin is one of package linearize's models as a specification. Its results
// are not logged words, but absent or the model's own values.
type builtin struct {
	kind    linearize.Kind
	entries []ir.Entry
	methods []linearize.Method // beside entries
	states  []modelState
	numbers map[modelState]state
}

type modelState struct {
	model linearize.Model
	state linearize.State
}

// absent is the result of a call that gives no value, for whatever reason.
const absent = "\n"

// CheckModel reports, as a *watch.Error, why log's calls are not those of its model.
func CheckModel(log *ir.CallLog) error {
	if log.Model == "" {
		return nil
	}
	_, err := newBuiltin(log)
	return err
}

func newBuiltin(log *ir.CallLog) (*builtin, error) {
	kind, err := linearize.ParseKind(log.Model)
	if err != nil {
		return nil, &watch.Error{Message: err.Error()}
	}
	s := &builtin{kind: kind, entries: log.Entries, methods: make([]linearize.Method, len(log.Entries)), numbers: map[modelState]state{}}
	for i, e := range log.Entries {
		if e.Constructor {
			continue
		}
		s.methods[i], err = kind.Method(e.Name)
		switch arity := s.methods[i].Arity(); {
		case err != nil:
		case len(e.Params) != arity && s.methods[i] != linearize.ReceiveFor:
			err = fmt.Errorf("'%s' has %d parameters, and that of a %s has %d", e.Name, len(e.Params), kind, arity)
		case kind == linearize.Counter && arity > 0 && !e.Params[0].Kind.IsInteger():
			err = fmt.Errorf("'%s' of a counter takes an integer", e.Name)
		}
		if err != nil {
			return nil, &watch.Error{Span: e.Span, Method: e.Name, Message: err.Error()}
		}
	}
	return s, nil
}

func (s *builtin) number(at modelState) state {
	n, known := s.numbers[at]
	if !known {
		n = state(len(s.states))
		s.states, s.numbers[at] = append(s.states, at), n
	}
	return n
}

// start takes a constructor's first argument for a capacity or an initial value.
func (s *builtin) start(request watch.Words) ([]state, error) {
	model, made := linearize.Model{Kind: s.kind}, s.entries[request.Next()]
	first := append(request.Values(made.Params), "")[0]
	n, err := strconv.Atoi(first)
	switch load := slices.Index(s.methods, linearize.Load); {
	case s.kind == linearize.Channel && err == nil:
		model.Capacity = n
	case s.kind == linearize.Counter && err == nil, s.kind == linearize.Register && first != "":
		model.Initial = linearize.Value(first)
	case s.kind == linearize.Register && load >= 0 && s.entries[load].Result != nil:
		model.Initial = linearize.Value(new(watch.Words).Value(s.entries[load].Result).Held)
	case s.kind == linearize.Register:
		model.Initial = "0"
	}
	return []state{s.number(modelState{model, model.Start()})}, nil
}

func (s *builtin) apply(from state, request watch.Words) (behaviour, error) {
	at, entry := s.states[from], request.Next()
	var args [2]linearize.Value
	for i, arg := range request.Values(s.entries[entry].Params[:s.methods[entry].Arity()]) {
		args[i] = linearize.Value(arg)
	}
	e := at.model.Apply(at.state, s.methods[entry], args)
	if e.Blocks {
		return behaviour{waits: true}, nil
	}
	result := watch.Words(e.Result)
	if e.Failure != 0 {
		result = absent
	}
	// The names of a queue's and a stack's methods do not say whether they wait.
	waits := e.Failure == linearize.Empty && s.kind != linearize.Channel
	return behaviour{[]effect{{s.number(modelState{at.model, e.Next}), result}}, waits}, nil
}

func (s *builtin) fits(request, expected, logged watch.Words) bool {
	t := s.entries[request.Next()].Result
	if t == nil {
		return expected != absent
	}
	got := logged.Value(t)
	switch {
	case expected == absent:
		return got.Absent || t.Cases == nil && slices.Contains([]string{"null", "0", "-1", `""`}, got.Text)
	case expected == watch.Words(linearize.None):
		return !got.Absent && got.Text != string(linearize.False)
	case got.Held == "" && (expected == watch.Words(linearize.True) || expected == watch.Words(linearize.False)): // a Result<void>
		return got.Absent == (expected == watch.Words(linearize.False))
	}
	return !got.Absent && got.Held == string(expected)
}
