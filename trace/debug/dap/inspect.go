package dap

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"pepcheck/trace/debug"
	"pepcheck/trace/debug/console"
	"pepcheck/trace/debug/value"
)

func (s *server) inspect(message dap.RequestMessage) error {
	switch r := message.(type) {
	case *dap.SetBreakpointsRequest:
		s.setBreakpoints(r)
		return nil
	case *dap.ThreadsRequest:
		return s.listThreads(r)
	case *dap.StackTraceRequest:
		return s.stackTrace(r)
	case *dap.ScopesRequest:
		return s.scopes(r)
	case *dap.VariablesRequest:
		return s.listVariables(r)
	case *dap.EvaluateRequest:
		return s.evaluate(r)
	case *dap.ExceptionInfoRequest:
		return s.explainFailure(r)
	}
	return fmt.Errorf("pepcheck does not support the request '%s'", message.GetRequest().Command)
}

// explainFailure gives what an editor shows at the line where the program failed.
func (s *server) explainFailure(r *dap.ExceptionInfoRequest) error {
	f := s.last.Finding
	if f == nil {
		return errors.New("the program has not failed")
	}
	s.answer(r, &dap.ExceptionInfoResponse{Body: dap.ExceptionInfoResponseBody{ExceptionId: string(f.Kind), Description: f.Message, BreakMode: "always"}})
	return nil
}

func (s *server) setBreakpoints(r *dap.SetBreakpointsRequest) {
	file, unknown := s.session.File(r.Arguments.Source.Path)
	s.session.Clear(func(b *debug.Breakpoint) bool { return b.File == file })
	set := make([]dap.Breakpoint, len(r.Arguments.Breakpoints))
	for i, wanted := range r.Arguments.Breakpoints {
		if unknown != nil {
			set[i].Message = unknown.Error()
		} else if b, err := s.session.Break(file, wanted.Line+1-s.firstLine, wanted.Condition); err != nil {
			set[i].Message = err.Error()
		} else {
			set[i] = dap.Breakpoint{Id: b.ID, Verified: true, Line: b.Number - 1 + s.firstLine}
		}
	}
	s.answer(r, &dap.SetBreakpointsResponse{Body: dap.SetBreakpointsResponseBody{Breakpoints: set}})
}

func (s *server) listThreads(r *dap.ThreadsRequest) error {
	threads, err := s.session.Threads()
	if err != nil {
		return err
	}
	s.threads = make([]dap.Thread, len(threads))
	for i, t := range threads {
		s.threads[i] = dap.Thread{Id: t.Number, Name: t.Name}
	}
	s.answer(r, &dap.ThreadsResponse{Body: dap.ThreadsResponseBody{Threads: s.threads}})
	return nil
}

// maxListed is the most frames or variables in one answer.
const maxListed = 1000

func (s *server) stackTrace(r *dap.StackTraceRequest) error {
	thread, err := s.session.Find(r.Arguments.ThreadId)
	if err != nil {
		return err
	}
	body := dap.StackTraceResponseBody{StackFrames: []dap.StackFrame{}, TotalFrames: len(thread.Frames)}
	for i, frame := range page(slices.Values(thread.Frames), r.Arguments.StartFrame, r.Arguments.Levels) {
		s.frames = append(s.frames, frameID{thread.Number, i})
		body.StackFrames = append(body.StackFrames, dap.StackFrame{
			Id: len(s.frames), Name: frame.Function, Line: frame.Line - 1 + s.firstLine, Column: 1,
			Source: &dap.Source{Name: filepath.Base(frame.Path()), Path: filepath.FromSlash(frame.Path())},
		})
	}
	s.answer(r, &dap.StackTraceResponse{Body: body})
	return nil
}

// page returns some items with their indexes. A count of 0 asks for all.
func page[T any](items iter.Seq[T], start, count int) iter.Seq2[int, T] {
	if count <= 0 || count > maxListed {
		count = maxListed
	}
	return func(yield func(int, T) bool) {
		i := 0
		for item := range items {
			if i-start >= count || i >= start && !yield(i, item) {
				return
			}
			i++
		}
	}
}

func (s *server) selectFrame(id int) error {
	if id < 1 || id > len(s.frames) {
		return fmt.Errorf("there is no frame %d now", id)
	}
	return s.session.Select(s.frames[id-1].thread, s.frames[id-1].index)
}

func (s *server) reference(variables iter.Seq[value.Variable]) int {
	s.variables = append(s.variables, variables)
	return len(s.variables)
}

func (s *server) scopes(r *dap.ScopesRequest) error {
	if err := s.selectFrame(r.Arguments.FrameId); err != nil {
		return err
	}
	scopes := []dap.Scope{}
	if scope, err := s.session.Scope(); err == nil {
		scopes = append(scopes,
			dap.Scope{Name: "Locals", PresentationHint: "locals", VariablesReference: s.reference(slices.Values(scope.Locals()))},
			dap.Scope{Name: "Module variables", VariablesReference: s.reference(slices.Values(scope.Globals()))})
	} else if !errors.Is(err, debug.ErrAttached) {
		return err
	}
	s.answer(r, &dap.ScopesResponse{Body: dap.ScopesResponseBody{Scopes: scopes}})
	return nil
}

func (s *server) describe(name string, v value.Value) dap.Variable {
	variable := dap.Variable{Name: name, Value: v.String(), Type: v.Type}
	if v.Count() > 0 {
		variable.VariablesReference = s.reference(v.Parts())
	}
	if v.IsList() {
		variable.IndexedVariables = v.Count()
	}
	return variable
}

func (s *server) listVariables(r *dap.VariablesRequest) error {
	id := r.Arguments.VariablesReference
	if id < 1 || id > len(s.variables) {
		return fmt.Errorf("there are no variables %d now", id)
	}
	variables := []dap.Variable{}
	for _, v := range page(s.variables[id-1], r.Arguments.Start, r.Arguments.Count) {
		if indexed := strings.HasPrefix(v.Name, "["); indexed && r.Arguments.Filter == "named" {
			break
		}
		variables = append(variables, s.describe(v.Name, v.Value))
	}
	s.answer(r, &dap.VariablesResponse{Body: dap.VariablesResponseBody{Variables: variables}})
	return nil
}

func (s *server) evaluate(r *dap.EvaluateRequest) error {
	if r.Arguments.FrameId != 0 {
		if err := s.selectFrame(r.Arguments.FrameId); err != nil {
			return err
		}
	}
	if command, found := strings.CutPrefix(r.Arguments.Expression, "/"); found && r.Arguments.Context == "repl" {
		s.execute(r, command)
		return nil
	}
	v, err := s.session.Evaluate(r.Arguments.Expression)
	if err != nil {
		return err
	}
	shown := s.describe("", v)
	s.answer(r, &dap.EvaluateResponse{Body: dap.EvaluateResponseBody{
		Result: shown.Value, Type: shown.Type, VariablesReference: shown.VariablesReference, IndexedVariables: shown.IndexedVariables,
	}})
	return nil
}

// execute runs one of the console's commands, for what the protocol has no request for.
func (s *server) execute(r *dap.EvaluateRequest, command string) {
	var text strings.Builder
	c := console.New(s.session, &text)
	s.await(func(ctx context.Context) { c.Execute(ctx, command) })
	s.answer(r, &dap.EvaluateResponse{Body: dap.EvaluateResponseBody{Result: strings.TrimSuffix(text.String(), "\n")}})
	if stop := c.Moved; stop != nil {
		stop.Output, stop.Remark = "", ""
		s.stopped(*stop)
	}
}
