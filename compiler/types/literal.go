package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// These are literals that wait to learn their type from where they are used.
type (
	pendingString struct {
		Typed
		text string
	}

	pendingTuple struct {
		Typed
		elems  []Expr
		labels []syntax.Ident
	}

	// A pendingList is an array literal or, with keys and values in turn, a map literal.
	pendingList struct {
		Typed
		elems []Expr
		pairs bool
	}
)

func (c *checker) textConst(text string, at source.Span) Expr {
	return &Const{Typed: Typed{at, c.text}, Text: text}
}

// stringOf makes a String or a StringConstant of a __text.
func (c *checker) stringOf(text Expr, t *Type) Expr {
	if t == c.text {
		return text
	}
	return &Make{Typed: Typed{text.Pos(), t}, Arguments: Arguments{Args: []Expr{text}}}
}

// container returns the name of the type that the literal builds, and the number of
// its type arguments.
func (e *pendingList) container() (string, int) {
	if e.pairs {
		return "HashMap", 2
	}
	return "Array", 1
}

func (e *pendingList) builds(t *Type) bool {
	name, _ := e.container()
	return t.is(name)
}

// listType returns the type that the first element gives a literal, or nil.
func (b *body) listType(e *pendingList) *Type {
	name, n := e.container()
	if len(e.elems) == 0 {
		return nil
	}
	args := b.naturalTypes(e.elems[:n])
	if args == nil {
		return nil
	}
	return b.libraryType(name, e.Span, args...)
}

func (b *body) listRank(e *pendingList, t *Type) rank {
	if t.Kind == Trait {
		own := b.listType(e)
		return fitsIf(own != nil && b.becomes(own, t), promotion)
	}
	if !e.builds(t) || !b.spend(len(e.elems)/8, e.Span) {
		return noConversion
	}
	worst := exact
	for i, elem := range e.elems {
		worst = max(worst, b.rank(elem, t.Args[i%len(t.Args)]))
	}
	return worst
}

// collection builds an empty t and adds the literal's elements one by one.
func (b *body) collection(e *pendingList, t *Type) Expr {
	if t.Kind == Trait {
		return b.convert(b.settle(e), t)
	}
	made := b.construct(t, &call{at: e.Span, name: e.Span})
	if len(e.elems) == 0 {
		return made
	}
	var stmts []Stmt
	held, add := hold(&stmts, made), "append"
	if e.pairs {
		add = "insert"
	}
	for entry := range slices.Chunk(e.elems, len(t.Args)) {
		args := make([]Expr, len(entry))
		for i, elem := range entry {
			args[i] = b.convert(elem, t.Args[i])
		}
		stmts = append(stmts, b.eval(b.callMethod(ref(held, e.Span), add, entry[0].Pos(), args...)))
	}
	return sequence(stmts, ref(held, e.Span), e.Span)
}
