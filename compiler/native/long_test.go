package native

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler/internal/runtest"
)

// Every kind of jump has to leave the pieces that a long function is cut into.
func TestLongFunction(t *testing.T) {
	t.Parallel()
	c := runtest.ManyExits(300)
	s := &subject{name: c.Name, program: c.Compile(t)}
	s.build(t, Options{Mode: Quick})
	if !bytes.Contains(s.binary.Go.Source, []byte("switch func() int {")) {
		t.Fatal("the function is too short to be cut")
	}
	if diff := cmp.Diff(ending{Stdout: c.Want.Stdout}, s.onThreads(t)); diff != "" {
		t.Error(diff)
	}
}
