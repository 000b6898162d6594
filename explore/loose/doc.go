// Package loose proves a program by proving its loose build: the same source with a library in which
// each task is a thread and some queues are bags. Every run of the program has a like run there, with far
// fewer states between them. A bug in that build may be one that the program has not, and is not reported.
//
// Its extra runs could hide a livelock, by giving it a way out. So the proof is by package acyclic, and
// says that every run ends. Package abstract leaves out metrics, log text and time in this build too.
//
// # Tasks as threads
//
// A real task runs on a worker, from a queue, and is woken by letters. Which worker it is on, and the order
// of all those, multiply the states. Here it waits as a thread does, and may run whenever it could go on.
// That includes every real order, and every real deadlock, unless one of these tells workers apart. Each
// ends the search:
//
//   - A thread-local variable, which the tasks of a worker share; Thread.current; spawn_on_each_worker; a
//     TaskLocal that is set outside a task.
//   - A task that holds up its worker, in Thread.join, on a Once or for a file's lock; or a limit on the
//     blocking pool. One that spins is a cycle.
//   - The destructor of a job's result, which a worker may run between turns.
//   - A local task that starts during a shutdown, and so may never be cancelled.
//   - A cancelled join between local tasks that a job has started. Their worker panics if they join each other.
//   - So many yields that a real worker lets time pass.
//
// Local tasks may share data that is not thread-safe; see parts/mates.go. They can be parked only at a kernel
// operation, and a step that uses such data ends at the next. A cancel, a shutdown or a timeout may end any wait that
// it really could, and std/async/vigil.pep says how. No view passes that a real run does not pass.
//
// # Bags
//
// Where several threads send to a channel, its order is an accident of the schedule. If several also receive, that order
// is lost again, so the search forgets it at once: a receive takes any value. The number of values is as it was, and
// so is who waits. If the proof then fails, it is tried again with every channel in order. Values that have
// destructors stay in order.
//
// A receive from a bag can be put off past the sends and receives of others, and so be one step with what its thread does
// next, as long as nobody can tell how full the bag is. That is a guess, which a look, a timeout or a sender without room refutes:
// putting receives off only makes the bag fuller. Another receiver can tell once it is closed, so a receive is put off no longer than that.
//
// # Folds
//
// A bag of a hundred values can be emptied in too many ways. A loop that only sums them, or keeps the greatest, does the same in each (folds.go).
// If nothing else receives from the channel or looks at it, and no sender waits for room, then nobody can tell when the loop
// takes them. So it waits until all have come, and takes them in one order. If they never do, the loop is left
// waiting and there is no such proof. Until another thread first looks, the delay changes nothing for it, so the search sees it look.
//
// # Streams
//
// std/io/loose.pep makes the sends and receives of lines on a socket commute, however large they are. A real reader
// may have read a line ahead, so taking one passes no view. If the proof needs that view, it is tried again with real reads.
package loose
