package dap_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-dap"

	"pepcheck/compiler/native"
	"pepcheck/sched"
	"pepcheck/trace/debug"
	server "pepcheck/trace/debug/dap"
	"pepcheck/trace/internal/tracetest"
)

const program = `import async;
const total = async.Atomic<int>(0);
add(items: int[]) {
    for (var item in items) {
        total.fetch_add(item);
    }
}
main(): int {
    print("begin");
    var adder = async.Thread.spawn(() => { add([4, 5, 6]); });
    adder.join();
    assert(total.load() == 0, "nothing was added");
    return 0;
}`

// An editor talks to a server through the protocol's own library.
type editor struct {
	t        *testing.T
	in       io.WriteCloser
	out      *bufio.Reader
	sequence int
	printed  string
	served   chan error
}

func connect(t *testing.T, text string) *editor {
	p := tracetest.Compile(t, "a.pep", text)
	subject := debug.Subject{Program: p.Program, Binary: p.Build(t, native.Debug), Schedule: p.Schedule(t, sched.Run{})}
	requests, in := io.Pipe()
	out, answers := io.Pipe()
	e := &editor{t: t, in: in, out: bufio.NewReader(out), served: make(chan error, 1)}
	go func() {
		e.served <- server.Serve(t.Context(), requests, answers, func(ctx context.Context, target server.Target) (*debug.Session, debug.Stop, error) {
			if target.Program != "a.pep" {
				return nil, debug.Stop{}, errors.New("no such {program}")
			}
			return debug.Open(ctx, subject)
		})
		_ = answers.Close()
	}()
	t.Cleanup(func() {
		_ = in.Close()
		if _, _ = io.Copy(io.Discard, out); <-e.served != nil {
			t.Error("the server ended with an error")
		}
	})
	hello := ask[*dap.InitializeResponse](e, "initialize", &dap.InitializeRequest{Arguments: dap.InitializeRequestArguments{LinesStartAt1: true}})
	if !hello.Body.SupportsStepBack {
		t.Error("the server does not offer to step back")
	}
	return e
}

func ask[Answer dap.Message](e *editor, command string, request dap.RequestMessage) Answer {
	e.t.Helper()
	e.sequence++
	*request.GetRequest() = dap.Request{ProtocolMessage: dap.ProtocolMessage{Seq: e.sequence, Type: "request"}, Command: command}
	if err := dap.WriteProtocolMessage(e.in, request); err != nil {
		e.t.Fatal(err)
	}
	return expect[Answer](e)
}

func expect[Wanted dap.Message](e *editor) Wanted {
	e.t.Helper()
	for {
		message, err := dap.ReadProtocolMessage(e.out)
		if wanted, ok := message.(Wanted); ok {
			return wanted
		} else if output, ok := message.(*dap.OutputEvent); ok {
			e.printed += output.Body.Output
		} else {
			e.t.Fatalf("got %#v, %v; want a %T", message, err, wanted)
		}
	}
}

func (e *editor) launch(configuration string) {
	e.t.Helper()
	ask[*dap.LaunchResponse](e, "launch", &dap.LaunchRequest{Arguments: []byte(configuration)})
	expect[*dap.InitializedEvent](e)
}

// stopped waits for a stop, and returns its thread and innermost frame.
func (e *editor) stopped(reason string, line int) (int, dap.StackFrame) {
	e.t.Helper()
	event := expect[*dap.StoppedEvent](e).Body
	request := &dap.StackTraceRequest{Arguments: dap.StackTraceArguments{ThreadId: event.ThreadId}}
	frame := ask[*dap.StackTraceResponse](e, "stackTrace", request).Body.StackFrames[0]
	if event.Reason != reason || line != 0 && frame.Line != line {
		e.t.Fatalf("stopped for %s at line %d, want %s at %d", event.Reason, frame.Line, reason, line)
	}
	return event.ThreadId, frame
}

func (e *editor) variables(reference int) []dap.Variable {
	request := &dap.VariablesRequest{Arguments: dap.VariablesArguments{VariablesReference: reference}}
	return ask[*dap.VariablesResponse](e, "variables", request).Body.Variables
}

func (e *editor) evaluates(frame int, expression, want string) {
	e.t.Helper()
	request := &dap.EvaluateRequest{Arguments: dap.EvaluateArguments{Expression: expression, FrameId: frame, Context: "repl"}}
	if got := ask[*dap.EvaluateResponse](e, "evaluate", request).Body.Result; !strings.Contains(got, want) {
		e.t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

func TestBreakpointsVariablesAndSteppingBack(t *testing.T) {
	e := connect(t, program)
	e.launch(`{"program": "a.pep"}`)
	path, _ := filepath.Abs("a.pep")
	set := ask[*dap.SetBreakpointsResponse](e, "setBreakpoints", &dap.SetBreakpointsRequest{Arguments: dap.SetBreakpointsArguments{
		Source: dap.Source{Path: path}, Breakpoints: []dap.SourceBreakpoint{{Line: 5, Condition: "item > 4"}, {Line: 80}},
	}}).Body.Breakpoints
	if !set[0].Verified || set[1].Verified {
		t.Errorf("breakpoints: %+v", set)
	}
	ask[*dap.ConfigurationDoneResponse](e, "configurationDone", &dap.ConfigurationDoneRequest{})
	thread, frame := e.stopped("breakpoint", 5)
	if frame.Name != "add" || frame.Source.Path != path || e.printed != "begin\n" {
		t.Errorf("in %+v, after %q", frame, e.printed)
	}
	if threads := ask[*dap.ThreadsResponse](e, "threads", &dap.ThreadsRequest{}).Body.Threads; len(threads) != 2 || threads[1] != (dap.Thread{Id: thread, Name: "adder"}) {
		t.Errorf("threads: %+v", threads)
	}

	scopes := ask[*dap.ScopesResponse](e, "scopes", &dap.ScopesRequest{Arguments: dap.ScopesArguments{FrameId: frame.Id}}).Body.Scopes
	locals := e.variables(scopes[0].VariablesReference)
	if len(locals) != 2 || locals[0].Value != "[4, 5, 6]" || locals[1].Name != "item" || locals[1].Value != "5" {
		t.Fatalf("locals: %+v", locals)
	}
	if items := e.variables(locals[0].VariablesReference); len(items) != 3 || items[2].Name != "[2]" || items[2].Value != "6" {
		t.Errorf("items: %+v", items)
	}
	if globals := e.variables(scopes[1].VariablesReference); globals[0].Value != "Atomic(4)" {
		t.Errorf("globals: %+v", globals)
	}

	ask[*dap.NextResponse](e, "next", &dap.NextRequest{Arguments: dap.NextArguments{ThreadId: thread}})
	_, frame = e.stopped("step", 4)
	e.evaluates(frame.Id, "total", "Atomic(9)")
	for i, reason := range []string{"breakpoint", "step", "step"} {
		ask[*dap.StepBackResponse](e, "stepBack", &dap.StepBackRequest{Arguments: dap.StepBackArguments{ThreadId: thread}})
		_, frame = e.stopped(reason, 5-i%2)
	}
	e.evaluates(frame.Id, "item + total", "4")
	e.evaluates(0, "/threads", "adder  runs in add")
	e.evaluates(0, "/goto end", "nothing was added")
	thread, _ = e.stopped("exception", 12)
	failure := ask[*dap.ExceptionInfoResponse](e, "exceptionInfo", &dap.ExceptionInfoRequest{}).Body
	if failure.ExceptionId != "assertion" || !strings.Contains(failure.Description, "nothing was added") {
		t.Errorf("the failure is %+v", failure)
	}

	ask[*dap.ReverseContinueResponse](e, "reverseContinue", &dap.ReverseContinueRequest{Arguments: dap.ReverseContinueArguments{ThreadId: thread}})
	thread, frame = e.stopped("breakpoint", 5)
	e.evaluates(frame.Id, "item", "6")
	ask[*dap.StepInResponse](e, "stepIn", &dap.StepInRequest{Arguments: dap.StepInArguments{ThreadId: thread}})
	e.stopped("step", 4)
	ask[*dap.StepOutResponse](e, "stepOut", &dap.StepOutRequest{Arguments: dap.StepOutArguments{ThreadId: thread}})
	e.stopped("step", 0)
	ask[*dap.ContinueResponse](e, "continue", &dap.ContinueRequest{})
	e.stopped("exception", 12)
	ask[*dap.ContinueResponse](e, "continue", &dap.ContinueRequest{})
	expect[*dap.ExitedEvent](e)
	expect[*dap.TerminatedEvent](e)
	ask[*dap.DisconnectResponse](e, "disconnect", &dap.DisconnectRequest{})
}

func TestProcessIDs(t *testing.T) {
	for text, want := range map[string]server.ProcessID{
		`4242`: 4242, `"4242"`: 4242, `""`: 0, `"-1"`: 0, `0`: 0, `1.5`: 0, `"server"`: 0, `"4294967297"`: 0, `[1]`: 0,
	} {
		var target server.Target
		if err := json.Unmarshal([]byte(`{"processId": `+text+`}`), &target); target.Pid != want || (err != nil) != (want == 0) {
			t.Errorf("%s is read as %d, %v; want %d", text, target.Pid, err, want)
		}
	}
}

func TestMistakesAndPausing(t *testing.T) {
	e := connect(t, strings.Replace(program, "for (var item in items)", "for (var item in 0..50000)", 1))
	ask[*dap.ErrorResponse](e, "threads", &dap.ThreadsRequest{})
	ask[*dap.ErrorResponse](e, "dance", &dap.Request{})
	if refusal := ask[*dap.ErrorResponse](e, "launch", &dap.LaunchRequest{Arguments: []byte(`{}`)}); refusal.Message != "no such {program}" || refusal.Success {
		t.Errorf("got %+v", refusal)
	}
	e.launch(`{"program": "a.pep", "stopOnEntry": true}`)
	ask[*dap.ConfigurationDoneResponse](e, "configurationDone", &dap.ConfigurationDoneRequest{})
	e.stopped("entry", 2)
	ask[*dap.ErrorResponse](e, "variables", &dap.VariablesRequest{Arguments: dap.VariablesArguments{VariablesReference: 5}})
	ask[*dap.ErrorResponse](e, "scopes", &dap.ScopesRequest{})
	ask[*dap.ErrorResponse](e, "evaluate", &dap.EvaluateRequest{Arguments: dap.EvaluateArguments{Expression: "1 +"}})

	e.evaluates(0, "/goto 9", "adder") // from where on, a pause finds it in the loop
	e.stopped("step", 5)
	e.evaluates(0, "/break 5 if item < 0", "breakpoint 1") // slow enough to be interrupted
	ask[*dap.ContinueResponse](e, "continue", &dap.ContinueRequest{})
	ask[*dap.ThreadsResponse](e, "threads", &dap.ThreadsRequest{})
	ask[*dap.PauseResponse](e, "pause", &dap.PauseRequest{})
	e.stopped("pause", 0)
	ask[*dap.ContinueResponse](e, "continue", &dap.ContinueRequest{}) // and the editor goes away
}
