package sched

import "slices"

// A Claim is some marks on an object: those that a task has, or those that it waits
// for everyone to give up. What a thread does outside any task counts as a task.
type Claim[T, O comparable] struct {
	Task   T
	Object O
	Marks  uint32
}

// Knot returns the waits that can never end, because they lead to a cycle of tasks
// that wait for each other's locks. A blocked thread makes its wait for each of its
// tasks, and to join a thread is to wait for every task there, which holds it.
func Knot[T, O comparable](waits, holds []Claim[T, O]) []Claim[T, O] {
	for before := -1; before != len(waits); {
		waiting := map[T]bool{}
		for _, wait := range waits {
			waiting[wait.Task] = true
		}
		before, waits = len(waits), slices.DeleteFunc(waits, func(wait Claim[T, O]) bool {
			return !slices.ContainsFunc(holds, func(hold Claim[T, O]) bool {
				return hold.Object == wait.Object && hold.Marks&wait.Marks != 0 && waiting[hold.Task]
			})
		})
	}
	return waits
}
