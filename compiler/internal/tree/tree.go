// Package tree knows the shape of the typed tree, for the passes that read it. A pass
// handles the nodes that mean something to it and leaves the rest to Children, so it
// cannot miss what is inside a kind of node that is added later.
//
// Two of those passes follow references, and each has an analysis of its own because
// they ask opposite questions. Package safety must show that two values never share an
// object, or refuse the program. Its answer is part of the language, so it may have no
// budget and may not depend on a function's callers: it unites regions, without regard
// to fields, and sums each function up once. Package lockorder must tell locks apart,
// which unification would merge as soon as two of them meet in one structure. It keeps
// sets of objects for each field and chain of calls, under budgets that drop objects,
// which only a warning can afford. Nor do they follow the same values: safety ignores
// every thread-safe one, and locks are thread-safe. A test in package compiler sends a
// value through each construct and holds both to following it.
package tree

import (
	"slices"

	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// A Node is a types.Stmt or a types.Expr.
type Node interface{ Pos() source.Span }

// Walk calls visit for n, which may be nil, and for every node inside it. It does not
// enter the functions that closures are made of.
func Walk(n Node, visit func(Node)) {
	if isPresent(n) {
		visit(n)
		Children(n, func(child Node) { Walk(child, visit) })
	}
}

// Children calls visit for each node directly inside n, the tests of its patterns
// included. The order is that of evaluation, except that arguments come in the order
// of their parameters.
func Children(n Node, visit func(Node)) {
	switch n := n.(type) {
	case *types.FieldRef:
		visit(n.X)
	case *types.Make:
		each(visit, n.Args...)
	case *types.Call:
		each(visit, n.Args...)
	case *types.New:
		each(visit, n.Args...)
	case *types.Dispatch:
		each(visit, n.Args...)
	case *types.Invoke:
		visit(n.F)
		each(visit, n.Args...)
	case *types.Closure:
		each(visit, n.Captures...)
	case *types.Convert:
		visit(n.X)
	case *types.Unary:
		visit(n.X)
	case *types.Binary:
		each[Node](visit, n.X, n.Y)
	case *types.Cond:
		each[Node](visit, n.If, n.Then, n.Else)
	case *types.Assign:
		each[Node](visit, n.Value, n.Target)
	case *types.Seq:
		each(visit, n.Stmts...)
		visit(n.Value)
	case *types.Is:
		visit(n.X)
		tests(visit, n.Pattern)
	case *types.MatchExpr:
		match(visit, n.Subject, n.Arms)
	case *types.Block:
		each(visit, n.Stmts...)
	case *types.Let:
		visit(n.Value)
	case *types.Eval:
		visit(n.X)
	case *types.If:
		each[Node](visit, n.Cond, n.Then, n.Else)
	case *types.While:
		each[Node](visit, n.Cond, n.Body)
	case *types.Return:
		each(visit, n.Value)
	case *types.Match:
		match(visit, n.Subject, n.Arms)
	case *types.With:
		each[Node](visit, n.Init, n.Enter, n.Body, n.Else, n.Exit)
	}
}

func isPresent(n Node) bool { return n != nil && n != (*types.Block)(nil) }

func each[N Node](visit func(Node), nodes ...N) {
	for _, n := range nodes {
		if isPresent(n) {
			visit(n)
		}
	}
}

func match(visit func(Node), subject types.Expr, arms []*types.Arm) {
	visit(subject)
	for _, arm := range arms {
		for _, p := range arm.Patterns {
			tests(visit, p)
		}
		each[Node](visit, arm.Guard, arm.Body, arm.Value)
	}
}

func tests(visit func(Node), p types.Pattern) {
	Binds(p, func(b *types.Bind) { each(visit, b.Test) })
}

// Binds calls visit for each leaf of a pattern.
func Binds(p types.Pattern, visit func(*types.Bind)) {
	switch p := p.(type) {
	case *types.Bind:
		visit(p)
	case *types.Parts:
		for _, field := range p.Fields {
			Binds(field, visit)
		}
	case *types.Downcast:
		Binds(p.Then, visit)
	}
}

// Operands returns a function's receiver, if it has one, and its parameters.
func Operands(f *types.Func) []*types.Local {
	if f.This == nil {
		return slices.Clip(f.Params)
	}
	return append([]*types.Local{f.This}, f.Params...)
}
