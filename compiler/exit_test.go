package compiler_test

import (
	"testing"

	"pepcheck/compiler/internal/runtest"
)

func TestSharedCleanupsRunInOrder(t *testing.T) {
	for _, n := range []int{5, 27, 64, 101} {
		c := runtest.ManyExits(n)
		c.Check(t, run(t, c.Compile(t)))
	}
}
