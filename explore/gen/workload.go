package gen

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pepcheck/sched"
)

// Workload reads a program of the benchmarks in the folder bench, with other values
// for its constants. An example of a description is "counter N=3 K=5".
func Workload(bench, description string) (Program, error) {
	name, sizes, _ := strings.Cut(description, " ")
	paths, err := filepath.Glob(filepath.Join(bench, "*", "testdata", name+".pep"))
	if err != nil || len(paths) != 1 {
		return Program{}, fmt.Errorf("%s has %d workloads called %s", bench, len(paths), name)
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		return Program{}, err
	}
	if text, err = Resize(text, sizes); err != nil {
		return Program{}, fmt.Errorf("%s: %w", paths[0], err)
	}
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}
	return Program{Name: name + ".pep", Source: string(text), Config: config}, nil
}

// Resize gives other values to constants of a Pepper source, as "N=3 K=5" says.
func Resize(text []byte, sizes string) ([]byte, error) {
	for size := range strings.FieldsSeq(sizes) {
		constant, value, _ := strings.Cut(size, "=")
		line := regexp.MustCompile(`(?m)^const ` + regexp.QuoteMeta(constant) + ` = .*;`)
		if !line.Match(text) {
			return nil, fmt.Errorf("there is no constant %s", constant)
		}
		text = line.ReplaceAllLiteral(text, []byte("const "+constant+" = "+value+";"))
	}
	return text, nil
}
