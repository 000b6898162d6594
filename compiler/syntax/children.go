package syntax

// Children returns the statements and expressions directly within a statement or an
// expression, in source order. A match's arms count as nodes. Compile-time blocks have none.
func Children(node Node) []Node {
	switch n := node.(type) {
	case *Block:
		return nodes(n.Stmts...)
	case *Var:
		return nodes(n.Value)
	case *ExprStmt:
		return nodes(n.X)
	case *Destructure:
		return nodes(n.Value)
	case *Return:
		return nodes(n.Value)
	case *If:
		return nodes[Node](n.Cond, n.Then, n.Else)
	case *While:
		return nodes[Node](n.Cond, n.Body)
	case *For:
		return nodes[Node](n.X, n.Body)
	case *With:
		return nodes[Node](n.X, n.Body, n.Else)
	case *MatchStmt:
		return append(nodes(n.X), nodes(n.Arms...)...)
	case *MatchExpr:
		return append(nodes(n.X), nodes(n.Arms...)...)
	case *Arm:
		return nodes[Node](n.Guard, n.Body, n.Value)
	case *Closure:
		return nodes[Node](n.Body, n.Value)
	case Expr:
		return nodes(operands(n)...)
	}
	return nil
}

func operands(e Expr) (list []Expr) {
	switch e := e.(type) {
	case *Interpolation:
		for _, part := range e.Parts {
			list = append(list, part.X)
		}
	case *MapLit:
		for i := range e.Keys {
			list = append(list, e.Keys[i], e.Values[i])
		}
	case *Call:
		list = append(list, e.Fun)
		for _, arg := range e.Args {
			list = append(list, arg.Value)
		}
	case *TupleLit:
		return e.Elems
	case *ArrayLit:
		return e.Elems
	case *Member:
		return []Expr{e.X}
	case *TupleIndex:
		return []Expr{e.X}
	case *Paren:
		return []Expr{e.X}
	case *Try:
		return []Expr{e.X}
	case *Unary:
		return []Expr{e.X}
	case *IncDec:
		return []Expr{e.X}
	case *Cast:
		return []Expr{e.X}
	case *Is:
		return []Expr{e.X}
	case *Index:
		return []Expr{e.X, e.Index}
	case *Binary:
		return []Expr{e.X, e.Y}
	case *Range:
		return []Expr{e.Low, e.High}
	case *Assign:
		return []Expr{e.Target, e.Value}
	case *Conditional:
		return []Expr{e.Cond, e.Then, e.Else}
	}
	return list
}

// nodes returns those of its arguments that are present.
func nodes[N Node](optional ...N) (present []Node) {
	for _, n := range optional {
		if node := Node(n); node != nil && node != Node((*Block)(nil)) {
			present = append(present, node)
		}
	}
	return present
}
