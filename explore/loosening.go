package explore

import (
	"context"
	"strings"
	"sync/atomic"

	"pepcheck/explore/loose"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
)

// loosening returns the search of the loose build. What it proves it mostly proves soon, and no other search does.
func loosening(c *contender, book *ledger, room func(uint64) bool) search.Func {
	const soon, late, mostPart = 150_000_000, 8_000_000_000, 8
	var hopeful atomic.Bool
	tasks, settle := book.task.Program.Uses(ir.FiberResume), book.options.Settle
	hopeful.Store(tasks)
	c.turn.Weigh = func(done int64) float64 {
		part := float64(mostPart)
		switch {
		case !hopeful.Load() && done < soon/8: // time enough to find a bag
			part = 1
		case !hopeful.Load():
			part = 0.05
		case done > late, settle && done > soon:
			part = 0.3
		}
		if !tasks && !settle { // threads alone may well be proved as they are, so a short proof by the others loses little
			tried := float64(book.spent.Load()) / goodTry
			return min(part, 0.05+mostPart*tried*tried*tried)
		}
		return part
	}
	options := search.Options{Turns: []*search.Turn{c.turn}, Room: room, Summary: &c.summary}
	return loose.Search(loose.Options{Options: options, Proof: &c.loosely, Without: &c.without, Hopeful: hopeful.Store})
}

// looseDelay is the work of the others before the loose build is made.
func looseDelay(task *search.Task) int {
	if task.Program.Uses(ir.FiberResume) {
		return 2 * headStart
	}
	return 12 * headStart
}

// coveredLoosely says what a proof of the loose build ranges over.
func coveredLoosely(proof loose.Proof) (list []string) {
	if proof.Tasks {
		list = append(list, "every worker for each task, and every order of their turns")
	}
	if proof.Bags != nil {
		list = append(list, "every order of the values in "+strings.Join(proof.Bags, ", "))
	}
	return list
}

// sampleForWarnings looks in some real runs for what the loose build cannot show, and returns what a proof may say of that.
func sampleForWarnings(ctx context.Context, task *search.Task, proof loose.Proof, work int) (covered []string) {
	if !proof.Made {
		return nil
	}
	_ = sampleBriefly(ctx, task, sample.Options{}, work, never) // a bug would be among the task's findings
	if proof.Doubts {
		covered = append(covered, partly("threads that are left waiting, or an exit status that varies"))
	}
	if proof.Tasks {
		covered = append(covered, partly("uses of tasks that the official runtime mishandles"))
	}
	return covered
}
