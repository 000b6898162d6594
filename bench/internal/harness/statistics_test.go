package harness

import (
	"math/rand/v2"
	"testing"
)

func TestIntervalHoldsTheTruthNineteenTimesInTwenty(t *testing.T) {
	const truth, trials = 3.0, 1000
	random, held := rand.New(rand.NewPCG(1, 1)), 0
	for range trials {
		samples := make([]float64, 40)
		for i := range samples {
			samples[i] = truth + random.NormFloat64()/random.NormFloat64() // with wild outliers
		}
		if low, _, high := Centre(samples); low <= truth && truth <= high {
			held++
		}
	}
	if held < 930 || held > 970 {
		t.Errorf("it held the truth in %d of %d trials", held, trials)
	}
}
