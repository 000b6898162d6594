package rt

import (
	"testing"

	"pepcheck/internal/ir"
)

// Built programs do not link package ir, so the runtime has its own names for these.
func TestMarksAreThoseOfTheIR(t *testing.T) {
	got, want := [...]int{reading, writing, announced}, [...]int{ir.MarkShared, ir.MarkExclusive, ir.MarkWaitingWriter}
	if got != want {
		t.Errorf("an RwLock's marks are %v here, and %v in package ir", got, want)
	}
}
