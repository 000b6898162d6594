package harness

import (
	"fmt"
	"math"
	"time"
)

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
