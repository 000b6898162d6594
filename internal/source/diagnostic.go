package source

import (
	"slices"
	"strings"
)

// Severity says whether a diagnostic rejects the program.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is a message about the user's program.
type Diagnostic struct {
	Severity Severity
	Code     string // such as "syntax", "type", "thread-safety", "unsupported" or "lock-order"
	Span     Span   // zero if the message has no place, as for a missing file
	Message  string // starts in lower case, with names in single quotes
	Fix      string // suggested replacement for Span, if any
	Notes    []Note
	Schedule string // the file with a run that shows it, if a search found it
}

// A Note adds context to a diagnostic.
type Note struct {
	Span    Span // may be zero
	Message string
}

// HasErrors reports whether any diagnostic rejects the program.
func HasErrors(diagnostics []Diagnostic) bool {
	for _, d := range diagnostics {
		if d.Severity == Error {
			return true
		}
	}
	return false
}

// Ignores reports whether the line has a comment "# pepcheck: ignore CODE".
// Several codes may be listed.
func (s Span) Ignores(code string) bool {
	if !s.IsValid() {
		return false
	}
	comments := strings.Split(s.File.Line(s.Position().Line), "#")[1:]
	return slices.ContainsFunc(comments, func(comment string) bool {
		words := strings.Fields(strings.NewReplacer(",", " ", ":", ": ").Replace(comment))
		return len(words) > 2 && words[0] == "pepcheck:" && words[1] == "ignore" && slices.Contains(words[2:], code)
	})
}
