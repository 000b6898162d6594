// Package lockorder warns of locks that are nested in ways that can deadlock,
// without running the program.
//
// It reads the typed tree, in which a lock is held for exactly one with block,
// and works in three passes:
//
//  1. A points-to analysis (Andersen, 1994) finds which locks, threads, channels
//     and functions each expression may mean. A function that takes or returns
//     such things gets a frame for each chain of calls, up to a budget, so that
//     helpers and constructors do not mix their callers' locks up. The result is
//     a list of events for each frame: calls, acquisitions, waits and signals.
//     A call into the library is followed only if it can lead to any of these.
//  2. Each held lock is carried down the calls to the events that it covers,
//     along with the gates: the other locks that are certainly held there.
//  3. Nested acquisitions form a graph, whose cycles are reported unless a gate
//     keeps two of their edges apart (Havelund's GoodLock, 2000). Waits are
//     matched with the threads that could end them.
//
// Conditions are not evaluated, so a warning may describe a path that never
// runs. Nor is silence a proof: destructors and raw pointers are not followed, and
// the budgets drop detail from very large programs. Package compiler/internal/tree says why
// safety has an analysis of its own.
package lockorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// The codes of the warnings.
const (
	CodeOrder      = "lock-order"
	CodeAcrossWait = "lock-across-wait"
	CodeSameType   = "lock-same-type"
)

// A Result is what the analysis found.
type Result struct {
	Warnings []source.Diagnostic // in source order, without those that a comment silences

	// Suspects are the acquisitions that the warnings involve, the silenced ones
	// included, for a search to aim at. Each is a call such as "names.lock()".
	Suspects []source.Span
}

// Analyze looks at the program's main function or each of its tests. If it has
// neither, any of the user's functions may be an entry.
func Analyze(program *types.Program) Result {
	var r Result
	if !takesLocks(program) {
		return r
	}
	tracked := map[*types.Type]bool{}
	for _, entries := range processes(program) {
		g := buildGraph(program, entries, tracked)
		nested, waits := g.covered()
		r.checkOrder(nested)
		r.checkWaits(g, waits)
	}
	slices.SortStableFunc(r.Warnings, func(a, b source.Diagnostic) int {
		return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(a.Code, b.Code))
	})
	r.Warnings = slices.CompactFunc(r.Warnings, func(a, b source.Diagnostic) bool { return a.Span == b.Span && a.Code == b.Code })
	slices.SortFunc(r.Suspects, source.Span.Compare)
	r.Suspects = slices.Compact(r.Suspects)
	return r
}

func takesLocks(program *types.Program) bool {
	return slices.ContainsFunc(program.Funcs, func(f *types.Func) bool { return primitiveOf(f).acquires() })
}

// Reads tells types.Outline which bodies Analyze needs, among those of the library that run
// none of the user's code. A call of any other passes no object on, and so need not be followed.
func Reads(program *types.Program) func(*types.Func) bool {
	if !takesLocks(program) {
		return func(*types.Func) bool { return false }
	}
	g := &graph{tracked: map[*types.Type]bool{}}
	return func(f *types.Func) bool {
		return g.tracks(f.Result) || g.tracksReceiver(f) ||
			slices.ContainsFunc(f.Params, func(p *types.Local) bool { return g.tracks(p.Type) })
	}
}

// processes groups the entry functions by the process that they run in.
func processes(program *types.Program) (groups [][]*types.Func) {
	if program.Main != nil {
		groups = append(groups, []*types.Func{program.Main})
	}
	for _, test := range program.Tests {
		groups = append(groups, []*types.Func{test.Func})
	}
	if groups != nil {
		return groups
	}
	return [][]*types.Func{slices.DeleteFunc(slices.Clone(program.Funcs), func(f *types.Func) bool {
		return f.Library || f.Kind == types.Lambda || f.Kind == types.Adapter
	})}
}

// warn adds a warning, unless the line of any of the events asks for silence.
func (r *Result) warn(code string, at *event, message string, notes []source.Note, involved ...*event) {
	silenced := false
	for _, e := range involved {
		silenced = silenced || e.at.Ignores(code)
		if e.acquires() {
			r.Suspects = append(r.Suspects, e.at)
		}
	}
	if !silenced {
		r.Warnings = append(r.Warnings, source.Diagnostic{Severity: source.Warning, Code: code, Span: at.at, Message: message, Notes: notes})
	}
}

func note(e *event, format string, args ...any) source.Note {
	return source.Note{Span: e.at, Message: fmt.Sprintf(format, args...)}
}

// describePath names the user's functions in a chain of frames, outermost first.
func describePath(innermostFirst []*frame) string {
	const maxNames = 12
	var names []string
	for _, f := range slices.Backward(innermostFirst) {
		switch {
		case f.fn == nil || f.fn.Library || f.fn.Kind == types.Adapter:
		case f.fn.Kind == types.Lambda:
			names = append(names, fmt.Sprintf("closure on line %d", f.fn.Span.Position().Line))
		default:
			names = append(names, f.fn.String())
		}
	}
	if len(names) > maxNames {
		names = slices.Replace(names, maxNames/2, len(names)-maxNames/2, "...")
	}
	return strings.Join(names, " -> ")
}
