package source

import "cmp"

// Compare orders valid spans by their file's path, and then by where they start.
func (s Span) Compare(other Span) int {
	return cmp.Or(cmp.Compare(s.File.Path, other.File.Path), cmp.Compare(s.Start, other.Start))
}
