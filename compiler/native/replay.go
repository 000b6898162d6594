package native

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/outcome"
	"pepcheck/sched/schedule"
)

// A Run is what a built program did under the deterministic scheduler.
type Run struct {
	outcome.Outcome
	Taken          *schedule.Schedule // the steps that it took, and its Config
	Stdout, Stderr []byte
}

// Replay has the program follow a schedule. A schedule that it cannot follow is
// no error, but a Run with a Divergence.
func (b *Binary) Replay(ctx context.Context, s *schedule.Schedule) (*Run, error) {
	return b.record(ctx, func(folder string) (string, error) {
		var text bytes.Buffer
		path := filepath.Join(folder, "wanted"+schedule.Extension)
		return "replay:" + path, errors.Join(s.Write(&text), os.WriteFile(path, text.Bytes(), 0o666))
	})
}

// Random runs the program under the random scheduler. Of config, only Memory,
// Clock and CPUs count.
func (b *Binary) Random(ctx context.Context, seed uint64, config sched.Config) (*Run, error) {
	return b.record(ctx, func(string) (string, error) {
		return fmt.Sprintf("random:%d,memory=%s,clock=%s,cpus=%d", seed, config.Memory, config.Clock, config.CPUs), nil
	})
}

// record runs the program with the PEP_SCHED that prepare returns.
func (b *Binary) record(ctx context.Context, prepare func(folder string) (string, error)) (*Run, error) {
	folder, err := os.MkdirTemp("", "pepcheck-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	setting, err := prepare(folder)
	if err != nil {
		return nil, err
	}

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, b.Path)
	cmd.Env = append(cmd.Environ(), "PEP_SCHED="+setting, outcome.Variable+"="+folder)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	ended := cmd.Run() // the status may be the program's own, so the record decides
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	run := &Run{Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}
	text, err := os.ReadFile(filepath.Join(folder, outcome.File))
	if err != nil {
		return nil, fmt.Errorf("the built program ended early (%v): %.2000s", ended, bytes.TrimSpace(run.Stderr))
	}
	if err := json.Unmarshal(text, &run.Outcome); err != nil || run.Version != outcome.Version {
		return nil, fmt.Errorf("the built program left a record that is not of version %d", outcome.Version)
	}
	if run.Taken, err = schedule.ReadFile(filepath.Join(folder, outcome.StepsFile)); err != nil {
		return nil, err
	}
	return run, nil
}

// Finding returns the run's bug, without its steps, or nil if it has none.
func (r *Run) Finding() *result.Finding {
	if r.Bug == nil {
		return nil
	}
	finding := &result.Finding{Kind: r.Bug.Kind, Message: r.Bug.Message, Location: location(r.Bug.Site), Output: string(r.Stdout)}
	for _, w := range r.Bug.Waits {
		wait := result.Wait{Thread: w.Thread, Op: w.Op, Object: w.Object, Location: location(w.Site), For: w.For, InCycle: w.InCycle}
		for _, held := range w.Holds {
			wait.Holds = append(wait.Holds, result.Hold{Object: held.Name, Location: location(held.Site)})
		}
		finding.Waits = append(finding.Waits, wait)
	}
	return finding
}

func location(site header.Site) result.Location {
	return result.Location{File: site.File, Line: int(site.Line), Column: int(site.Column)}
}
