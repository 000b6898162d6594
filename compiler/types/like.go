package types

import (
	"encoding/binary"
	"slices"

	"pepcheck/compiler/load"
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// Most of a program with many types is the library's code, specialised again for each
// of them. Yet Array<Order>.append does nothing to an Order but store it, so its check
// goes just as that of Array<Invoice>.append did. An outline checks only the first.
//
// The claim: two specialisations of one function of our library have the same body, up
// to the names of the user's types, and so do all their callees, if
//   - their type arguments are the same but for a one-to-one renaming of the user's types,
//   - each such type and its counterpart have the same profile, and
//   - the first is parametric: neither it nor a callee looks into one of those types.
//
// A profile is what the checker and package safety may ask of a type without that being
// noticed, since they keep the answers. Every other question goes through lookInto:
// members, overrides, copying, derived functions, trait values and the user's extensions.
// A function counts as parametric until it or a callee does that. Those that were left out
// for being like it are then checked after all, so the order of the queue does not matter.

// Outline is Check for a program that will be analysed, but not lowered. It reports the same,
// and leaves out the bodies of the library's functions that are Like another. Once all
// functions are known, wanted tells it which of those the caller needs even so.
func Outline(program *load.Program, wanted func(*Program) func(*Func) bool) (*Program, []source.Diagnostic) {
	c := newChecker(program)
	c.outline = &outline{
		wanted:    wanted,
		exemplars: map[likeness]*Func{},
		profiles:  map[profile]uint64{},
		generics:  map[*decl]uint64{},
		holdsCode: map[*Type]bool{},
	}
	if c.checkProgram(program); c.outline.abandoned {
		return Check(program)
	}
	return c.outcome()
}

// An outline is the state of a check that leaves bodies out.
type outline struct {
	wanted    func(*Program) func(*Func) bool
	needs     func(*Func) bool // the answer of wanted; nil until it has been asked
	abandoned bool             // for an error in a specialisation, which each use must get for itself

	exemplars map[likeness]*Func
	profiles  map[profile]uint64 // numbered from 1
	generics  map[*decl]uint64   // likewise
	holdsCode map[*Type]bool

	// The likeness being spelt, and the user's types in it so far.
	spelling []byte
	renamed  []*Type
}

// A likeness is a function of the library and its type arguments, with numbered
// profiles in place of the user's types.
type likeness struct {
	name source.Span
	body *syntax.Body // tells a property's accessors apart
	args string
}

// A profile is what can be told of a user's type without looking into it.
type profile struct {
	kind                        Kind
	value, isolated, threadSafe bool
	plainData, holdsCode        bool
	depth, size, inline         int32  // what the limits count
	traits                      string // the library's that it conforms to
}

// likeState is what an outline knows of a function that mayBeLike another.
type likeState struct {
	looks   bool    // it is not parametric
	relying []*Func // until then, its callers and the functions that are Like it
}

// mentionsUser reports whether f is specialised for, or belongs to, a type that is not our library's.
func (f *Func) mentionsUser() bool {
	return f.Owner != nil && f.Owner.hasUsers || slices.ContainsFunc(f.TypeArgs, func(t *Type) bool { return t.hasUsers })
}

func (f *Func) mayBeLike() bool {
	return f.env.file.modelled && f.derive == nil && f.env.trait == nil && f.mentionsUser()
}

// leaveOut reports whether the body of f, which is next in the queue, need not be checked.
func (c *checker) leaveOut(f *Func) bool {
	o := c.outline
	if o == nil || f.Intrinsic || f.Result == nil || f.Body != nil || !f.mayBeLike() || f.Owner != nil && f.Owner.broken {
		return false
	}
	o.spelling, o.renamed = o.spelling[:0], o.renamed[:0]
	if f.Owner != nil {
		c.spell(f.Owner)
	}
	c.spell(f.TypeArgs...)
	exemplar := o.exemplars[likeness{f.Span, f.template.syntax.Body, string(o.spelling)}]
	if exemplar == nil {
		o.exemplars[likeness{f.Span, f.template.syntax.Body, string(o.spelling)}] = f
	}
	if exemplar == nil || exemplar.looks || o.needs != nil && o.needs(f) {
		return false
	}
	f.Like, exemplar.relying = exemplar, append(exemplar.relying, f)
	return true
}

// spell adds types to the likeness at hand.
func (c *checker) spell(types ...*Type) {
	o := c.outline
	write := func(form byte, number uint64) { o.spelling = binary.AppendUvarint(append(o.spelling, form), number) }
	for _, t := range types {
		switch {
		case !t.hasUsers:
			o.spelling = appendKey(append(o.spelling, '='), []*Type{t})
		case t.Kind == Tuple:
			write('(', uint64(len(t.elems)))
			c.spell(t.elems...)
		case t.Kind == Function:
			if write('>', uint64(len(t.Params))); t.Shared {
				write('s', 0)
			}
			c.spell(t.Params...)
			c.spell(t.Result)
		case t.modelled():
			write('<', numberIn(o.generics, t.decl))
			c.spell(t.Args...)
		case slices.Contains(o.renamed, t):
			write('#', uint64(slices.Index(o.renamed, t)))
		default:
			o.renamed = append(o.renamed, t)
			write('?', c.profileOf(t))
		}
	}
}

func numberIn[K comparable](numbers map[K]uint64, key K) uint64 {
	if numbers[key] == 0 {
		numbers[key] = uint64(len(numbers)) + 1
	}
	return numbers[key]
}

// profileOf returns the number of the profile of a user's type. All types have been laid out.
func (c *checker) profileOf(t *Type) uint64 {
	if t.profile != 0 {
		return t.profile
	}
	o := c.outline
	var traits []byte
	for _, conf := range c.conformancesOf(t) {
		if !conf.trait.modelled() {
			continue
		}
		traits = binary.AppendUvarint(traits, numberIn(o.generics, conf.trait.decl))
		for _, arg := range conf.trait.Args {
			if arg == t {
				arg = invalid // as in Copyable<T>, which is alike for each T
			}
			traits = appendKey(traits, []*Type{arg})
		}
	}
	holdsCode := t.Reaches(o.holdsCode, (*Type).IsConfinedCode)
	t.profile = numberIn(o.profiles, profile{t.Kind, t.Value, t.Isolated, t.ThreadSafe(), c.isPlainData(t), holdsCode, t.depth, t.size, t.inline, string(traits)})
	return t.profile
}

// lookInto notes that the body at hand depends on more of t than its profile.
func (c *checker) lookInto(t *Type) {
	if t.hasUsers {
		c.revoke(c.watched)
	}
}

// noteQuestion notes that the body at hand asks about a member or trait of t. Name is that of the member.
func (c *checker) noteQuestion(t *Type, name string) {
	if c.watched == nil {
		return
	}
	answers := func(x *extension) bool { return !x.file.modelled && (x.syntax.Traits != nil || x.named(name) != nil) }
	if t.decl != nil && !t.modelled() && name != "" || t.modelled() && slices.ContainsFunc(c.extensions[t.extensionKey()], answers) {
		c.lookInto(t)
	}
}

// noteCall notes that caller, which may be nil, is parametric only if callee is.
func (c *checker) noteCall(caller, callee *Func) {
	switch {
	case caller == nil || callee.Library && !callee.mentionsUser():
	case callee.looks || !callee.mayBeLike():
		c.revoke(caller)
	default:
		callee.relying = append(callee.relying, caller)
	}
}

// revoke notes that f, which may be nil, is not parametric.
func (c *checker) revoke(f *Func) {
	if f == nil || f.looks {
		return
	}
	f.looks = true
	for _, other := range f.relying {
		if other.Like == f {
			other.Like, c.queue = nil, append(c.queue, other)
		} else {
			c.revoke(other)
		}
	}
	f.relying = nil
}

// completeOutline checks the bodies that are wanted. Each function that is still left out
// changes its receiver if the one that it is like does.
func (c *checker) completeOutline() {
	o := c.outline
	if o == nil {
		return
	}
	if c.errors == 0 {
		o.needs = o.wanted(c.out)
		for _, f := range slices.Backward(c.out.Funcs) {
			if f.Like != nil && o.needs(f) {
				f.Like, c.queue = nil, append(c.queue, f)
			}
		}
		c.drain()
	}
	for _, f := range c.out.Funcs {
		if f.Like != nil && f.This != nil && f.Owner.Value {
			f.Like.calls = &mutation{caller: f, earlier: f.Like.calls}
		}
	}
}
