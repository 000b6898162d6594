package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A suite is the test binary of one package, which has a switch at every condition.
type suite struct {
	dir, binary string
	tests       []string // that the conditions name
}

// buildSuites compiles the tests that some conditions need into a folder, and returns them by package.
func buildSuites(folder, overlay string, conditions []condition) (map[string]*suite, error) {
	suites := map[string]*suite{}
	args := []string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-o", folder}
	for _, c := range conditions {
		if suites[c.dir] == nil {
			suites[c.dir] = &suite{dir: c.dir, binary: filepath.Join(folder, filepath.Base(c.dir)+".test")}
			args = append(args, "./"+c.dir)
		}
		suites[c.dir].tests = append(suites[c.dir].tests, c.test)
	}
	if output, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	return suites, nil
}

// checkPasses makes sure that a test's failure is due to the condition that it lacks.
func (s *suite) checkPasses() error {
	if *hunt != "" {
		return nil
	}
	if failed := s.firstFailure(strings.Join(s.tests, "|"), ""); failed != "" {
		return fmt.Errorf("%s fails with every condition in place", failed)
	}
	return nil
}

var failure = regexp.MustCompile(`--- FAIL: (\S+)`)

// firstFailure returns the test that fails without a condition, or "".
func (s *suite) firstFailure(tests, without string) string {
	words := strings.Fields(tests)
	flags := []string{"-test.failfast", "-test.run", words[0]}
	if without != "" {
		flags = append(flags, "-test.timeout", patience.String())
	}
	cmd := exec.Command(s.binary, append(flags, words[1:]...)...)
	// The live heap is tiny, so by default much of a run would go on collecting.
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), variable+"="+without, "GOGC=400")
	output, err := cmd.CombinedOutput()
	if err == nil {
		return ""
	} else if bytes.Contains(output, []byte("does not compile")) {
		log.Printf("without %s, the library does not compile", without)
		return ""
	} else if failures := failure.FindAllSubmatch(output, -1); failures != nil {
		return string(slices.MaxFunc(failures, func(a, b [][]byte) int { return len(a[1]) - len(b[1]) })[1])
	}
	first, _, _ := bytes.Cut(output, []byte("\n"))
	return fmt.Sprintf("%.60s (%.100s)", words[0], first)
}
