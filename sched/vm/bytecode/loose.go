package bytecode

import "pepcheck/internal/ir"

// Loose is what a search has decided for the loose build of the library.
type Loose struct {
	Orders     map[Label]ir.QueueOrder // of the channels with each label
	ReadsAhead bool                    // an iterator over a socket's lines does, as in a real run
}

// ChoosePause is the variant of sched.Choose for ir.Pause.
const ChoosePause = ChooseFault + 1

// SpawnBeside is the variant of sched.Spawn for ir.SpawnBeside.
const SpawnBeside = 1
