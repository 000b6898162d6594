// Package tuning holds the switches by which tests make a search do, on a small program,
// what it would otherwise do only on a large one, or never.
package tuning

import "slices"

// Tuning changes how a search works, but not what it finds. The zero value is the default.
type Tuning struct {
	// Off and Eager name reductions, as package reductions lists them. An eager one applies
	// from the first state, however little it saves.
	Off, Eager []string

	Hasty      bool // every threshold is so low that a few states meet every change of course
	AuditAll   bool // every step is audited
	EarlySplit bool // shards, and DPOR's workers, divide the work as soon as possible

	// Traces, if set, is left with how often DPOR's last attempt ran each trace, by its hash.
	Traces map[uint64]int
}

// A Level is how readily a reduction applies.
type Level uint8

// The levels.
const (
	Usual Level = iota
	Off
	Hasty
	Eager
)

// Of returns the level of the reduction with this name.
func (t Tuning) Of(name string) Level {
	switch {
	case slices.Contains(t.Off, name):
		return Off
	case slices.Contains(t.Eager, name):
		return Eager
	case t.Hasty:
		return Hasty
	}
	return Usual
}

// Pick returns a threshold: usual, unless the search is hasty.
func Pick(hurry bool, usual, hasty int) int {
	if hurry {
		return hasty
	}
	return usual
}
