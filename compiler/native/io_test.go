package native

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pepcheck/explore"
	"pepcheck/reports/result"
)

func TestIO(t *testing.T) {
	t.Parallel()
	vandal, server := compileFiles(t, "testdata/vandal.pep")[0], compileFiles(t, "../../examples/kv_server_fixed.pep")[0]
	filter := compile(t, "filter.pep", `import io; import os; import process;
		main() {
			for (var line in io.File.stdin().lines()) { io.File.stdout().print_line(line.value().upper()); }
			io.File.stderr().print((os.environment("GREETING").value(), os.environment_variables()["GREETING"], process.id()));
		}`)
	pollers := compileFiles(t, "testdata/pollers.pep")[0]
	buildAll(t, Quick, vandal, server, filter, pollers)
	t.Run("a simulated run touches neither disk nor network", vandal.leavesNoTrace)
	t.Run("the example serves real clients", server.servesKeys)
	t.Run("a worker that waits for sockets misses nothing", func(t *testing.T) {
		needRealSockets(t)
		if end := pollers.onThreads(t); end != (ending{Stdout: "done\n"}) {
			t.Errorf("it ends in %+v", end)
		}
	})
	t.Run("the streams and the environment are the process's", func(t *testing.T) {
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), filter.binary.Path)
		cmd.Env = append(cmd.Environ(), "PEP_SCHED=os", "GREETING=a=é")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("one\r\ntwo"), &stdout, &stderr
		if err := cmd.Run(); err != nil {
			t.Fatal(err, &stderr)
		}
		if want := fmt.Sprintf("(a=é, a=é, %d)", cmd.Process.Pid); stdout.String() != "ONE\nTWO\n" || stderr.String() != want {
			t.Errorf("got %q and %q", &stdout, &stderr)
		}
	})
}

func contentsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	contents := map[string]string{}
	for _, entry := range entries {
		text, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
		contents[entry.Name()], err = string(text), errors.Join(err, readErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func (s *subject) leavesNoTrace(t *testing.T) {
	folder := t.TempDir()
	for name := range strings.FieldsSeq("read replaced extended moved removed") {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("real "+name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	before := contentsOf(t, folder)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()

	config := configs[0]
	config.Env, config.Stdin = map[string]string{"FOLDER": folder, "ADDRESS": listener.Addr().String()}, []byte("input")
	report, err := explore.Explore(t.Context(), s.program, explore.Options{Config: config, Strategy: explore.Auto, MaxMemory: 1 << 30, Jobs: 1})
	if err != nil || report.Verdict != result.Verified {
		t.Errorf("explore gives %s, %+v (%v)", report.Verdict, report.Findings, err)
	}
	run := s.interpret(t, config, plainest)
	if !run.Ended || run.Stdout != "1\n" {
		t.Errorf("the machine's run ends in %+v", run.ending)
	}
	s.replays(t, config, run)

	if diff := cmp.Diff(before, contentsOf(t, folder)); diff != "" {
		t.Errorf("the folder has changed:\n%s", diff)
	}
	// Connections are accepted in order, so any from the program would come first.
	own, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = own.Close() }()
	first, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = first.Close() }()
	if first.RemoteAddr().String() != own.LocalAddr().String() {
		t.Errorf("a connection came from %v", first.RemoteAddr())
	}
}

func needRealSockets(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("built programs have no real sockets on Windows")
	}
}

func (s *subject) servesKeys(t *testing.T) {
	needRealSockets(t)
	cmd := exec.CommandContext(t.Context(), s.binary.Path, "127.0.0.1:0")
	cmd.Env = append(cmd.Environ(), "PEP_SCHED=os")
	output, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has ended it
	var port int
	if _, err := fmt.Fscanf(output, "listening on 127.0.0.1:%d\n", &port); err != nil {
		t.Fatal(err)
	}

	// There are more idle clients than workers, so a blocked worker would stall the rest.
	clients := make([]*net.TCPConn, 2*runtime.NumCPU()+8)
	for i := range clients {
		if clients[i], err = net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = clients[i].Close() }()
	}
	for i, c := range [][2]string{
		{"SET apple red\r\nSET plum blue\n", "ok\nok\n"},
		{"SWAP plum apple\nGET apple\nGET plum", "ok\nblue\nred\n"},
		{"GET fig\n\nSWAP fig apple\nGET fig\n", "none\nbad request\nok\nblue\n"},
	} {
		client := clients[len(clients)-1-i]
		_, err := io.WriteString(client, c[0])
		err = errors.Join(err, client.CloseWrite(), client.SetDeadline(time.Now().Add(time.Minute)))
		got, readErr := io.ReadAll(client)
		if err = errors.Join(err, readErr); err != nil || string(got) != c[1] {
			t.Errorf("%q got %q (%v), want %q", c[0], got, err, c[1])
		}
	}
}
