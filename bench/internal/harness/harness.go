// Package harness is what the benchmarks share: their arguments, a folder to work in,
// building and timing programs, statistics, and tables.
package harness

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Parse parses the flags, which must exit on an error. It returns the other arguments
// before a "--", and all those after it.
func Parse(flags *flag.FlagSet, args []string) (names, passed []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		args, passed = args[:i], args[i+1:]
	}
	_ = flags.Parse(args)
	return flags.Args(), passed
}

// Count defines a flag whose value is at least 1.
func Count(flags *flag.FlagSet, value *int, name string, usual int, usage string) {
	*value = usual
	flags.Func(name, fmt.Sprintf("%s (default %d)", usage, usual), func(text string) (err error) {
		if *value, err = strconv.Atoi(text); err != nil || *value < 1 {
			return errors.New("it must be a whole number from 1")
		}
		return nil
	})
}

// Select returns the workloads with these names, or all of them if there is no name.
func Select[W any](all []W, nameOf func(W) string, names []string) (chosen []W, err error) {
	var known []string
	for _, w := range all {
		if known = append(known, nameOf(w)); len(names) == 0 || slices.Contains(names, nameOf(w)) {
			chosen = append(chosen, w)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no workload is called %s; there are %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// InFolder does work in the folder keep, or if that is "", in a new one that it then
// removes. The path that work gets is absolute.
func InFolder(keep string, work func(folder string) error) (err error) {
	folder := keep
	if keep == "" {
		if folder, err = os.MkdirTemp("", "pepcheck-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	}
	absolute, err := filepath.Abs(folder)
	if err == nil {
		err = os.MkdirAll(absolute, 0o777)
	}
	if err != nil {
		return err
	}
	return work(absolute)
}
