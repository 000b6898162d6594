package loose

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"pepcheck/explore/abstract"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

var setting = regexp.MustCompile(`(?m)^# (expect|memory|clock|spurious): (.*)$`)

// TestPrograms checks each program of each archive in testdata, with the archive's comment before it.
//
//	# expect: proved   (or the kind of a bug that it has, and then it must have no proof)
//	# memory: sc       (also clock and spurious; the defaults are the command's)
//
// Whatever it can print, its loose build must be able to print too.
func TestPrograms(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs (%v)", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archive := txtar.Parse(text)
		for _, file := range archive.Files {
			t.Run(file.Name, func(t *testing.T) { checkProgram(t, file.Name, string(archive.Comment)+string(file.Data)) })
		}
	}
}

func checkProgram(t *testing.T, name, text string) {
	settings := map[string]string{}
	for _, match := range setting.FindAllStringSubmatch(text, -1) {
		settings[match[1]] = match[2]
	}
	config := sched.Config{
		Memory: cmp.Or(sched.Memory(settings["memory"]), sched.ReleaseAcquire), Clock: cmp.Or(sched.Clock(settings["clock"]), sched.AnyClock),
		NoSpurious: settings["spurious"] == "false", CPUs: 2,
	}
	program, want := compile(t, name, text), settings["expect"]
	if program.Source.Loose() == nil {
		t.Fatal("the loose build does not compile")
	}
	if proved := proves(t, program, config); proved != (want == "proved") {
		t.Errorf("proved: %t, but it expects %s", proved, want)
	}
	if want == "proved" && (config.Clock == sched.AnyClock || config.Clock == sched.IdleClock) { // compare has no horizon
		if c := compare(t, program, config); !c.settled || slices.ContainsFunc(c.real, isBug) {
			t.Errorf("the program as it is: covered %t, with %q", c.settled, c.real)
		}
		return
	}
	task := &search.Task{Program: program, Config: config}
	err := states.Search(search.Options{})(t.Context(), task)
	got := "proved"
	if keys := task.Keys(); len(keys) > 0 {
		got = string(task.Run(keys[0]).Kind)
	} else if err != nil {
		t.Fatal(err)
	}
	if got != want {
		t.Errorf("the program as it is gives %s, want %s", got, want)
	}
}

// proves reports whether Search proves a program.
func proves(t *testing.T, program *vm.Program, config sched.Config) bool {
	t.Helper()
	var proof Proof
	err := Search(Options{Options: search.Options{Summary: &search.Summary{}}, Proof: &proof})(t.Context(), &search.Task{Program: program, Config: config})
	if err != nil && !errors.Is(err, abstract.ErrNoProof) {
		t.Fatal(err)
	}
	return proof.Made
}
