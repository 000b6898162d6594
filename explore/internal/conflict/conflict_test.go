package conflict

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pepcheck/explore/internal/parts"
)

// Footprints follow the rule exactly below 64 slots, and miss no conflict above.
func TestFootprintsFollowTheRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 4000 {
		slots := []int{8, 200}[trial%2]
		draw := func() (touches []Touch, f Footprint) {
			for range random.IntN(4) {
				touch := Touch{parts.Slot(random.IntN(slots)), random.IntN(2) == 0}
				touches, f = append(touches, touch), f.Add(touch)
			}
			return touches, f
		}
		a, fa := draw()
		b, fb := draw()
		want := slices.ContainsFunc(a, func(t Touch) bool { return slices.ContainsFunc(b, t.Conflicts) })
		if got := fa.Conflicts(fb); got != want && (want || slots <= 64) {
			t.Fatalf("%v and %v: got %t, want %t", a, b, got, want)
		}
	}
}
