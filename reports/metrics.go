package reports

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"pepcheck/reports/result"
)

// MetricsType is the media type of what WriteMetrics writes.
const MetricsType = "text/plain; version=0.0.4; charset=utf-8"

// WriteMetrics writes a trace in Prometheus's text format.
func WriteMetrics(w io.Writer, c *result.Contention) error {
	out := bufio.NewWriter(w) // Flush reports the first error
	var name string
	family := func(short, kind, help string) {
		name = "pepcheck_" + short
		_, _ = fmt.Fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	}
	sample := func(suffix, labels string, value float64) {
		if labels != "" {
			labels = "{" + labels + "}"
		}
		_, _ = fmt.Fprintf(out, "%s%s%s %g\n", name, suffix, labels, value)
	}
	all := metricSeries(c.Locks)

	family("lock_wait_seconds", "histogram", "Time that threads and tasks slept on a lock.")
	for _, s := range all {
		for i, waits := range s.below {
			sample("_bucket", fmt.Sprintf(`%s,le="%g"`, s.labels, metricBound(i).Seconds()), float64(waits))
		}
		sample("_bucket", s.labels+`,le="+Inf"`, float64(s.waits))
		sample("_sum", s.labels, s.total.Seconds())
		sample("_count", s.labels, float64(s.waits))
	}
	family("lock_timeouts_total", "counter", "Waits that ended at their time limit.")
	for _, s := range all {
		sample("", s.labels, float64(s.timeouts))
	}
	family("lock_immediate_returns_total", "counter", "Waits that returned without sleeping.")
	for _, s := range all {
		sample("", s.labels, float64(s.immediate))
	}
	family("blocked_threads", "gauge", "Threads and tasks that are waiting now.")
	blocked := map[bool]float64{}
	for _, b := range c.Blocked {
		blocked[b.Idle]++
	}
	for _, idle := range []bool{false, true} {
		sample("", `class="`+waitClass(idle)+`"`, blocked[idle])
	}
	family("deadlocks", "gauge", "Sets of threads and tasks that keep each other waiting for good.")
	sample("", "", float64(len(c.Deadlocks)))
	family("stalled_workers", "gauge", "Workers that one task has kept for long.")
	sample("", "", float64(len(c.Stalls)))
	family("lost_events_total", "counter", "Events that the tracer had no room for.")
	sample("", "", float64(c.Lost))
	return out.Flush()
}

// A lockSeries is the locks that have one set of labels.
type lockSeries struct {
	labels                     string
	below                      [13]uint64 // by metricBound
	waits, timeouts, immediate uint64
	total                      time.Duration
}

// metricBound gives the bounds of the buckets, from a microsecond to 17 seconds.
func metricBound(i int) time.Duration { return result.ShortestBucket << (2 * i) }

func metricSeries(locks []result.Lock) (all []*lockSeries) {
	escape := func(text string) string { return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(Visible(text)) }
	byLabels := map[string]*lockSeries{}
	for _, lock := range locks {
		// Addresses come and go, and each would be a series to keep for good.
		if strings.HasPrefix(lock.Name, "0x") {
			lock.Name = "unnamed"
		}
		labels := fmt.Sprintf(`lock="%s",kind="%s",class="%s",site="%s"`, escape(lock.Name), escape(lock.Kind), waitClass(lock.Idle), escape(created(&lock)))
		s := byLabels[labels]
		if s == nil {
			s = &lockSeries{labels: labels}
			byLabels[labels], all = s, append(all, s)
		}
		s.waits, s.timeouts, s.immediate, s.total = s.waits+lock.Waits, s.timeouts+lock.Timeouts, s.immediate+lock.Immediate, s.total+lock.Total
		for _, bucket := range lock.Histogram {
			for i := range s.below {
				if bucket.Below <= metricBound(i) {
					s.below[i] += bucket.Waits
				}
			}
		}
	}
	return all
}
