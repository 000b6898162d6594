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
	for size := range strings.FieldsSeq(sizes) {
		constant, value, _ := strings.Cut(size, "=")
		line := regexp.MustCompile(`(?m)^const ` + regexp.QuoteMeta(constant) + ` = .*;`)
		if !line.Match(text) {
			return Program{}, fmt.Errorf("%s has no constant %s", paths[0], constant)
		}
		text = line.ReplaceAllLiteral(text, []byte("const "+constant+" = "+value+";"))
	}
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}
	return Program{Name: name + ".pep", Source: string(text), Config: config}, nil
}
