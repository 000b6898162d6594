package native

import (
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pepcheck/sched/prim"
)

const hello = `main(): int { print("hello"); return 0; }`

func (s *subject) build(t *testing.T, options Options) {
	t.Helper()
	var err error
	if s.binary, err = Build(t.Context(), s.program, options); err != nil {
		t.Fatal(err)
	}
}

// Names that Go or the generated code uses, and text that would end a Go string,
// comment or directive, must all stay what they are.
func TestUserTextStaysText(t *testing.T) {
	t.Parallel()
	const text = "`*/\"); panic(1) // $0 @ %d \\ \u2028 \ufeff é\n//line x:1"
	source := `
struct rt { var refs: int; var Drop: int; var func: int; var _1: int; destruct { print(refs + Drop + func + _1); } }
struct threadLocals { var range: int; }
const sites = 1;
const nil = 2;
init(_t: int, _at: int, _depth: int): int { return _t + _at + _depth; }
len(prim: int): int { var int32 = prim; var _2 = int32 * 2; var go = _2; return go; }
main(): int {
    var unsafe = rt();
    unsafe.refs = init(sites, nil, len(3)) + threadLocals().range;
    unsafe = __null;
    panic("` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `");
}`
	var subjects []*subject
	for _, name := range []string{"plain.pep", "a\nfunc init() { println() }\n//.pep", "*/ \"\xff\ufeff:12:3"} {
		subjects = append(subjects, compile(t, name, source))
	}
	for _, mode := range []Mode{Quick, Debug} {
		buildAll(t, mode, subjects...)
		for _, s := range subjects {
			want := ending{"9\n", prim.PanicLine(s.program.Files[0].Path+":12:5", text), prim.PanicStatus}
			if got := s.onThreads(t); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestLimitsArePanics(t *testing.T) {
	t.Parallel()
	var locals, sum strings.Builder
	for i := range 150 {
		fmt.Fprintf(&locals, "var v%d = (n + %[1]d, n - %[1]d, n, n);", i)
		fmt.Fprintf(&sum, "total += v%[1]d.0 + v%[1]d.1 + v%[1]d.2 + v%[1]d.3;", i)
	}
	want := map[string]string{
		"f(n: long): long { " + locals.String() + " var total = f(n + 1); " + sum.String() + " return total; }\nmain(): int { return f(0); }": prim.StackOverflow,
		"import async;\nf() { var again = () => { f(); }; again(); }\nmain() { async.Thread.spawn(f).join(); }":                               prim.StackOverflow,
		"main() { Array<long>().resize(1 as ulong << 50, 0); }":                                                                               prim.OutOfMemory,
	}
	var subjects []*subject
	for text := range want {
		subjects = append(subjects, compile(t, "limit.pep", text))
	}
	buildAll(t, Quick, subjects...)
	for _, s := range subjects {
		got, message := s.onThreads(t), want[s.program.Files[0].Text]
		if got.Status != prim.PanicStatus || !strings.HasPrefix(got.Stderr, "limit.pep:") || !strings.HasSuffix(got.Stderr, "panic: "+message+"\n") {
			t.Errorf("got status %d and %.200q, want %q", got.Status, got.Stderr, message)
		}
	}
}

func TestDebugInformation(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this reads ELF")
	}
	t.Parallel()
	s := compile(t, "bank.pep", "audit(balance: int): int {\n    var doubled = balance * 2;\n    return doubled;\n}\nmain(): int { return audit(0); }")
	s.build(t, Options{Mode: Debug})
	file, err := elf.Open(s.binary.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	data, err := file.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	path, _ := filepath.Abs("bank.pep")
	missing := map[string]bool{"main.audit": true, "balance": true, "doubled": true, path + ":2": true, path + ":3": true}
	for entries, inMain := data.Reader(), false; ; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			break
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		if entry.Tag == dwarf.TagCompileUnit {
			inMain = name == "main"
			lines, _ := data.LineReader(entry)
			for line := new(dwarf.LineEntry); inMain && lines.Next(line) == nil; {
				delete(missing, fmt.Sprint(line.File.Name, ":", line.Line))
			}
		}
		if inMain {
			delete(missing, name)
		}
	}
	if len(missing) > 0 {
		t.Errorf("the debug information lacks %v", missing)
	}
}

// Each target compiles Go's library afresh.
func TestRuntimeIsPortable(t *testing.T) {
	if os.Getenv("CI") != "true" {
		t.Skip("takes a minute with a cold cache; runs when CI=true")
	}
	t.Parallel()
	for _, target := range []Target{{"windows", "amd64"}, {"darwin", "arm64"}, {"linux", "386"}} {
		compile(t, "hello.pep", hello).build(t, Options{Mode: Quick, Target: target})
	}
}

func TestCache(t *testing.T) {
	root := t.TempDir()
	t.Setenv(CacheVariable, root)
	s, slow := compile(t, "hello.pep", hello), 0
	options := Options{Mode: Quick, Slow: func() { slow++ }}
	s.build(t, options)
	first, err := os.Stat(s.binary.Path)
	if err != nil {
		t.Fatal(err)
	}
	s.build(t, options)
	if again, err := os.Stat(s.binary.Path); err != nil || !os.SameFile(first, again) || slow != 1 {
		t.Errorf("the second build did not use the first: %v, %d slow builds", err, slow)
	}

	// A cleaner has removed single files, and old entries have piled up.
	lost, _ := filepath.Glob(filepath.Join(root, "runtime", "*", "sched", "sched.go"))
	err = errors.Join(os.Remove(lost[0]), os.Remove(s.binary.Path))
	old := time.Now().Add(-2 * gracePeriod)
	for i := range keptPrograms + 5 {
		dir := filepath.Join(root, "programs", fmt.Sprintf("%032x", i))
		if i == 0 {
			dir = filepath.Join(root, "programs", "not ours")
		}
		err = errors.Join(err, os.Mkdir(dir, 0o777), os.Chtimes(dir, old, old.Add(time.Duration(i)*time.Second)))
	}
	if err != nil {
		t.Fatal(err)
	}
	s.build(t, options)
	if got := s.onThreads(t); got.Stdout != "hello\n" {
		t.Errorf("after the damage: %+v", got)
	}
	left, _ := os.ReadDir(filepath.Join(root, "programs"))
	if len(left) != keptPrograms+1 || !slices.ContainsFunc(left, func(e os.DirEntry) bool { return e.Name() == "not ours" }) {
		t.Errorf("the cache keeps %v", left)
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	root := t.TempDir()
	t.Setenv(CacheVariable, root)
	s := compile(t, "hello.pep", hello)
	s.build(t, Options{Mode: Quick})
	blank := func(path string) error { // and of the same size
		content, err := os.ReadFile(path)
		clear(content[len(content)/4:])
		return errors.Join(err, os.WriteFile(path, content, 0))
	}
	source, _ := filepath.Glob(filepath.Join(root, "runtime", "*", "sched", "sched.go"))
	for name, damage := range map[string]func(executable string) error{
		"cut short":      func(path string) error { return os.Truncate(path, 4096) },
		"not executable": func(path string) error { return os.Chmod(path, 0o644) },
		"overwritten":    func(path string) error { return errors.Join(blank(path), blank(source[0])) },
	} {
		if err := damage(s.binary.Path); err != nil {
			t.Fatal(err)
		}
		s.build(t, Options{Mode: Quick})
		if got := s.onThreads(t); got.Stdout != "hello\n" {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestToolchainProblems(t *testing.T) {
	s, dir := compile(t, "unbuilt.pep", hello), t.TempDir()
	_, noShell := exec.LookPath("/bin/sh")
	t.Setenv("PATH", dir)
	check := func(want string) {
		t.Helper()
		_, err := Build(t.Context(), s.program, Options{})
		if !errors.As(err, new(*ToolchainError)) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
	check("not on your PATH: install it")
	if noShell != nil {
		return
	}
	oldGo := "#!/bin/sh\n[ \"$1\" = env ] && echo go1.21.3\n"
	if err := os.WriteFile(filepath.Join(dir, "go"), []byte(oldGo), 0o755); err != nil {
		t.Fatal(err)
	}
	check("the one on your PATH is go1.21.3")
}

// What pepcheck run builds lacks the library's network in memory and its virtual clock.
func TestThreadsOnly(t *testing.T) {
	t.Parallel()
	s := compileFiles(t, "testdata/correct/sockets.pep")[0]
	whole, err := Translate(s.program, Options{})
	if err == nil {
		s.binary, err = Build(t.Context(), s.program, Options{Mode: Quick, ThreadsOnly: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := s.onThreads(t); got.Status != 0 || len(s.binary.Go.Funcs) >= len(whole.Funcs) {
		t.Errorf("with %d of %d functions: %+v", len(s.binary.Go.Funcs), len(whole.Funcs), got)
	}
	cmd := exec.CommandContext(t.Context(), s.binary.Path)
	cmd.Env = append(cmd.Environ(), "PEP_SCHED=random:1")
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "runs only on OS threads") {
		t.Errorf("under the deterministic scheduler: %v, %s", err, output)
	}
}
