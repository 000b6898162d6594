package peers

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"pepcheck/bench/internal/harness"
	"pepcheck/reports/result"
)

// compareBuilds times our binary and another in turns. A ratio is our time over the
// other's, so one above 1 is a loss. The counts are those of the last run; they repeat
// exactly only with --jobs 1.
func (b bench) compareBuilds(chosen []workload, other string) error {
	other, err := filepath.Abs(other)
	if err != nil {
		return err
	}
	harness.Header(2, "Workload", "Size", "States", "Other's states", "Wall", "Other's wall", "Ratio", "CPU, s", "Other's CPU, s", "Ratio")
	byWall, byCPU := harness.Ratios{Format: "%.2f"}, harness.Ratios{Format: "%.2f"}
	for _, w := range chosen {
		ourCount, theirCount := "-", "-"
		costs, err := harness.InTurns(b.runs, b.counted(w, b.pepcheck, &ourCount), b.counted(w, other, &theirCount))
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		ours, theirs := costs[0], costs[1]
		harness.Row(w.name, b.size(w).String(), ourCount, theirCount,
			b.cell(ours), b.cell(theirs), byWall.Add(ours.Wall, theirs.Wall),
			cpu(ours), cpu(theirs), byCPU.Add(ours.CPU, theirs.CPU))
	}
	fmt.Printf("\nOur wall time over the other's: %s.\nOur CPU time over the other's: %s.\n", byWall.Mean(), byCPU.Mean())
	return nil
}

func cpu(c harness.Cost) string {
	if c.TimedOut {
		return "-"
	}
	return fmt.Sprintf("%.3f", c.CPU.Seconds())
}

// counted returns the measurement of a proof, which also notes how large its search was.
func (b bench) counted(w workload, binary string, count *string) func() (harness.Cost, error) {
	return func() (harness.Cost, error) {
		args, err := b.explore(w, binary)
		if err != nil {
			return harness.Cost{}, err
		}
		cost, output, err := harness.Command{Args: append(args, "--format", "json"), Folder: b.folder, Limit: b.limit}.Output()
		if err != nil || cost.TimedOut { // only a proof exits with 0
			return cost, err
		}
		var report struct{ Stats result.Stats }
		err = json.Unmarshal([]byte(output), &report)
		if *count = humanize.Comma(report.Stats.States); report.Stats.Executions > 0 {
			*count += ", " + humanize.Comma(report.Stats.Executions) + " runs"
		}
		return cost, err
	}
}
