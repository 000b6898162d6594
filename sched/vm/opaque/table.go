// Package opaque is the values that stand for those which never steer a program.
//
// A Source is a place where a variant of the program takes an opaque word in place of a real value.
// Such a word can be moved like any other, and says only what range the real value is in. An
// operation whose effect that does not decide refutes the sources of its operands. Package
// explore/abstract chooses the sources, and has the argument that a run without a refutation is real.
package opaque

import (
	"cmp"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/vm/mem"
)

type word = mem.Word

// An opaque word is prefix and then an index in Table.values. No integer of up to 32 bits has that
// form; as a float it is a NaN that no operation gives; and as a reference it has mem.TagText, which
// no collector follows.
const (
	prefix    = 0x7FF5C3A96B
	indexBits = 24
)

// Is reports whether a word is opaque.
func Is(w word) bool { return w>>indexBits == prefix }

// Kind is a kind of Source.
type Kind uint8

// The kinds.
const (
	Captured Kind = iota // a number that a closure captures
	Counter              // the variable of a counted loop
	Text                 // a number as text
	Atomic               // the atomic integers that are made at one place
	Logged               // the loads of atomic integers for one call, whose result is made into text
	Sum                  // a field, variable or kind of element that is added to
	Lock                 // the locks around one type of struct, which has only numbers
	Reading              // of the clock
	Spawn                // no value, but the threads that start at one place; see Table.Seeds
)

// Level says how much a Source keeps. Each kind has some of the levels, and the last.
type Level uint8

// The levels.
const (
	Vague  Level = iota
	Timed        // a Reading has the time, under Punctual
	Summed       // an Atomic is a sum
	Named        // an Atomic gives names; the threads of a Spawn can draw them
	Exact
)

// A Key identifies a Source, in any build of the program.
type Key struct {
	Kind   Kind
	Name   string
	Number ir.Kind  // of an Atomic
	Places [3]Place // innermost first
}

// A Place is a position in a file.
type Place struct {
	Path   string
	Offset int
}

// PlaceOf returns where a span starts.
func PlaceOf(span source.Span) Place {
	if !span.IsValid() {
		return Place{}
	}
	return Place{span.File.Path, int(span.Start)}
}

// A Source gives opaque values. Its Level changes only between attempts.
type Source struct {
	Key
	ID    word
	Span  source.Span
	Level Level

	// Pays says that the states would be more with the real values, as far as runs have shown.
	Pays atomic.Bool

	// The table's lock guards the rest.
	label  string
	first  *word // the first real value that it stood for
	ledger Ledger
}

// A Table is the sources and values of one program's variants. Machines on several goroutines may share it.
type Table struct {
	Clock // changes only between attempts

	// MostCounted, unless it is 0, has the states count the additions to sums, up to so many.
	MostCounted word

	// BoundsPasses has every pass of an uncounted loop reported, so that none counts as part of a cycle.
	// A real run makes at most Findings.Entries times Findings.Passes of them.
	BoundsPasses bool

	// Rehearses has a variant compiled so that its atomics can yet become Named.
	Rehearses bool

	// Ordered holds the types of key of which the program has a sorted map whose order it can see.
	Ordered map[string]bool

	mu      sync.RWMutex
	sources []*Source
	byKey   map[Key]*Source
	values  []*value
	indices map[identity]word
	results map[operation]word

	findings Findings
	stop     func()
	bodies   map[body]bool
	times    map[word]bool
}

// Findings are what the runs of one attempt have shown.
type Findings struct {
	Refuted []*Source
	Outrun  bool // time can pass in a way that the Clock does not allow for

	Needed       word // if Outrun under Horizon, the milliseconds that a run can last
	ShortestLong word // of the timers that were taken never to fire; 0 if there was none
	Starts       bool // a timer was started that can fire
	Tallied      bool // and the search kept count of that
	Reads        bool // the clock was read

	Additions       int  // the most to sums, in one step
	Counted         word // the most in a run, if the states count them; more than anything allows if those are too many
	Entries, Passes word // the most times that a run enters an uncounted loop, and the most that it is to go round one
	Repeats         bool // some were made in a spin, or where a retry loop fails
}

// NewTable returns a table without sources.
func NewTable() *Table {
	t := &Table{byKey: map[Key]*Source{}, indices: map[identity]word{}}
	t.Begin(func() {})
	return t
}

// Begin starts an attempt, which stop ends as soon as it is of no use. No machine may be running.
func (t *Table) Begin(stop func()) {
	t.findings, t.stop, t.results, t.bodies, t.times = Findings{}, stop, map[operation]word{}, map[body]bool{}, map[word]bool{}
}

// Findings returns those since Begin.
func (t *Table) Findings() Findings {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.findings
}

// note changes the findings, unless they are as wanted already.
func (t *Table) note(known func(*Findings) bool, change func(*Findings)) {
	if f := t.Findings(); known(&f) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !known(&t.findings) {
		change(&t.findings)
	}
}

// Source returns the source with a key, which it adds if it is new.
func (t *Table) Source(key Key, span source.Span) *Source {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byKey[key]
	if s == nil {
		s = &Source{Key: key, ID: word(len(t.sources)), Span: span}
		t.byKey[key], t.sources = s, append(t.sources, s)
	}
	return s
}

// Known returns the source with a key, or nil.
func (t *Table) Known(key Key) *Source {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byKey[key]
}

// Sources returns them all, by ID.
func (t *Table) Sources() []*Source {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.sources
}

// SourceOf returns the source of an opaque word.
func (t *Table) SourceOf(w word) *Source { return t.at(w).source }

// Label records what the user's code calls the atomic that w stands for. Only the first name counts.
func (t *Table) Label(w word, name string) {
	s := t.SourceOf(w)
	t.mu.Lock()
	defer t.mu.Unlock()
	s.label = cmp.Or(s.label, name)
}

// LabelOf returns the name of an Atomic, if it has one.
func (t *Table) LabelOf(s *Source) string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return s.label
}

// Refute records that the program depends on the real value of each word that is opaque.
func (t *Table) Refute(words ...word) {
	for _, w := range words {
		if Is(w) {
			t.RefuteSource(t.SourceOf(w))
		}
	}
}

// RefuteSource records that the program depends on what a source leaves out.
func (t *Table) RefuteSource(s *Source) {
	t.note(func(f *Findings) bool { return slices.Contains(f.Refuted, s) }, func(f *Findings) { f.Refuted = append(f.Refuted, s) })
	t.stop()
}

// A role is what is known of a value besides its range.
type role uint8

const (
	ranged   role = iota
	duration      // it grows with the length of the run, which has no bound; see LongestRun
	reading       // an Instant as the clock gave it
	sum           // see Ledger
	name          // see Table.Draw
)

// A value is what an opaque word stands for. An integer is in its interval, modulo 2^64.
type value struct {
	source *Source
	role   role
	interval
	owner, serial word // of a name: its atomic, and what tells it from the others of that
}

type identity struct {
	source        *Source
	role          role
	lo, hi        string
	owner, serial word
}

// stray stands for a real value that happens to look opaque. No level does away with it.
var stray = &value{source: &Source{Level: Exact}, interval: interval{new(big.Int).Neg(power(64)), power(64)}}

func (t *Table) at(w word) *value {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if index := int(w & (1<<indexBits - 1)); index < len(t.values) {
		return t.values[index]
	}
	return stray
}

// mostValues keeps a range that never stops growing from making the states infinite.
const mostValues = 1 << 16

// intern returns the word for a value: the number itself, if there is only one that it can be.
func (t *Table) intern(v value) word {
	if v.lo.Cmp(v.hi) == 0 && v.role != name {
		return wordOf(v.lo)
	}
	id := identity{v.source, v.role, v.lo.String(), v.hi.String(), v.owner, v.serial}
	t.mu.Lock()
	w, known := t.indices[id]
	if !known {
		w = prefix<<indexBits | word(len(t.values))
		t.indices[id], t.values = w, append(t.values, &v)
	}
	t.mu.Unlock()
	if !known && w%mostValues == mostValues-1 {
		t.RefuteSource(v.source)
	}
	return w
}

// An operation is a function of the table and its operands.
type operation struct {
	function function
	details  [3]uint8
	x, y     word
}

type function uint8

const (
	doesArithmetic function = iota
	doesCompare
	doesConvert
	doesAny
	doesBelow
	doesCapture
	doesSum
	doesRead
	doesSince
	doesHull
)

// once returns the result of an operation, which is computed once in an attempt unless it refutes.
func (t *Table) once(op operation, compute func() (word, bool)) (word, bool) {
	t.mu.RLock()
	result, ok := t.results[op]
	t.mu.RUnlock()
	if ok {
		return result, true
	}
	if result, ok = compute(); ok {
		t.mu.Lock()
		t.results[op] = result
		t.mu.Unlock()
	}
	return result, ok
}

// valueOnce is once for an operation that makes a value, and cannot refute.
func (t *Table) valueOnce(op operation, compute func() value) word {
	result, _ := t.once(op, func() (word, bool) { return t.intern(compute()), true })
	return result
}

// refuted is Refute, with the results of an operation that has none.
func (t *Table) refuted(words ...word) (word, bool) {
	t.Refute(words...)
	return 0, false
}
