package types

import (
	"pepcheck/compiler/load"
	"pepcheck/compiler/source"
)

// Check checks a loaded program. The result is nil if any diagnostic is an error.
func Check(program *load.Program) (*Program, []source.Diagnostic) {
	return nil, []source.Diagnostic{{Severity: source.Error, Code: "unsupported", Message: "type checking is not available yet"}}
}
