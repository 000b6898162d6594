package ir

// What a real run leaves to chance is a Choose under a deterministic scheduler.
const (
	Draws  Intrinsic = "draws"  // () Bool: false on OS threads, and under sched.Config.FixedDraws
	Unique Intrinsic = "unique" // () U64: the next of the thread's sched.Uniques; 0 on OS threads

	Restless Intrinsic = "restless" // () Bool: false on OS threads, and under sched.Config.NoSpurious
)
