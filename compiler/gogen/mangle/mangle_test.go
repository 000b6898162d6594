package mangle

import (
	"go/token"
	"testing"
)

func TestRoundTrip(t *testing.T) {
	for _, name := range []string{"audit", "Channel<int>.send", "HashMap<(int, bool), () => void>.[]"} {
		for variant := range 2 {
			if got := Source("main." + Name(name, variant)); got != name {
				t.Errorf("%q, variant %d, came back as %q", name, variant, got)
			}
		}
	}
}

func FuzzName(f *testing.F) {
	for _, name := range []string{"", "0", "a\nfunc init() {}", "\xff*/", punctuation, lookalikes} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if identifier := Name(name, 1); !token.IsIdentifier(identifier) {
			t.Errorf("Name(%q) = %q", name, identifier)
		}
	})
}
