package source_test

import (
	"testing"

	"pepcheck/internal/source"
)

func TestIsTestPath(t *testing.T) {
	for path, want := range map[string]bool{
		"queue.pep":                     false,
		"src/queue_test.pep":            true,
		"tests/helpers.pep":             true,
		"src/tests/helpers.pep":         true,
		"contests/rules.pep":            false,
		"tests/demo/src/queue.pep":      false,
		"tests/demo/src/queue_test.pep": true,
		"tests/demo/src/tests/all.pep":  true,
	} {
		if got := source.IsTestPath(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
