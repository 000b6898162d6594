// Package expect holds diagnostics to the comments in the Pepper files of tests.
//
// A comment names each diagnostic that starts on its line:
//
//	list.append(line); # error: cannot move into # note: pass 'copy(line)'
//	with (b.lock()) {  # warning: locks are taken in a cycle
//
// The text must occur in the message. A note belongs to the diagnostic before it,
// wherever the note points. A diagnostic that no comment names fails the test,
// and so does a comment that names no diagnostic.
package expect

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pepcheck/internal/source"
)

// Files runs a subtest for each file that matches the glob pattern.
func Files(t *testing.T, pattern string, check func(t *testing.T, path, text string) []source.Diagnostic) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s (%v)", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			compare(t, path, string(data), check(t, path, string(data)))
		})
	}
}

var marker = regexp.MustCompile(`# (error|warning|note): `)

func compare(t *testing.T, path, text string, got []source.Diagnostic) {
	t.Helper()
	got = slices.Clone(got)
	for i, line := range strings.Split(text, "\n") {
		var notes []source.Note
		wanted := marker.Split(line, -1)[1:]
		for j, match := range marker.FindAllStringSubmatch(line, -1) {
			kind, want := match[1], strings.TrimSpace(wanted[j])
			var found int
			if kind == "note" {
				found = slices.IndexFunc(notes, func(n source.Note) bool { return strings.Contains(n.Message, want) })
			} else if found = slices.IndexFunc(got, func(d source.Diagnostic) bool {
				at := d.Span.Position()
				return at.Path == path && at.Line == i+1 && string(d.Severity) == kind && strings.Contains(d.Message, want)
			}); found >= 0 {
				notes = got[found].Notes
				got = slices.Delete(got, found, found+1)
			}
			if found < 0 {
				t.Errorf("%s:%d: missing %s: %s%s", path, i+1, kind, want, describe(notes))
			}
		}
	}
	for _, d := range got {
		t.Errorf("%s: unexpected %s: %s%s", d.Span.Position(), d.Severity, d.Message, describe(d.Notes))
	}
}

func describe(notes []source.Note) string {
	var b strings.Builder
	for _, n := range notes {
		b.WriteString("\n\tnote: " + n.Message)
	}
	return b.String()
}
