package dap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/go-dap"

	"pepcheck/sched/prim"
	"pepcheck/trace/debug"
)

// handle answers a request, unless it returns an error.
func (s *server) handle(message dap.RequestMessage) error {
	switch r := message.(type) {
	case *dap.InitializeRequest:
		if !r.Arguments.LinesStartAt1 {
			s.firstLine = 0
		}
		s.answer(r, &dap.InitializeResponse{Body: dap.Capabilities{
			SupportsConfigurationDoneRequest: true, SupportsConditionalBreakpoints: true, SupportsStepBack: true,
			SupportsEvaluateForHovers: true, SupportsSteppingGranularity: true, SupportsDelayedStackTraceLoading: true,
			SupportsExceptionInfoRequest: true,
		}})
	case *dap.LaunchRequest:
		return s.open(r, r.Arguments, &dap.LaunchResponse{})
	case *dap.AttachRequest:
		return s.open(r, r.Arguments, &dap.AttachResponse{})
	case *dap.DisconnectRequest:
		s.over, s.fault = true, s.close()
		s.answer(r, &dap.DisconnectResponse{})
	case *dap.SetExceptionBreakpointsRequest: // a failure always stops the program
		s.answer(r, &dap.SetExceptionBreakpointsResponse{})
	case *dap.PauseRequest:
		s.answer(r, &dap.PauseResponse{})
	case *dap.Request:
		return fmt.Errorf("the request '%s' is not known, or its arguments are not of the right types", r.Command)
	default:
		if s.session == nil {
			return errors.New("no program is being debugged")
		}
		return s.control(message)
	}
	return nil
}

func (s *server) open(r dap.RequestMessage, arguments json.RawMessage, response dap.ResponseMessage) (err error) {
	if s.session != nil {
		return errors.New("a program is being debugged already")
	}
	if s.target = (Target{}); arguments != nil {
		if err := json.Unmarshal(arguments, &s.target); err != nil {
			return fmt.Errorf("the configuration is not valid: %w", err)
		}
	}
	s.await(func(ctx context.Context) { s.session, s.last, err = s.start(ctx, s.target) })
	if err != nil {
		s.session = nil
		return err
	}
	s.answer(r, response)
	s.announce("initialized", &dap.InitializedEvent{})
	return nil
}

type move = func(context.Context) (debug.Stop, error)

func (s *server) control(message dap.RequestMessage) error {
	session := s.session
	switch r := message.(type) {
	case *dap.ConfigurationDoneRequest:
		s.answer(r, &dap.ConfigurationDoneResponse{})
		if !s.configured {
			s.configured = true
			s.begin()
		}
	case *dap.ContinueRequest:
		s.answer(r, &dap.ContinueResponse{Body: dap.ContinueResponseBody{AllThreadsContinued: true}})
		if s.last.Exit != nil || s.last.Finding != nil {
			s.terminate()
		} else {
			s.move(session.Continue)
		}
	case *dap.NextRequest:
		return s.step(r, r.Arguments.ThreadId, &dap.NextResponse{}, session.Next)
	case *dap.StepInRequest:
		return s.step(r, r.Arguments.ThreadId, &dap.StepInResponse{}, session.Step)
	case *dap.StepOutRequest:
		return s.step(r, r.Arguments.ThreadId, &dap.StepOutResponse{}, session.Out)
	case *dap.StepBackRequest:
		if r.Arguments.Granularity == "instruction" {
			return s.step(r, r.Arguments.ThreadId, &dap.StepBackResponse{}, session.Back)
		}
		return s.step(r, r.Arguments.ThreadId, &dap.StepBackResponse{}, session.Previous)
	case *dap.ReverseContinueRequest:
		return s.step(r, r.Arguments.ThreadId, &dap.ReverseContinueResponse{}, session.ReverseContinue)
	default:
		return s.inspect(message)
	}
	return nil
}

// begin runs from the first line, unless the program is to stop there.
func (s *server) begin() {
	first := s.last
	if stop, hit := s.session.AtBreakpoint(); hit {
		first.Reason, first.Breakpoint = stop.Reason, stop.Breakpoint
	}
	if s.target.StopOnEntry || first.Reason != debug.Started {
		s.stopped(first)
		return
	}
	s.remark(first.Remark)
	s.move(s.session.Continue)
}

func (s *server) step(r dap.RequestMessage, thread int, response dap.ResponseMessage, how move) error {
	if s.session.Attached() {
		return debug.ErrAttached
	}
	if err := s.session.Select(thread, 0); err != nil {
		return err
	}
	s.answer(r, response)
	s.move(how)
	return nil
}

// move lets the program run, and tells the editor what came of it.
func (s *server) move(how move) {
	var stop debug.Stop
	var err error
	s.await(func(ctx context.Context) { stop, err = how(ctx) })
	if err != nil {
		stop = debug.Stop{Reason: debug.Paused, Remark: err.Error()}
	}
	s.stopped(stop)
}

func (s *server) remark(text string) {
	if text != "" {
		s.print("console", text+"\n")
	}
}

var reasons = map[debug.Reason]string{
	debug.Arrived: "step", debug.Started: "entry", debug.Hit: "breakpoint", debug.Failed: "exception", debug.Ended: "end", debug.Paused: "pause",
}

func (s *server) stopped(stop debug.Stop) {
	s.last, s.frames, s.variables = stop, nil, nil
	s.print("stdout", stop.Output)
	s.remark(stop.Remark)
	thread, _, err := s.session.Selected()
	if err != nil {
		s.terminate()
		return
	}
	body := dap.StoppedEventBody{Reason: reasons[stop.Reason], ThreadId: thread.Number, AllThreadsStopped: true, Text: stop.Remark}
	if stop.Breakpoint != nil {
		body.HitBreakpointIds = []int{stop.Breakpoint.ID}
	}
	s.announce("stopped", &dap.StoppedEvent{Body: body})
}

// terminate ends the program, after it has been shown at its end.
func (s *server) terminate() {
	if err := s.close(); err != nil {
		s.remark(err.Error())
	}
	if status := s.last.Exit; status != nil {
		s.announce("exited", &dap.ExitedEvent{Body: dap.ExitedEventBody{ExitCode: *status}})
	} else if f := s.last.Finding; f != nil && len(f.Waits) == 0 && f.Cycle == 0 {
		s.announce("exited", &dap.ExitedEvent{Body: dap.ExitedEventBody{ExitCode: prim.PanicStatus}})
	}
	s.announce("terminated", &dap.TerminatedEvent{})
}
