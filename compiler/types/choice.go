package types

import (
	"slices"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A pendingChoice is a `?:` or a match expression whose arms have yet to be
// converted to one type.
type pendingChoice struct {
	Typed
	arms  []Expr
	bound [][]*Local               // by each arm's patterns; nil for `?:`
	build func(Typed, []Expr) Expr // makes the finished expression of the converted arms
}

func (b *body) conditional(x *syntax.Conditional) Expr {
	cond := b.truth(b.operand(x.Cond))
	arms := []Expr{b.guarded(x.Then, inBranch), b.guarded(x.Else, inBranch)}
	return b.choice(x.At, arms, nil, func(t Typed, arms []Expr) Expr { return &Cond{t, cond, arms[0], arms[1]} })
}

func (b *body) matchExpr(x *syntax.MatchExpr) Expr {
	subject := b.value(x.X)
	arms := b.arms(subject, x.Arms, x.At, true)
	if len(arms) == 0 {
		return bad(x.At)
	}
	values, bound := make([]Expr, len(arms)), make([][]*Local, len(arms))
	for i, arm := range arms {
		values[i], bound[i] = arm.Value, arm.bound
	}
	return b.choice(x.At, values, bound, func(t Typed, values []Expr) Expr {
		for i, arm := range arms {
			arm.Value = values[i]
		}
		return &MatchExpr{t, subject, arms}
	})
}

// choice waits for the type that its use expects if an arm needs that. Otherwise
// the arms decide at once.
func (b *body) choice(at source.Span, arms []Expr, bound [][]*Local, build func(Typed, []Expr) Expr) Expr {
	e := &pendingChoice{untyped(at), arms, bound, build}
	waits := func(arm Expr) bool {
		_, text := arm.(*pendingString)
		return arm.Type().Kind == pending && !text
	}
	if slices.ContainsFunc(arms, waits) && !slices.ContainsFunc(arms, isBad) {
		return e
	}
	return b.convertArms(e, b.settledType(e))
}

// eachArm calls visit in the scope of each arm, where its closures are checked.
func (b *body) eachArm(e *pendingChoice, visit func(arm Expr)) {
	for i, arm := range e.arms {
		mark := b.open(arm.Pos())
		if e.bound != nil {
			for _, l := range e.bound[i] {
				b.declare(l)
			}
		}
		visit(arm)
		b.close(mark)
	}
}

// choiceType returns the type of the first arm that has one, or the common type
// of numbers, or nil.
func (b *body) choiceType(e *pendingChoice) (t *Type) {
	b.eachArm(e, func(arm Expr) {
		if t != nil && arm.Type().Kind == pending {
			return
		}
		switch own := b.naturalType(arm); {
		case own == nil:
		case t == nil || own.Kind == Invalid:
			t = own
		case own != t && own.Kind.IsNumber() && t.Kind.IsNumber():
			t = commonType(t, own)
		}
	})
	return t
}

func (b *body) choiceRank(e *pendingChoice, t *Type) (worst rank) {
	b.eachArm(e, func(arm Expr) { worst = max(worst, b.rank(arm, t)) })
	return worst
}

// convertArms finishes e with the type t, and reports each arm that does not fit.
func (b *body) convertArms(e *pendingChoice, t *Type) Expr {
	var arms []Expr
	b.eachArm(e, func(arm Expr) {
		arms = append(arms, b.coerce(arm, t, func() *report {
			return b.errorf(arm.Pos(), "this arm has type '%s', but the result has type '%s'", b.describeType(arm), t)
		}))
	})
	return b.label(e.build(Typed{e.Span, t}, arms), b.labelsOf(arms[0]))
}
