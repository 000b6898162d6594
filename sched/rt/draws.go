package rt

// Draws reports whether what is left to chance is a choice of the scheduler.
func (t *Thread) Draws() bool { return t.actor != nil && !t.actor.config.FixedDraws }

// Restless reports whether the scheduler may end a wait spuriously.
func (t *Thread) Restless() bool { return t.actor != nil && !t.actor.config.NoSpurious }

// Unique returns the thread's next unique number, or 0 on OS threads.
func (t *Thread) Unique() uint64 {
	if t.actor == nil {
		return 0
	}
	return t.actor.uniques.Next()
}
