package states

import (
	"pepcheck/explore/internal/livelock"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/sched"
)

// watch looks for warnings in the state just expanded, which has these moves.
func (w *worker) watch(e *expanded, moves []steps.Move) error {
	task := w.shared.Task
	if w.shared.circles {
		w.rounds.see(moves)
	}
	switch {
	case w.Ending && w.Progress && !w.Rises && w.OnlyMainEnds():
		if task.TimeStops() {
			task.Warnings.Lingers.Store(true)
			return nil
		}
		return w.look(&w.aftermath, livelock.NewAftermath, e)
	case task.Program.TimedWaits && !w.Ending && (task.Config.Clock == sched.IdleClock || task.Config.Linger) && len(moves) > 0 && moves[len(moves)-1].Thread == parts.NoSlot:
		return w.ExamineTick(func() (steps.Route, error) { return w.shared.routeTo(e.number) })
	}
	return nil
}

// earn gives the looks for warnings their share of the work so far.
func (w *worker) earn() {
	const transitionsPerStep = 128
	if warnings, due := w.shared.Task.Warnings, (w.transitions-w.earned)/transitionsPerStep; warnings != nil && due > 0 {
		warnings.Earn(int(due))
		w.earned += due * transitionsPerStep
	}
}
