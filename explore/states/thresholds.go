package states

// thresholds say when the search takes up each thing that pays only in a large space.
type thresholds struct {
	chunkWords        int // of states, before a worker shares them
	batchMoves        int // that are looked up together
	statesBeforeSets  int
	prunerWindow      int    // moves, after which it decides whether stubborn sets pay
	prunerRest        int    // states, if they do not
	missesBeforeCores uint64 // of the memo, in all
	pageWords         int    // see vm.Options
	smallMemo         int    // steps, at which a memo that mostly misses is emptied
}

var (
	usual = thresholds{
		chunkWords: 1 << 12, batchMoves: 192, statesBeforeSets: 1 << 12, prunerWindow: 1 << 11, prunerRest: 1 << 15,
		missesBeforeCores: 1 << 11, smallMemo: 1 << 13,
	}

	// With these, a program small enough for plain enumeration meets every change of course.
	hasty = thresholds{
		chunkWords: 8, batchMoves: 4, statesBeforeSets: 3, prunerWindow: 8, prunerRest: 3,
		missesBeforeCores: 6, smallMemo: 32, pageWords: 2,
	}
)

func (o Options) thresholds() *thresholds {
	if o.Hasty {
		return &hasty
	}
	return &usual
}
