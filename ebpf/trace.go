//go:build linux && (amd64 || arm64)

package ebpf

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"pepcheck/ebpf/procfs"
	"pepcheck/reports/result"
)

type tracer struct {
	ways []hooks
	*kernel
	process *procfs.Process
	name    string
	began   time.Duration // on the kernel's clock

	images []*image          // by epoch
	stacks map[uint64]*stack // by id; no more than the kernel's table holds

	turns     map[party]turn  // of each worker, at the last look
	parks     map[uint64]park // by the address of a task, at the last look
	deadlocks []result.Deadlock
	doubted   bool // the last look found fewer
	notes     map[string]bool
}

// Trace watches a process until it exits, the duration is over or ctx ends. Its
// errors include *TargetError and *UnavailableError.
func Trace(ctx context.Context, options Options) (*result.Contention, error) {
	return trace(ctx, options, everyWay...)
}

func trace(ctx context.Context, options Options, ways ...hooks) (report *result.Contention, err error) {
	t := &tracer{ways: ways, stacks: map[uint64]*stack{}, notes: map[string]bool{}}
	defer func() { err = errors.Join(err, t.close()) }()
	if options.Command == nil {
		err = t.attach(options.PID)
	} else if err = t.start(options.Command); err == nil {
		defer func() {
			if failure := end(options.Command); failure != nil && report != nil && report.Exited {
				report.Notes = append(report.Notes, "The command ended with "+failure.Error()+".")
			}
		}()
	}
	if err != nil {
		return nil, err
	}
	if options.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Duration)
		defer cancel()
	}
	return t.watch(ctx, cmp.Or(options.Interval, time.Second), options.Observe)
}

func (t *tracer) watch(ctx context.Context, interval time.Duration, observe func(*result.Contention)) (*result.Contention, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	t.process.OnExit(stop)
	defer context.AfterFunc(ctx, t.interrupt)()
	for {
		last := ctx.Err() != nil
		report, err := t.report()
		if last || err != nil || report.Exited {
			return report, err
		}
		if observe != nil {
			observe(report)
		}
		// The report may have used up the interruption.
		for next := now() + interval; ctx.Err() == nil && now() < next; {
			if err := t.receive(min(next-now(), sumInterval), t.learn); err != nil {
				return nil, err
			}
			t.watchTasks(t.images[len(t.images)-1])
		}
	}
}

func (t *tracer) close() (err error) {
	for _, m := range t.programs() {
		t.unwatchTasks(m)
	}
	if t.kernel != nil {
		err = t.kernel.close()
	}
	for _, image := range t.images {
		image.close()
	}
	if t.process != nil {
		err = errors.Join(err, t.process.Close())
	}
	return err
}

func (t *tracer) report() (*result.Contention, error) {
	// If it has exited by now, the sums are final.
	seconds, exited := (now() - t.began).Seconds(), t.process.Exited()
	sums, err := t.sums()
	if err != nil {
		return nil, err
	}
	epoch, err := t.epoch()
	if err != nil {
		return nil, err
	}
	// In this order, every stack that the sums refer to has arrived, and the start of the epoch.
	if err := t.receive(0, t.learn); err != nil {
		return nil, err
	}
	if err := t.refresh(epoch); err != nil {
		return nil, err
	}
	image := t.image(epoch)
	census := t.takeCensus(image)
	stalls, waits := census.stalls(), census.blocked()
	deadlocks := census.deadlocks()
	t.turns, t.parks = census.turns, census.parks
	r := &result.Contention{PID: t.process.PID, Seconds: seconds, Exited: exited, Stalls: stalls, Blocked: waits}
	// Ctrl-C kills a deadlocked command too, which must not erase its deadlock. So one
	// is dropped only when a second look finds the process alive without it.
	if t.doubted = len(deadlocks) < len(t.deadlocks) && (!t.doubted || r.Exited); !t.doubted {
		t.deadlocks = deadlocks
	}
	t.name = cmp.Or(t.process.Name(), t.name)
	r.Command, r.Locks, r.Deadlocks = t.name, t.tally(sums), append([]result.Deadlock{}, t.deadlocks...)
	if r.Losses, err = t.losses(); err != nil {
		return nil, err
	}
	r.Losses = append(r.Losses, t.taskLosses()...)
	for _, loss := range r.Losses {
		r.Lost += loss.Events
	}
	if len(t.process.Main().Children()) > 0 {
		t.notes[childrenNote] = true
	}
	t.noteInvisible(image)
	r.Notes = append([]string{}, slices.Sorted(maps.Keys(t.notes))...)
	return r, nil
}
