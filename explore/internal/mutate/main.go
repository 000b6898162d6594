// Mutate removes each side condition of the reductions in turn, and checks that a test then fails.
//
//	go run ./explore/internal/mutate [-hunt TESTS] [NAME...]
//
// The conditions are listed in explore/testdata/conditions.txt. All are compiled into the same test
// binaries, through an overlay, and a variable of the environment picks the one to go without. One in a
// Pepper file of the library is replaced when the compiler reads that file.
// The tests run on all cores, so the lines come in no fixed order.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pepcheck/sched"
)

const (
	table    = "explore/testdata/conditions.txt"
	variable = "PEPCHECK_WITHOUT"
)

var (
	hunt     = flag.String("hunt", "", "run these tests, with these flags, in place of each condition's own")
	patience = flag.Duration("timeout", 20*time.Second, "how long a test may take without a condition before it counts as hung")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(names []string) (err error) {
	conditions, err := readConditions(table)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	overlay, err := writeOverlay(folder, conditions)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(conditions, func(c condition) bool { return c.name == name }) {
			return fmt.Errorf("%s has no condition called %s", table, name)
		}
	}
	if len(names) > 0 {
		conditions = slices.DeleteFunc(conditions, func(c condition) bool { return !slices.Contains(names, c.name) })
	}
	conditions = slices.CompactFunc(slices.SortedStableFunc(slices.Values(conditions), byName), func(a, b condition) bool { return a.name == b.name })
	suites, err := buildSuites(folder, overlay, conditions)
	if err != nil {
		return err
	}
	var survivors atomic.Int64
	var jobs []func() error
	for _, s := range suites {
		jobs = append(jobs, s.checkPasses)
	}
	for _, c := range conditions {
		jobs = append(jobs, func() error {
			failed := suites[c.dir].firstFailure(cmp.Or(*hunt, c.test), c.name)
			if fmt.Printf("%-28s %s\n", c.name, cmp.Or(failed, "SURVIVES")); failed == "" {
				survivors.Add(1)
			}
			return nil
		})
	}
	if err := onAllCores(jobs); err != nil {
		return err
	}
	left := int(survivors.Load())
	if fmt.Printf("%d passed, %d failed\n", len(conditions)-left, left); left > 0 {
		return errors.New("some conditions can go without a test failing")
	}
	return nil
}

// onAllCores runs the jobs, and returns their errors.
func onAllCores(jobs []func() error) error {
	var group sync.WaitGroup
	problems, busy := make([]error, len(jobs)), make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, job := range jobs {
		busy <- struct{}{}
		group.Go(func() {
			problems[i] = job()
			<-busy
		})
	}
	group.Wait()
	return errors.Join(problems...)
}

func byName(a, b condition) int { return strings.Compare(a.name, b.name) }

// The package by which changed code asks which condition to go without.
const switchSource = `package without

import (
	"io/fs"
	"os"
	"testing/fstest"
)

var chosen = os.Getenv("` + variable + `")

func Is(name string) bool { return chosen == name }

func Pick[T any](name string, usual, instead T) T {
	if Is(name) {
		return instead
	}
	return usual
}

type library struct{ fs.FS }

func Library(files fs.FS) fs.FS { return library{files} }

func (l library) Open(path string) (fs.File, error) {
	if text, changed := pepper[[2]string{chosen, path}]; changed {
		return fstest.MapFS{path: {Data: []byte(text)}}.Open(path)
	}
	return l.FS.Open(path)
}

var pepper = %#v
`

// The compiler is given the library in one place.
const (
	libraryFolder = "compiler/std/"
	libraryUser   = "compiler/compiler.go"
)

// writeOverlay returns the file that has Go compile a switch at each condition.
func writeOverlay(folder string, conditions []condition) (string, error) {
	sources, pepper, err := withSwitches(conditions)
	if err != nil {
		return "", err
	}
	sources["internal/without/without.go"] = fmt.Sprintf(switchSource, pepper)
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range sources {
		overlay.Replace[path] = filepath.Join(folder, fmt.Sprint(len(overlay.Replace), ".go"))
		err = errors.Join(err, os.WriteFile(overlay.Replace[path], []byte(text), 0o666))
	}
	listing, _ := json.Marshal(overlay) // it holds only strings
	path := filepath.Join(folder, "overlay.json")
	return path, errors.Join(err, os.WriteFile(path, listing, 0o666))
}

var packageClause = regexp.MustCompile(`(?m)^package \w+$`)

// withSwitches returns the text of each Go file that has a condition, with its switches. It also
// returns that of each Pepper file without each of its conditions, by their name and its path in the library.
func withSwitches(conditions []condition) (sources map[string]string, pepper map[[2]string]string, problems error) {
	sources, pepper = map[string]string{}, map[[2]string]string{}
	conditions = append(slices.Clone(conditions), condition{file: libraryUser, pattern: "Library: «std.Files»"})
	for i := range conditions {
		c := &conditions[i]
		text, err := os.ReadFile(c.file)
		sources[c.file] = string(text)
		problems = errors.Join(problems, cmp.Or(err, c.locate(string(text))))
	}
	if problems != nil {
		return nil, nil, problems
	}
	slices.SortFunc(conditions, func(a, b condition) int { return b.start - a.start })
	for _, c := range conditions {
		if filepath.Ext(c.file) == ".pep" {
			key := [2]string{c.name, strings.TrimPrefix(c.file, libraryFolder)}
			pepper[key] = c.removed(cmp.Or(pepper[key], sources[c.file]))
			continue
		}
		text := sources[c.file]
		sources[c.file] = text[:c.start] + c.switched(text[c.start:c.end]) + text[c.end:]
	}
	maps.DeleteFunc(sources, func(path, _ string) bool { return filepath.Ext(path) == ".pep" })
	for path, text := range sources {
		sources[path] = packageClause.ReplaceAllString(text, fmt.Sprintf(`$0; import "%s/internal/without"`, sched.Module))
	}
	return sources, pepper, nil
}
