package suite

import (
	"regexp"
	"slices"
	"strings"

	"pepcheck/internal/source"
)

// A Setting is a comment "# pepcheck: FLAGS" on a line of its own.
type Setting struct {
	Span  source.Span
	Flags string

	testLines [2]int // the first and last on which the test that it is above may be declared; 0 for the file's
}

// Settings are those of one file.
type Settings []Setting

var (
	settingLine = regexp.MustCompile(`^#\s*pepcheck\s*:(.*)$`)
	testLine    = regexp.MustCompile(`^(\[[^\n]*\]\s*)?\[\s*Test\b`)
	onlyMarks   = regexp.MustCompile(`^(\[.*\]\s*)?(#.*)?$`)
)

// ReadSettings returns a file's settings, and an error for each that is neither
// directly above a test nor before the first declaration.
func ReadSettings(file *source.File) (settings Settings, misplaced []source.Diagnostic) {
	if !strings.Contains(file.Text, "pepcheck") {
		return nil, nil
	}
	line := func(n int) string { return strings.TrimSpace(strings.TrimPrefix(file.Line(n), "\uFEFF")) }
	end := source.Span{File: file, Start: int32(len(file.Text))}.Position().Line
	declared := false
	for first := 1; first <= end; first++ {
		// The lines from first to last are comments and attributes, and then what they are about.
		last, test := first, false
		for ; ; last++ {
			if test = test || testLine.MatchString(line(last)); line(last) == "" || !onlyMarks.MatchString(line(last)) {
				break
			}
		}
		for n := first; n < last; n++ {
			match := settingLine.FindStringSubmatch(line(n))
			if match == nil || strings.HasPrefix(strings.TrimSpace(match[1]), "ignore") {
				continue
			}
			s := Setting{Span: file.SpanAt(n, strings.Index(file.Line(n), "#")+1, len(line(n))), Flags: match[1]}
			if test {
				for s.testLines = [2]int{first, last}; line(s.testLines[1]) == "" && s.testLines[1] < end; {
					s.testLines[1]++
				}
			} else if declared {
				misplaced = append(misplaced, s.Error("settings go directly above a [Test], or before the file's first declaration"))
				continue
			}
			settings = append(settings, s)
		}
		declared = declared || line(last) != "" && !strings.HasPrefix(line(last), "import ")
		first = last
	}
	return settings, misplaced
}

// Error returns a diagnostic about s.
func (s Setting) Error(message string) source.Diagnostic {
	return source.Diagnostic{Severity: source.Error, Code: "setting", Span: s.Span, Message: message}
}

// For returns the file's settings, and then those of the test that is declared at a place, if that is valid.
func (all Settings) For(test source.Span) Settings {
	line := test.Position().Line
	return slices.DeleteFunc(slices.Clone(all), func(s Setting) bool {
		return s.testLines[0] > 0 && (line < s.testLines[0] || line > s.testLines[1])
	})
}
