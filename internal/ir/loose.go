package ir

// Only the loose build of the library has these; see Program.Loose. Nothing but a search's
// stepper runs it.
const (
	SpawnBeside Intrinsic = "spawn_beside" // as Spawn, for a task that shares its parent's worker, and so may share any data with it
	Pause       Intrinsic = "pause"        // (n I32) I32: a Choose, with which no later operation is fused. Step
	Acts        Intrinsic = "acts"         // (Manner I32): of the action under way; the last one counts
	Pick        Intrinsic = "pick"         // (n U64) U64: any of 0 to n-1. At most once in an action, whose role is Branches
	CanFire     Intrinsic = "can_fire"     // (timer) Bool: it would fire if it were awaited now
	Digest      Intrinsic = "digest"       // (reference) U64: mostly equal for equal contents
	OrderOf     Intrinsic = "order_of"     // (cell) I32: the QueueOrder that the search has given it
	ReadsLines  Intrinsic = "reads_lines"  // () Bool: a socket's lines may be read one by one, with nothing read ahead
)

var looseSignatures = map[Intrinsic]string{
	SpawnBeside: "FtH", Pause: "ii", Acts: "i-", Pick: "uu", CanFire: "Tb", Digest: "*u", OrderOf: "Ci", ReadsLines: "b",
}

// What is given to Unmodelled where ReadsLines, or WhenClosed, has turned out wrong.
const (
	SecondReader = "a socket has another reader after its lines"
	OrderMatters = "the order of a loop's values may matter"
)

// A Manner says how an action commutes with the others on its cell. With none of the first
// five it is a write, or a read if it changes nothing.
type Manner uint32

// The manners. The first five exclude each other.
const (
	Pushes Manner = 1 << iota // it acts on the back of a queue, and commutes with what Pops
	Pops                      // it acts on the front
	Adds                      // it adds to a bag or a count, and commutes with its like
	Picks                     // it takes any item of a bag, so it can come after what Adds later
	Drains                    // it waits until nobody is left who could use the cell

	Glances  // it can tell what is in the queue, as it would not wait for that to change
	Fills    // without it, or another that conflicts with it, no more than Ahead actions can be one that Consumes
	Consumes // it has taken something out
	Doubts   // a real run may have to wait here, so progress must not rely on it
	Folds    // it is part of a loop to which the order of the items makes no difference
	Inbound  // it is on the second of the cell's two queues
	Ended    // it finds a queue closed and empty
	Waits    // it Pushes nothing, but only waits for room
	Defers   // it could as well come later, up to the next operation of its thread

	// OneAhead is what each item that lies ahead adds to one that Fills.
	OneAhead
)

// Ahead returns how many items were in the queue before an action that Fills.
func (m Manner) Ahead() int { return int(m / OneAhead) }

// A QueueOrder says in which order a channel gives its values.
type QueueOrder int32

// The orders.
const (
	FirstIn    QueueOrder = iota
	AnyOrder              // it is a bag
	Unwatched             // it is a bag, and nobody can tell how many values it has before it is closed
	WhenClosed            // it is a bag, of which a loop that Folds takes nothing until all its values have come
)
