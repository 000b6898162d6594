package lockorder

import (
	"slices"
	"strings"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
)

// A walker reads a frame's body once, recording its events and how objects flow.
type walker struct {
	*graph
	frame  *frame
	locals map[*types.Local]*cell
	held   *scope
	inLoop bool
}

func (w *walker) body(f *frame) {
	if w.frame = f; len(w.locals) > 8 {
		w.locals = map[*types.Local]*cell{} // clearing takes as long as the map has ever been
	}
	clear(w.locals)
	for i, input := range inputs(f.fn) {
		if c := f.inputs[i]; c != nil {
			w.locals[input] = c
		}
	}
	w.block(f.fn.Body)
}

func (w *walker) local(v *types.Local) *cell {
	c := w.locals[v]
	if c == nil {
		if c = w.cellFor(v.Type); c != nil {
			w.locals[v] = c
		}
	}
	return c
}

func (w *walker) block(b *types.Block) {
	if b != nil {
		w.visit(b)
	}
}

// visit reads a node whose value, if it has one, goes nowhere.
func (w *walker) visit(n tree.Node) {
	switch s := n.(type) {
	case *types.Let:
		w.flow(w.named(s.Local.Name, s.Value), w.local(s.Local))
	case *types.While:
		inLoop := w.inLoop
		w.inLoop = true
		tree.Children(s, w.visit)
		w.inLoop = inLoop
	case *types.Return:
		w.flow(w.eval(s.Value), w.frame.result)
	case *types.Match:
		w.arms(s.Subject, s.Arms, nil)
	case *types.With:
		w.flow(w.eval(s.Init), w.local(s.Scope))
		w.flow(w.eval(s.Enter), w.local(s.Bound))
		w.held = &scope{w.local(s.Scope), w.held}
		w.block(s.Body)
		w.held = w.held.outer
		w.block(s.Else)
	case types.Expr:
		w.eval(s)
	default:
		tree.Children(s, w.visit)
	}
}

func (w *walker) arms(subject types.Expr, arms []*types.Arm, result *cell) *cell {
	value := w.eval(subject)
	for _, arm := range arms {
		for _, p := range arm.Patterns {
			w.bind(p, value, subject.Type())
		}
		w.eval(arm.Guard)
		w.block(arm.Body)
		w.flow(w.eval(arm.Value), result)
	}
	return result
}

func (w *walker) bind(p types.Pattern, value *cell, t *types.Type) {
	switch p := p.(type) {
	case *types.Bind:
		if p.Local != nil {
			w.flow(value, w.local(p.Local))
		}
		w.eval(p.Test)
	case *types.Parts:
		fields := t.Fields
		if p.Case != nil {
			fields = p.Case.Fields
		}
		for i, part := range p.Fields {
			w.bind(part, w.load(value, fields[i], fields[i].Type), fields[i].Type)
		}
	case *types.Downcast:
		w.bind(p.Then, value, p.Type)
	}
}

// make returns a new object, and a cell that holds it.
func (w *walker) make(t *types.Type) (*object, *cell) {
	w.objects++
	o := &object{id: w.objects, typ: t, frame: w.frame, inLoop: w.inLoop}
	return o, &cell{objects: []*object{o}}
}

// named evaluates a variable's initialiser, and names what that constructs.
func (w *walker) named(name string, x types.Expr) *cell {
	c := w.eval(x)
	if _, constructs := x.(*types.New); constructs && c != nil {
		c.only().name = name
	}
	return c
}

func (w *walker) evalAll(list []types.Expr) []*cell {
	cells := make([]*cell, len(list))
	for i, x := range list {
		cells[i] = w.eval(x)
	}
	return cells
}

// eval returns what an expression, which may be nil, can refer to.
func (w *walker) eval(x types.Expr) *cell {
	switch x := x.(type) {
	case *types.Const:
		if x.T.Value && w.tracks(x.T) { // its fields can be assigned
			_, c := w.make(x.T)
			return c
		}
	case *types.LocalRef:
		return w.local(x.Local)
	case *types.GlobalRef:
		return w.global(x.Global)
	case *types.FieldRef:
		return w.load(w.eval(x.X), x.Field, x.T)
	case *types.Make:
		return w.record(x)
	case *types.Call:
		return w.call(x)
	case *types.New:
		return w.construct(x)
	case *types.Dispatch:
		return w.dispatch(x)
	case *types.Invoke:
		functions, args, result := w.eval(x.F), w.evalAll(x.Args), w.cellFor(x.T)
		w.runValue(w.event(primitive{action: call}, x), functions, args, result)
		return result
	case *types.Closure:
		o, c := w.make(x.T)
		o.fn, o.captures = x.Func, w.evalAll(x.Captures)
		return c
	case *types.Convert:
		c := w.eval(x.X)
		if x.T.Kind == types.Trait && !w.tracks(x.X.Type()) { // its type now decides calls
			_, c = w.make(x.X.Type())
		}
		return c
	case *types.Cond:
		result := w.cellFor(x.T)
		w.eval(x.If)
		w.flow(w.eval(x.Then), result)
		w.flow(w.eval(x.Else), result)
		return result
	case *types.Assign:
		value := w.eval(x.Value)
		if field, ok := x.Target.(*types.FieldRef); ok {
			w.store(w.eval(field.X), field.Field, value)
		} else {
			w.flow(value, w.eval(x.Target))
		}
		return value
	case *types.Seq:
		for _, s := range x.Stmts {
			w.visit(s)
		}
		return w.eval(x.Value)
	case *types.Is:
		w.bind(x.Pattern, w.eval(x.X), x.X.Type())
	case *types.MatchExpr:
		return w.arms(x.Subject, x.Arms, w.cellFor(x.T))
	default:
		tree.Children(x, w.visit)
	}
	return nil
}

func (w *walker) record(x *types.Make) *cell {
	values := w.evalAll(x.Args)
	if !w.tracks(x.T) {
		return nil
	}
	fields := x.T.Fields
	if x.Case != nil {
		fields = x.Case.Fields
	}
	_, c := w.make(x.T)
	for i, value := range values {
		w.store(c, fields[i], value)
	}
	return c
}

func (w *walker) event(p primitive, x types.Expr) *event {
	e := &event{primitive: p, frame: w.frame, at: x.Pos(), held: w.held, inLoop: w.inLoop}
	w.frame.events = append(w.frame.events, e)
	return e
}

func (w *walker) construct(x *types.New) *cell {
	args := w.evalAll(x.Args)
	var this *cell
	if w.tracks(x.T) {
		var o *object
		o, this = w.make(x.T)
		if x.T.Library && x.T.Name == "Channel" {
			capacity, constant := x.Args[0].(*types.Const)
			o.bounded = !constant || capacity.Bits != 0
		}
	}
	if isLock(x.T) || x.T.Library && x.T.Name == "Condition" {
		for _, arg := range args { // the value, a Lazy's initialiser or a Condition's mutex
			w.store(this, nil, arg)
		}
	} else if !w.isSealed(x.Constructor, args) {
		w.run(w.event(primitive{action: call}, x), x.Constructor, append([]*cell{this}, args...), nil)
	}
	return this
}

func (w *walker) dispatch(x *types.Dispatch) *cell {
	args, result := w.evalAll(x.Args), w.cellFor(x.T)
	e := w.event(primitive{action: call}, x)
	receivers := map[*types.Type]*cell{}
	w.watch(args[0], func(o *object) {
		if receivers[o.typ] == nil {
			receivers[o.typ] = &cell{}
			if impl := x.Method.Impl(o.typ); impl != nil {
				w.run(e, impl, append([]*cell{receivers[o.typ]}, args[1:]...), result)
			}
		}
		w.add(receivers[o.typ], o)
	})
	return result
}

func (w *walker) call(x *types.Call) *cell {
	args := w.evalAll(x.Args)
	if x.Func.Intrinsic {
		return w.intrinsic(x, args)
	}
	p := primitiveOf(x.Func)
	switch {
	case p.action == spawn, x.Func.Library && x.Func.Name == "_start_job": // a job reaches its worker in ways too many to follow
		return w.spawn(x, args[0])
	case p.action == enter:
		result := w.cellFor(x.T)
		w.watch(args[0], func(guard *object) {
			if guard.origin != nil {
				w.flow(w.load(guard.origin.objects, nil, x.T), result)
			}
		})
		return result
	case p.action == nothing || !x.Span.IsValid() || x.Span.File.Library: // the library's own locking is trusted
	case isLock(x.Func.Owner):
		return w.acquire(w.eventOn(p, x, args[0]), x, args)
	case x.Func.Owner.Name == "ChannelIterator":
		channel := x.Func.Owner.Fields[0]
		w.eventOn(p, x, w.load(args[0], channel, channel.Type))
	default:
		w.eventOn(p, x, args[0])
	}
	result := w.cellFor(x.T)
	if result != nil || !w.isSealed(x.Func, args[len(args)-len(x.Func.Params):]) {
		w.run(w.event(primitive{action: call}, x), x.Func, args, result)
	}
	return result
}

// isSealed reports whether a call of f with these arguments, of which the receiver
// is not one, stays within the library, whose own locking is trusted. Such a call
// is not followed if its result is not tracked either.
func (w *walker) isSealed(f *types.Func, args []*cell) bool {
	switch {
	case f.Attributes.Has("__Sealed"):
		return true
	case !f.Library || anyTracked(args) || slices.ContainsFunc(f.TypeArgs, mentionsUser):
		return false
	case f.Owner != nil && mentionsUser(f.Owner) && !ofSynchroniser(f): // which calls no method of what it holds
		return false
	}
	return !w.tracksReceiver(f)
}

// tracksReceiver reports whether a function of the library can get at a tracked value through its receiver.
func (g *graph) tracksReceiver(f *types.Func) bool {
	if ofSynchroniser(f) {
		return slices.ContainsFunc(f.Owner.Args, g.tracks)
	}
	return g.tracks(f.Owner)
}

// mentionsUser reports whether code that is given a t could call the user's.
func mentionsUser(t *types.Type) bool {
	return t.Kind > types.F64 && (!t.Library || slices.ContainsFunc(t.Args, mentionsUser))
}

func (w *walker) eventOn(p primitive, x *types.Call, objects *cell) *event {
	e := w.event(p, x)
	e.subject, e.objects = x.Args[0], objects
	return e
}

func (w *walker) spawn(x *types.Call, body *cell) *cell {
	thread, c := w.make(x.T)
	thread.origin = w.event(primitive{action: spawn}, x)
	w.runValue(thread.origin, body, nil, nil)
	return c
}

// acquire gives the result of a method that takes a lock.
func (w *walker) acquire(e *event, x *types.Call, args []*cell) *cell {
	guard, guards := w.make(x.T)
	guard.origin = e
	switch e.action {
	case replace:
		w.store(args[0], nil, args[1])
		return w.load(args[0], nil, x.T)
	case once:
		body, result := &cell{}, w.cellFor(x.T)
		w.watch(args[0], func(lazy *object) { w.flow(lazy.field(nil), body) })
		for _, given := range args[1:] {
			w.flow(given, body)
		}
		run := w.event(primitive{action: call}, x)
		run.held = &scope{guards, w.held}
		w.runValue(run, body, nil, result)
		return result
	}
	return guards
}

// intrinsic treats each built-in type as a container with one slot.
func (w *walker) intrinsic(x *types.Call, args []*cell) *cell {
	var container *cell
	switch name := x.Func.Name; {
	case name == "move" || name == "copy" || name == "__once":
		return args[0]
	case name == "__spawn" || name == "__fiber_new":
		return w.spawn(x, args[0])
	case name == "__buffer_copy":
		w.watch(args[2], func(from *object) { w.store(args[0], nil, from.field(nil)) })
		return nil
	case strings.HasSuffix(name, "_new") && w.tracks(x.T):
		_, container = w.make(x.T)
		for _, arg := range args {
			w.store(container, nil, arg)
		}
		return container
	case len(args) > 0 && x.Args[0].Type().Kind == types.Builtin:
		container = args[0]
		for _, arg := range args[1:] {
			w.store(container, nil, arg)
		}
	}
	return w.load(container, nil, x.T)
}
