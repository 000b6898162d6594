// Package dap serves a debugging session to an editor, in the Debug Adapter
// Protocol. Requests are handled one at a time. While the program runs, only
// those that interrupt it are answered, and the rest wait their turn.
package dap

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/google/go-dap"

	"pepcheck/internal/crash"
	"pepcheck/trace/debug"
	"pepcheck/trace/debug/value"
)

// A Target is what an editor's configuration asks to debug.
type Target struct {
	Schedule    string    `json:"schedule"`
	Program     string    `json:"program"`
	Test        string    `json:"test"` // of Program, to run instead of its main
	Args        []string  `json:"args"`
	Pid         ProcessID `json:"processId"`
	StopOnEntry bool      `json:"stopOnEntry"`
}

// A ProcessID is written as a number, or as a string, which is all that an editor's
// process picker can put in a configuration.
type ProcessID int

// UnmarshalJSON accepts either form.
func (p *ProcessID) UnmarshalJSON(data []byte) error {
	var text json.Number
	if err := json.Unmarshal(data, &text); err == nil {
		if id, err := strconv.ParseInt(text.String(), 10, 32); err == nil && id > 0 {
			*p = ProcessID(id)
			return nil
		}
	}
	return fmt.Errorf(`"processId" is %s, which is not the number of a process`, data)
}

// A Starter opens a session, and returns it with its first stop.
type Starter func(context.Context, Target) (*debug.Session, debug.Stop, error)

type server struct {
	ctx      context.Context
	start    Starter
	requests <-chan request
	waiting  []request // that came while the program ran
	over     bool
	fault    error // of the input

	out      io.Writer
	sequence int

	session    *debug.Session
	target     Target
	last       debug.Stop
	configured bool
	firstLine  int // 0 or 1, as the editor counts

	// What the editor knows by number, from 1, until the program runs again.
	threads   []dap.Thread
	frames    []frameID
	variables []iter.Seq[value.Variable]
}

type frameID struct{ thread, index int }

// A request is a message from the editor, or the error that ended them.
type request struct {
	dap.RequestMessage
	err error
}

// Serve answers an editor until it disconnects, its input ends or ctx does.
func Serve(ctx context.Context, in io.Reader, out io.Writer, start Starter) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{ctx: ctx, start: start, requests: read(ctx, in), out: out, firstLine: 1}
	for !s.over {
		if len(s.waiting) == 0 {
			select {
			case r := <-s.requests:
				s.waiting = append(s.waiting, r)
			case <-ctx.Done():
				s.over = true
				continue
			}
		}
		r := s.waiting[0]
		if s.waiting = s.waiting[1:]; r.err != nil {
			s.over, s.fault = true, r.err
		} else if err := s.handle(r.RequestMessage); err != nil {
			s.refuse(r, err)
		}
	}
	if errors.Is(s.fault, io.EOF) {
		s.fault = nil
	}
	return errors.Join(s.fault, s.close())
}

// read passes on requests. One that is not known has only its header.
func read(ctx context.Context, in io.Reader) <-chan request {
	requests := make(chan request)
	go func() {
		defer crash.Guard()
		for reader := bufio.NewReader(in); ; {
			var r request
			data, err := dap.ReadBaseMessage(reader)
			if err == nil {
				header := new(dap.Request)
				message, undecoded := dap.DecodeProtocolMessage(data)
				if known, ok := message.(dap.RequestMessage); ok && undecoded == nil {
					r.RequestMessage = known
				} else if err = json.Unmarshal(data, header); err == nil && header.Type != "request" {
					continue
				} else {
					r.RequestMessage = header
				}
			}
			if err != nil {
				r.err = fmt.Errorf("cannot read the editor's request: %w", err)
			}
			select {
			case requests <- r:
			case <-ctx.Done():
			}
			if err != nil || ctx.Err() != nil {
				return
			}
		}
	}()
	return requests
}

func (s *server) close() error {
	session := s.session
	if s.session = nil; session == nil {
		return nil
	}
	return session.Close()
}

func (s *server) send(header *dap.ProtocolMessage, kind string, message dap.Message) {
	s.sequence++
	*header = dap.ProtocolMessage{Seq: s.sequence, Type: kind}
	if err := dap.WriteProtocolMessage(s.out, message); err != nil {
		s.over, s.fault = true, cmp.Or(s.fault, fmt.Errorf("cannot answer the editor: %w", err))
	}
}

func (s *server) answer(r dap.RequestMessage, message dap.ResponseMessage) {
	response := message.GetResponse()
	response.RequestSeq, response.Command, response.Success = r.GetSeq(), r.GetRequest().Command, response.Message == ""
	s.send(&response.ProtocolMessage, "response", message)
}

func (s *server) refuse(r dap.RequestMessage, cause error) {
	// The text is a variable because a format gives braces a meaning.
	detail := &dap.ErrorMessage{Id: 1, Format: "{reason}", Variables: map[string]string{"reason": cause.Error()}}
	detail.ShowUser = s.session == nil
	s.answer(r, &dap.ErrorResponse{Response: dap.Response{Message: cause.Error()}, Body: dap.ErrorResponseBody{Error: detail}})
}

func (s *server) announce(name string, message dap.EventMessage) {
	event := message.GetEvent()
	event.Event = name
	s.send(&event.ProtocolMessage, "event", message)
}

func (s *server) print(category, text string) {
	if text != "" {
		s.announce("output", &dap.OutputEvent{Body: dap.OutputEventBody{Category: category, Output: text}})
	}
}

// await does work that takes long, and which the editor may interrupt.
func (s *server) await(work func(context.Context)) {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer crash.Guard()
		work(ctx)
	}()
	for {
		select {
		case <-done:
			return
		case r := <-s.requests:
			switch r.RequestMessage.(type) {
			case *dap.PauseRequest:
				s.answer(r, &dap.PauseResponse{})
				cancel()
				continue
			case *dap.ThreadsRequest: // an editor asks before it pauses
				s.answer(r, &dap.ThreadsResponse{Body: dap.ThreadsResponseBody{Threads: append([]dap.Thread{}, s.threads...)}})
				continue
			case nil, *dap.DisconnectRequest, *dap.TerminateRequest:
				cancel()
			}
			s.waiting = append(s.waiting, r)
		}
	}
}
