package crash

import (
	"strings"
	"testing"
)

func TestGuardHandsOverAPanic(t *testing.T) {
	reports := make(chan string)
	Handler = func(cause any, stack []byte) { reports <- cause.(string) + "\n" + string(stack) }
	defer func() { Handler = nil }()
	go func() {
		defer Guard()
		panic("broken invariant")
	}()
	if got := <-reports; !strings.HasPrefix(got, "broken invariant\n") || !strings.Contains(got, "crash_test.go") {
		t.Errorf("got %s", got)
	}
}
