//go:build unix

package native

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFilesHonourTheUmask(t *testing.T) {
	s, dir := compile(t, "fails.pep", `main() { assert(false, "no"); }`), t.TempDir()
	s.build(t, Options{Mode: Quick})
	defer syscall.Umask(syscall.Umask(0o027))
	if err := s.binary.Install(filepath.Join(dir, "fails")); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(dir, "fails"))
	cmd.Dir, cmd.Env = dir, []string{"PEP_SCHED=random:1", "PEP_OUT=.", "PEP_HISTORY=calls.jsonl"}
	output, _ := cmd.CombinedOutput()
	for name, want := range map[string]fs.FileMode{"fails": 0o750, "fails-random-1.schedule": 0o640, "calls.jsonl": 0o640} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Errorf("%v, after %s", err, output)
		} else if info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestHistorySparesOtherFiles(t *testing.T) {
	s, path := compile(t, "hello.pep", hello), filepath.Join(t.TempDir(), "hello.pep")
	s.build(t, Options{Mode: Quick})
	if err := os.WriteFile(path, []byte(hello), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PEP_HISTORY", path)
	end := s.onThreads(t)
	if left, _ := os.ReadFile(path); string(left) != hello || end.Status != 2 {
		t.Errorf("it ends in %+v, and leaves %q", end, left)
	}
}
