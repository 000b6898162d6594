package load

import "pepcheck/compiler/source"

// Load reads the program that starts at the file entry. The program is nil if
// any diagnostic is an error.
func Load(entry string, config Config) (*Program, []source.Diagnostic) {
	return nil, []source.Diagnostic{{Severity: source.Error, Code: "unsupported", Message: "loading is not available yet"}}
}
