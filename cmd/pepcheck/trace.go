package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"pepcheck/ebpf"
	"pepcheck/internal/outfile"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

type traceCommand struct {
	out                 *output
	options             ebpf.Options
	html, pprof, folded string
	metrics             string // host and port, or ""

	live   *reports.Live                     // nil without a terminal
	latest atomic.Pointer[result.Contention] // nil until tracing has begun
}

func newTraceCommand() *cobra.Command {
	t := new(traceCommand)
	cmd := &cobra.Command{
		Use:   "trace {--pid N | -- COMMAND...}",
		Short: "Measure lock contention and find deadlocks in a live process",
		Long: `Trace shows which locks a Linux process waits for, for how long, from where and
because of whom, and which of its threads and tasks are deadlocked. The process
needs no restart or rebuild, and may be written in Pepper, C, C++ or Rust.
Tracing uses eBPF, and so needs root.

It ends when the process does, after --duration, or on Ctrl-C. The exit status is
1 if there was a deadlock.`,
		Example: `  pepcheck trace --pid 4242 --duration 10s
  pepcheck trace --html locks.html -- ./server --port 8080
  pepcheck trace --pid 4242 --metrics 9464`,
		Args: t.checkTarget,
		RunE: t.run,
	}
	cmd.Flags().SetInterspersed(false) // what follows the command's name is its own
	t.out = newOutput(cmd)
	countFlag(cmd, &t.options.PID, "pid", 0, math.MaxInt32, "trace this running process, and leave it running")
	durationFlag(cmd, &t.options.Duration, "duration", 0, "stop after this long, and end the COMMAND")
	cmd.Flags().Lookup("duration").DefValue = ""
	outputFlag(cmd, &t.html, "html", "also write flame graphs to FILE, a self-contained page")
	outputFlag(cmd, &t.pprof, "pprof", "also write a profile for go tool pprof to FILE")
	outputFlag(cmd, &t.folded, "folded", "also write folded stacks to FILE")
	cmd.Flags().Var(&checkedFlag{"[HOST:]PORT", "", func(text string) (err error) {
		t.metrics, err = listenAddress(text)
		return err
	}}, "metrics", "serve Prometheus metrics at /metrics; on loopback without a HOST")
	return cmd
}

func (t *traceCommand) checkTarget(_ *cobra.Command, args []string) error {
	if (t.options.PID == 0) == (len(args) == 0) {
		return errors.New("expected either --pid N, or a command after '--'")
	}
	return nil
}

func listenAddress(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if _, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil {
		return "", errors.New("expected a port or an address, such as 9464 or 0.0.0.0:9464")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func (t *traceCommand) run(cmd *cobra.Command, args []string) error {
	if t.metrics != "" {
		server, err := t.serveMetrics(cmd)
		if err != nil {
			return err
		}
		defer func() { _ = server.Close() }()
	}
	if screen, _ := terminal(cmd.ErrOrStderr()); screen != nil {
		t.live = reports.NewLive(screen)
	}
	if len(args) > 0 {
		t.options.Command = t.command(cmd, args)
	}
	t.options.Observe = func(c *result.Contention) { t.observe(cmd, c) }
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	report, err := ebpf.Trace(ctx, t.options)
	if t.live != nil {
		t.live.Clear()
	}
	if errors.As(err, new(*ebpf.TargetError)) {
		return badInput(err)
	} else if report == nil {
		return err
	}
	return errors.Join(err, t.show(report))
}

// command prepares the target, whose output must not mix with JSON or the table.
func (t *traceCommand) command(cmd *cobra.Command, args []string) *exec.Cmd {
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	if t.live != nil {
		command.Stderr = t.live
	}
	if screen, _ := terminal(command.Stdout); t.out.format != reports.Text || screen != nil && t.live != nil {
		command.Stdout = command.Stderr
	}
	return command
}

func (t *traceCommand) observe(cmd *cobra.Command, c *result.Contention) {
	previous := t.latest.Swap(c)
	if screen, ok := cmd.ErrOrStderr().(*os.File); ok && t.live != nil {
		_, rows, _ := term.GetSize(int(screen.Fd()))
		_, opts := terminalOptions(screen)
		t.live.Update(c, cmp.Or(rows, 24), opts)
	} else if len(c.Deadlocks) > 0 && (previous == nil || len(previous.Deadlocks) == 0) && t.options.Duration == 0 {
		// Otherwise nothing would tell why a deadlocked command never ends.
		complain(cmd.ErrOrStderr(), fmt.Errorf("deadlock: %s; interrupt for the report", reports.DeadlockSummary(c.Deadlocks[0])))
	}
}

func (t *traceCommand) serveMetrics(cmd *cobra.Command) (*http.Server, error) {
	listener, err := net.Listen("tcp", t.metrics)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	_, _ = fmt.Fprintf(cmd.ErrOrStderr(), "pepcheck: metrics are at http://%s/metrics\n", listener.Addr())
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", reports.MetricsType)
		_ = reports.WriteMetrics(w, cmp.Or(t.latest.Load(), new(result.Contention))) // the client may hang up
	})
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // until Close
	return server, nil
}

// show attempts every destination, so that one that fails loses nothing else.
func (t *traceCommand) show(c *result.Contention) error {
	err := t.out.print(func(w io.Writer, opts reports.Options) error {
		return reports.WriteContention(w, t.out.format, c, opts)
	})
	view := func(path string, kind outfile.Kind, write func(io.Writer, *result.Contention) error) {
		if path != "" {
			err = errors.Join(err, outfile.Write(path, kind, func(w io.Writer) error { return write(w, c) }))
		}
	}
	view(t.html, outfile.Page, reports.WriteContentionHTML)
	view(t.pprof, outfile.Profile, reports.WritePprof)
	view(t.folded, outfile.Folded, reports.WriteFolded)
	if err == nil && len(c.Deadlocks) > 0 {
		return exitStatus(statusBug)
	}
	return err
}
