package harness

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Median returns the middle value, or the greater of the two in the middle.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Centre returns the Hodges-Lehmann estimate of where samples lie, between the ends of its
// 95% confidence interval. It is nearly as sharp as the mean, and a stall hardly moves it.
func Centre(samples []float64) (low, middle, high float64) {
	var means []float64
	for i, a := range samples {
		for _, b := range samples[i:] {
			means = append(means, (a+b)/2)
		}
	}
	slices.Sort(means)
	n := float64(len(samples))
	outside := int(n*(n+1)/4 - 1.96*math.Sqrt(n*(n+1)*(2*n+1)/24)) // by Wilcoxon's signed ranks
	return means[outside], Median(means), means[len(means)-1-outside]
}

// Ratios gathers the ratios of one column.
type Ratios struct {
	Format string // of one ratio, as in "%.1fx"
	count  int
	logs   float64
}

// Add returns the cell for a over b. If either was not measured, that does not count.
func (r *Ratios) Add(a, b time.Duration) string {
	if a == 0 || b == 0 {
		return "-"
	}
	ratio := a.Seconds() / b.Seconds()
	r.count, r.logs = r.count+1, r.logs+math.Log(ratio)
	return fmt.Sprintf(r.Format, ratio)
}

// Mean returns the geometric mean, in words.
func (r *Ratios) Mean() string {
	if r.count == 0 {
		return "no ratio was measured"
	}
	return fmt.Sprintf(r.Format+", the geometric mean of %d", math.Exp(r.logs/float64(r.count)), r.count)
}

// Ratio returns the cell for a over b.
func Ratio(format string, a, b time.Duration) string { return (&Ratios{Format: format}).Add(a, b) }
