package source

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
