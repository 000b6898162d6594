package types

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"pepcheck/internal/source"
)

// The codes of diagnostics.
const (
	codeType    = "type"
	codeSharing = "thread-safety"
)

// maxChain bounds the notes that explain how a specialisation was reached.
const maxChain = 6

// An origin is one link in the chain of uses that led from the user's ordinary
// code into a specialisation or the library.
type origin struct {
	at     source.Span  // the use
	what   fmt.Stringer // the *Func or *Type that it asked for
	parent *origin      // of the code that holds the use
}

type reportKey struct {
	at      source.Span
	message string
}

// A report is a diagnostic that can still be added to. It is nil if the
// diagnostic was dropped, and valid until the next one is made.
type report source.Diagnostic

func (r *report) note(at source.Span, format string, args ...any) *report {
	if r != nil {
		r.Notes = append(r.Notes, source.Note{Span: at, Message: fmt.Sprintf(format, args...)})
	}
	return r
}

// suggest offers the closest of names as the spelling of the name at the given place.
func (r *report) suggest(at source.Span, name string, names []string) {
	const longest = 64
	if r == nil || r.Span != at || len(name) > longest {
		return
	}
	best, bound := "", (len(name)+1)/3+1
	for _, other := range names {
		if other == name || len(other) > longest || strings.HasPrefix(other, "_") != strings.HasPrefix(name, "_") {
			continue
		}
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
		if d < bound || d == bound && best != "" && other < best {
			best, bound = other, d
		}
	}
	for _, own := range borrowedNames[name] {
		if own == "__null" || slices.Contains(names, own) {
			best = own
		}
	}
	if best != "" {
		r.Fix = best
		r.note(source.Span{}, "did you mean '%s'?", best)
	}
}

func inLibrary(at source.Span) bool { return at.File == nil || at.File.Library }

func (c *checker) errorf(at source.Span, format string, args ...any) *report {
	return c.fail(codeType, at, format, args...)
}

func (c *checker) fail(code string, at source.Span, format string, args ...any) *report {
	if c.dry {
		return nil
	}
	for _, arg := range args {
		if t, ok := arg.(*Type); ok && t.Kind == Invalid {
			return nil
		}
	}
	return c.emit(source.Error, code, at, fmt.Sprintf(format, args...))
}

func (c *checker) warnf(at source.Span, format string, args ...any) {
	if !c.dry && !inLibrary(at) {
		c.emit(source.Warning, codeType, at, fmt.Sprintf(format, args...))
	}
}

func (c *checker) halt(at source.Span, format string, args ...any) {
	c.errorf(at, format, args...)
	c.halted = true
}

// emit records a diagnostic. One inside the library moves to the user's code that
// led there. Each place gets one error, however many specialisations it has.
func (c *checker) emit(severity source.Severity, code string, at source.Span, message string) *report {
	if c.outline != nil && severity == source.Error && !c.dry && (c.origin != nil || inLibrary(at)) {
		c.outline.abandoned, c.halted = true, true
	}
	d := source.Diagnostic{Severity: severity, Code: code, Span: at, Message: message}
	chain := c.origin
	if inLibrary(at) {
		user := chain
		for user != nil && inLibrary(user.at) {
			user = user.parent
		}
		if user != nil {
			if t, ok := user.what.(*Type); ok && t.broken {
				return nil // it follows from the arguments that were refused
			}
			d.Span = user.at
			d.Notes = chainNotes(chain, user)
			if at.IsValid() {
				d.Notes = append([]source.Note{{Span: at, Message: fmt.Sprintf("needed here, in '%s'", chain.what)}}, d.Notes...)
			}
			if at.IsValid() && at.File.Installed {
				d.Notes = append(d.Notes, source.Note{Message: "that is in " + c.loaded.Runtime.String() + ", which may use something that pepcheck lacks"})
			}
			chain = user.parent
		}
	}
	key := reportKey{at: d.Span}
	if severity == source.Warning {
		key.message = message
	}
	if c.halted || c.reported[key] {
		return nil
	}
	c.reported[key] = true
	d.Notes = append(d.Notes, chainNotes(chain, nil)...)
	if severity == source.Error {
		c.errors++
		c.halted = c.errors == maxErrors
	}
	c.diagnostics = append(c.diagnostics, d)
	return (*report)(&c.diagnostics[len(c.diagnostics)-1])
}

// chainNotes describes the links from first up to end, leaving out the middle of
// a long chain.
func chainNotes(first, end *origin) []source.Note {
	var notes []source.Note
	for o := first; o != end; o = o.parent {
		if len(notes) < maxChain-1 || o.parent == end {
			notes = append(notes, source.Note{Span: o.at, Message: fmt.Sprintf("'%s' is required here", o.what)})
		}
	}
	return notes
}

// String returns the type as the user would write it.
func (t *Type) String() string {
	switch t.Kind {
	case Tuple:
		return "(" + typeList(t.elems) + ")"
	case Function:
		text := "(" + typeList(t.Params) + ") => " + t.Result.String()
		if t.Shared {
			return "shared " + text
		}
		return text
	}
	return withArgs(t.Name, t.Args)
}

// String returns the function's name for people, such as "Channel<int>.send".
func (f *Func) String() string {
	name := withArgs(f.Name, f.TypeArgs)
	switch {
	case f.Owner == nil:
		return name
	case f.Kind == Constructor:
		return f.Owner.String()
	}
	return f.Owner.String() + "." + name
}

func withArgs(name string, args []*Type) string {
	if len(args) == 0 {
		return name
	}
	return name + "<" + typeList(args) + ">"
}

func typeList(types []*Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}
