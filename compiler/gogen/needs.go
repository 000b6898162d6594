package gogen

import "pepcheck/internal/ir"

// A need says what a function needs from its callers.
type need struct {
	reached bool // after inlining, it has a caller, or an object is made that it is a method of
	thread  bool // it or a function that it calls uses the running thread
	depth   bool // it can reach a recursion
}

// analyse fills in g.needs from the call graph.
func (g *generator) analyse() {
	g.needs = make([]need, len(g.bodies))
	graph := newCallGraph(g)

	work := []int{g.program.Init.ID, g.program.Main.ID}
	for _, global := range g.program.Globals {
		if global.Initial != nil {
			work = appendMethods(work, global.Initial.Static)
		}
	}
	flood(work, graph.reaches, func(id int) *bool { return &graph.needs[id].reached })
	flood(graph.threaded, graph.callers, func(id int) *bool { return &graph.needs[id].thread })

	// What is left after removing the nodes without callees, again and again, can
	// reach a cycle.
	left := make([]int, len(graph.callees))
	work = nil
	for id, callees := range graph.callees {
		if left[id] = len(callees); left[id] == 0 {
			work = append(work, id)
		}
	}
	for i := 0; i < len(work); i++ {
		for _, caller := range graph.callers[work[i]] {
			if left[caller]--; left[caller] == 0 {
				work = append(work, caller)
			}
		}
	}
	for id := range g.needs {
		g.needs[id] = graph.needs[id]
		g.needs[id].depth = left[id] > 0
	}
}

// appendMethods appends the functions that an interface can call on an object of
// type t, which may be nil.
func appendMethods(ids []int, t *ir.Type) []int {
	if t != nil && t.Invoke != nil {
		ids = append(ids, t.Invoke.ID)
	}
	if t != nil && t.Drop != nil {
		ids = append(ids, t.Drop.ID)
	}
	return ids
}

// flood sets the flag of every node that the edges lead to from work.
func flood(work []int, edges [][]int, flag func(int) *bool) {
	for i := 0; i < len(work); i++ {
		if set := flag(work[i]); !*set {
			*set = true
			work = append(work, edges[work[i]]...)
		}
	}
}

// A callGraph has a node for each function, by ID, and then one for each way of
// calling through an interface, which keeps the edges linear in the program.
type callGraph struct {
	callees, callers [][]int
	reaches          [][]int // by function: those that it names, and the methods of what it makes
	needs            []need
	threaded         []int // the functions that use the thread themselves

	drop    int           // the node for releasing an Any or Function
	invokes map[shape]int // the node for invoking each shape of Function
}

// A shape is a coarse signature: equal signatures have equal shapes.
type shape struct {
	arity       int
	first, last ir.Kind
	result      ir.Kind
}

func shapeOf(params []*ir.Type, result *ir.Type) (s shape) {
	if s.arity = len(params); s.arity > 0 {
		s.first, s.last = params[0].Kind, params[s.arity-1].Kind
	}
	if result != nil {
		s.result = result.Kind
	}
	return s
}

func newCallGraph(g *generator) *callGraph {
	c := &callGraph{reaches: make([][]int, len(g.bodies)), invokes: map[shape]int{}}
	for range g.bodies {
		c.node()
	}
	c.drop = c.node()
	for _, t := range g.program.Types {
		if t.Drop != nil {
			c.edge(c.drop, t.Drop.ID)
		}
		if fn := t.Invoke; fn != nil {
			c.edge(c.invoke(paramTypes(fn)[1:], fn.Result), fn.ID)
		}
	}
	for id, fn := range g.bodies {
		ir.Walk(fn.Body, func(s ir.Stmt) { c.statement(id, s) })
		if g.Debug && !fn.Library { // rt.Line takes the thread and, as a recursion does, the depth
			c.threaded = append(c.threaded, id)
			c.edge(id, id)
		}
	}
	return c
}

func (c *callGraph) statement(id int, s ir.Stmt) {
	ir.Operands(s, func(operand *ir.Operand) {
		if constant, ok := (*operand).(*ir.Const); ok {
			c.reaches[id] = appendMethods(c.reaches[id], constant.Static)
		}
	})
	switch s := s.(type) {
	case *ir.New:
		c.reaches[id] = appendMethods(c.reaches[id], s.Dst.Type)
	case *ir.Call:
		c.edge(id, s.Func.ID)
		c.reaches[id] = append(c.reaches[id], s.Func.ID)
	case *ir.Invoke:
		t := s.F.OperandType()
		c.edge(id, c.invoke(t.Params, t.Result))
	case *ir.Release:
		if t := s.X.OperandType(); t.Counted && isInterface(t) {
			c.edge(id, c.drop)
		} else if t.Drop != nil {
			c.edge(id, t.Drop.ID)
			c.reaches[id] = append(c.reaches[id], t.Drop.ID)
		}
	}
	if usesThread(s) {
		c.threaded = append(c.threaded, id)
	}
}

// usesThread reports whether the code for s itself may mention _t.
func usesThread(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Invoke:
		return true
	case *ir.Release:
		t := s.X.OperandType()
		return t.Counted && (t.Shared || isInterface(t))
	case *ir.Builtin:
		return builtinUsesThread(s.Op)
	}
	place := ir.PlaceOf(s)
	return place != nil && place.Global != nil && place.Global.ThreadLocal
}

func (c *callGraph) node() int {
	c.callees, c.callers, c.needs = append(c.callees, nil), append(c.callers, nil), append(c.needs, need{})
	return len(c.needs) - 1
}

func (c *callGraph) edge(caller, callee int) {
	c.callees[caller], c.callers[callee] = append(c.callees[caller], callee), append(c.callers[callee], caller)
}

func (c *callGraph) invoke(params []*ir.Type, result *ir.Type) int {
	key := shapeOf(params, result)
	if _, ok := c.invokes[key]; !ok {
		c.invokes[key] = c.node()
	}
	return c.invokes[key]
}
