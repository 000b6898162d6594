package target

import (
	"strings"
	"testing"
)

func TestCaveatNamesAGoThatDelveDoesNotKnow(t *testing.T) {
	if got := caveat("Go cmd/compile go1.26.8; -N -l regabi"); got != "" {
		t.Errorf("Go 1.26: %s", got)
	}
	if got := caveat("Go cmd/compile go1.99rc1; -N -l regabi"); !strings.Contains(got, "built with Go 1.99, and this debugger knows Go only up to 1.") {
		t.Errorf("Go 1.99: %q", got)
	}
}
