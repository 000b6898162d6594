package lower_test

import (
	"testing"

	"pepcheck/compiler/internal/runtest"
	"pepcheck/internal/ir"
)

func TestJumpsShareTheirCleanups(t *testing.T) {
	size := func(n int) (statements int) {
		ir.Walk(function(t, runtest.ManyExits(n).Compile(t), "f").Body, func(ir.Stmt) { statements++ })
		return statements
	}
	if small, large := size(40), size(400); large > 11*small {
		t.Errorf("%d statements for 40 variables, but %d for 400", small, large)
	}
}
