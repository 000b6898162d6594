package suite

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pepcheck/compiler"
	"pepcheck/internal/source"
)

// findFiles is compiler.FindFiles, less the files in folders that have no test.
// Each file comes once.
func findFiles(paths []string) ([]string, error) {
	files, err := compiler.FindFiles(paths)
	marksTest := regexp.MustCompile(`(?m)(^\x{FEFF}?|\r)[ \t]*(\[[^\n]*\][ \t]*)?\[[ \t]*Test\b`)
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		// A file that is itself a link has other neighbours to import than its target has.
		if folder, err := compiler.RealPath(filepath.Dir(file)); err == nil {
			real := filepath.Join(folder, filepath.Base(file))
			if seen[real] {
				return true
			}
			seen[real] = true
		}
		return !slices.Contains(paths, file) && lacks(file, marksTest)
	}), err
}

// lacks reports whether a file is known to have no match. The compiler says what is
// wrong with one that cannot be read, or has the zero bytes of UTF-16.
func lacks(path string, mark *regexp.Regexp) bool {
	const most = 64 << 20
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, most))
	return err == nil && len(text) < most && !slices.Contains(text, 0) && !mark.Match(text)
}

// compile returns the wanted tests of the files that compile.
func compile(files []string, options Options) (cases []Case, all []source.Diagnostic) {
	options.Compile.Test = true
	for _, file := range files {
		unit, diagnostics := compiler.Check(file, options.Compile)
		if options.Judge != nil {
			diagnostics = options.Judge(diagnostics)
		}
		if all = append(all, diagnostics...); source.HasErrors(diagnostics) {
			continue
		}
		settings, misplaced := ReadSettings(unit.Files[0])
		if all = append(all, misplaced...); misplaced != nil {
			continue
		}
		for _, test := range unit.Tests {
			// The tests of the files that it imports are theirs.
			if test.Span.File == unit.Files[0] && (options.Match == nil || options.Match.MatchString(test.Name)) {
				cases = append(cases, Case{test, unit, settings.For(test.Span)})
			}
		}
	}
	return cases, compiler.Distinct(all)
}

func noTest(paths []string, match *regexp.Regexp) error {
	if match != nil && match.String() != "" {
		return fmt.Errorf("no test in %s matches --run %s", strings.Join(paths, " "), match)
	}
	return fmt.Errorf("there is no [Test] function in %s", strings.Join(paths, " "))
}
