package native

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"pepcheck/sched/prim"
)

// It takes up to 800 MB or 100 threads, once its output, which is more than a pipe holds, is read.
const glutton = `
import async;

main(args: String[]): int {
    print("x".repeat(2000000));
    var kept = Array<byte[]>();
    for (var i in 0..100) {
        if (args[1] == "threads") {
            async.Thread.spawn(() => { async.Thread.sleep(60000); });
        } else {
            kept.append(Array<byte>());
            kept.last().resize(8000000, 0);
        }
    }
    async.Thread.sleep(30000); # a thread is asked for only when its body first runs
    return 0;
}`

func TestExhaustionIsAPanic(t *testing.T) {
	if _, err := exec.LookPath("prlimit"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs prlimit, from util-linux")
	}
	t.Parallel()
	s := compile(t, "glutton.pep", glutton)
	s.build(t, Options{Mode: Quick})
	dir := t.TempDir()
	path := filepath.Join(dir, "glutton")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// A child that another test forked meanwhile would have the file open for writing, so that it could not run.
	syscall.ForkLock.RLock()
	err := s.binary.Install(path)
	syscall.ForkLock.RUnlock()
	check(err)
	check(os.Chmod(filepath.Dir(dir), 0o755))

	var user syscall.SysProcAttr
	if os.Getuid() == 0 { // who has no limit on threads
		const nobody = 65534
		user.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	for _, c := range []struct{ wanted, limit, message string }{
		{"memory", "--as=0", prim.OutOfMemory},
		{"threads", "--nproc=0", "Thread.spawn: the operating system could not create a thread"},
	} {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), path, c.wanted)
		cmd.Stderr, cmd.SysProcAttr = &stderr, &user
		stdout, err := cmd.StdoutPipe()
		check(err)
		check(cmd.Start())
		_, err = stdout.Read(make([]byte, 1))
		check(err)
		limit := exec.CommandContext(t.Context(), "prlimit", "--pid", strconv.Itoa(cmd.Process.Pid), c.limit)
		limit.SysProcAttr = &user
		check(limit.Run())
		_, err = io.Copy(io.Discard, stdout)
		check(err)
		_ = cmd.Wait() // the status is checked below
		if status := cmd.ProcessState.ExitCode(); status != prim.PanicStatus || stderr.String() != prim.PanicLine("", c.message) {
			t.Errorf("without %s: status %d and %.300q", c.wanted, status, &stderr)
		}
	}
}
