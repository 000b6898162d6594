package history

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// Package linearize tests whole recordings.

func TestIntegersAreWrittenAsStrconvDoes(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for power := int64(1); power < 1e18; power *= 10 {
		numbers = append(numbers, power-1, power, -power)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for n := range int64(20_000) {
		numbers = append(numbers, n, n*10_000, int64(random.Uint64())>>random.IntN(64))
	}
	for _, n := range numbers {
		room, want := bytes.Repeat([]byte{' '}, 40), strconv.FormatInt(n, 10)
		if got := appendInteger(room[:0], n); string(got) != want || string(bytes.TrimRight(room, " ")) != want {
			t.Fatalf("%d is written as %q, in %q", n, got, room)
		}
	}
}
