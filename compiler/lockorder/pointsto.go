package lockorder

import (
	"slices"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// Budgets that keep the analysis linear in the size of the program.
const (
	maxObjectsPerCell = 64
	maxFramesPerFunc  = 64
	maxFrames         = 20_000 // past either, a function's other callers share one frame
	maxRecursion      = 32     // how many callers back a call is recognised as recursive
)

// An object stands for all that one expression makes in one frame.
type object struct {
	id     int
	typ    *types.Type
	name   string // of the variable that it was made for, if any
	frame  *frame
	inLoop bool

	fields   map[*types.Field]*cell // the key nil is what a container or lock holds
	fn       *types.Func            // of a closure, with captures
	captures []*cell
	origin   *event // that made a guard or a thread
	bounded  bool   // a channel whose senders may wait
	written  bool   // a lock that is ever taken exclusively
}

// isUnique reports whether the object stands for only one at run time.
func (o *object) isUnique() bool { return !o.inLoop && !o.frame.repeats }

func (o *object) field(f *types.Field) *cell {
	if o.fields == nil {
		o.fields = map[*types.Field]*cell{}
	}
	if o.fields[f] == nil {
		o.fields[f] = &cell{}
	}
	return o.fields[f]
}

// A cell is the objects that a variable, field or expression may refer to. A
// nil cell is empty for good, and stands for a value of an untracked type.
type cell struct {
	objects  []*object
	watchers []func(*object)
}

func (c *cell) all() []*object {
	if c == nil {
		return nil
	}
	return c.objects
}

// only returns the cell's object if it has exactly one, or else nil.
func (c *cell) only() *object {
	if len(c.all()) != 1 {
		return nil
	}
	return c.objects[0]
}

func (c *cell) overlaps(other *cell) bool {
	return slices.ContainsFunc(c.all(), func(o *object) bool { return slices.Contains(other.all(), o) })
}

func anyTracked(cells []*cell) bool {
	return slices.ContainsFunc(cells, func(c *cell) bool { return c != nil })
}

// A frame is a function, as called from some places.
type frame struct {
	fn      *types.Func // nil for the initialisers of module variables
	inputs  []*cell     // one for each of inputs(fn)
	result  *cell
	events  []*event // in source order
	callers []*event // the first made the frame
	repeats bool     // it may run more than once
	matters bool     // it may acquire or wait, itself or in a callee

	holdings int // how many it has been entered with
}

// An event is something that a frame does.
type event struct {
	primitive
	frame   *frame
	at      source.Span
	subject types.Expr // the receiver
	objects *cell      // what that may be
	targets []*frame   // that a call, spawn or once runs
	held    *scope
	inLoop  bool
}

// A scope is a with block of one frame, or the function run by a Once.
type scope struct {
	guards *cell
	outer  *scope
}

// A graph is all the frames of one process.
type graph struct {
	frames  []*frame
	entries []*frame
	globals map[*types.Global]*cell
	tracked map[*types.Type]bool
	funcs   map[*types.Func]*funcFrames
	objects int
	pending []delivery
}

type funcFrames struct {
	count  int
	shared *frame
}

type delivery struct {
	to     func(*object)
	object *object
}

func buildGraph(program *types.Program, entries []*types.Func, tracked map[*types.Type]bool) *graph {
	g := &graph{globals: map[*types.Global]*cell{}, tracked: tracked, funcs: map[*types.Func]*funcFrames{}}
	start := &frame{}
	g.frames, g.entries = []*frame{start}, []*frame{start}
	w := &walker{graph: g, frame: start, locals: map[*types.Local]*cell{}}
	for _, global := range program.Globals {
		if global.Init != nil {
			g.flow(w.named(global.Name, global.Init), g.global(global))
		}
	}
	for _, f := range entries {
		g.entries = append(g.entries, g.sharedFrame(f))
	}
	g.deliver()
	for walked := 1; walked < len(g.frames); walked++ {
		w.body(g.frames[walked])
		g.deliver()
	}
	g.summarise()
	return g
}

// deliver shows the watchers their objects, until nothing is pending.
func (g *graph) deliver() {
	for i := 0; i < len(g.pending); i++ {
		g.pending[i].to(g.pending[i].object)
	}
	g.pending = g.pending[:0]
}

// tracks reports whether a value of type t can lead to a lock, a thread or code.
func (g *graph) tracks(t *types.Type) bool {
	return t != nil && t.Kind > types.F64 && t.ReachesAvoiding(g.tracked, func(t *types.Type) bool {
		return t.Kind == types.Function || t.Kind == types.Trait || t.Library && isSynchroniser(t.Name)
	}, isPlumbing)
}

// cellFor returns a new cell, or nil if t is not tracked.
func (g *graph) cellFor(t *types.Type) *cell {
	if !g.tracks(t) {
		return nil
	}
	return &cell{}
}

func (g *graph) global(v *types.Global) *cell {
	if g.globals[v] == nil {
		g.globals[v] = g.cellFor(v.Type)
	}
	return g.globals[v]
}

func (g *graph) add(c *cell, o *object) {
	if c == nil || len(c.objects) == maxObjectsPerCell || slices.Contains(c.objects, o) {
		return
	}
	c.objects = append(c.objects, o)
	for _, watcher := range c.watchers {
		g.pending = append(g.pending, delivery{watcher, o})
	}
}

// watch calls visit once for each object that is ever in the cell.
func (g *graph) watch(c *cell, visit func(*object)) {
	if c == nil {
		return
	}
	c.watchers = append(c.watchers, visit)
	for _, o := range c.objects {
		g.pending = append(g.pending, delivery{visit, o})
	}
}

func (g *graph) flow(from, to *cell) {
	if to != nil {
		g.watch(from, func(o *object) { g.add(to, o) })
	}
}

func (g *graph) load(owners *cell, f *types.Field, t *types.Type) *cell {
	loaded := g.cellFor(t)
	if loaded != nil {
		g.watch(owners, func(o *object) { g.flow(o.field(f), loaded) })
	}
	return loaded
}

func (g *graph) store(owners *cell, f *types.Field, value *cell) {
	if value != nil {
		g.watch(owners, func(o *object) { g.flow(value, o.field(f)) })
	}
}

// inputs returns a function's receiver and parameters, or a closure's parameters and captures.
func inputs(f *types.Func) []*types.Local { return append(tree.Operands(f), f.Captures...) }

func (g *graph) newFrame(f *types.Func) *frame {
	locals := inputs(f)
	fr := &frame{fn: f, inputs: make([]*cell, len(locals)), result: g.cellFor(f.Result)}
	for i, input := range locals {
		fr.inputs[i] = g.cellFor(input.Type)
	}
	g.frames = append(g.frames, fr)
	return fr
}

func (g *graph) framesOf(f *types.Func) *funcFrames {
	frames := g.funcs[f]
	if frames == nil {
		frames = &funcFrames{}
		g.funcs[f] = frames
	}
	return frames
}

func (g *graph) sharedFrame(f *types.Func) *frame {
	frames := g.framesOf(f)
	if frames.shared == nil {
		frames.shared = g.newFrame(f)
	}
	return frames.shared
}

// frameFor chooses the frame in which an event runs a function.
func (g *graph) frameFor(e *event, f *types.Func, args []*cell) *frame {
	frames := g.framesOf(f)
	dependsOnCaller := g.tracks(f.Result) || anyTracked(args)
	if !dependsOnCaller || frames.count == maxFramesPerFunc || len(g.frames) >= maxFrames {
		return g.sharedFrame(f)
	}
	if frames.count > 0 || frames.shared != nil {
		for _, caller := range e.frame.stack(maxRecursion, true) {
			if caller.fn == f {
				return caller
			}
		}
	}
	frames.count++
	return g.newFrame(f)
}

// stack returns at most n of the frame and its first callers, innermost first,
// up to the start of the thread or, if throughSpawns, of the process.
func (f *frame) stack(n int, throughSpawns bool) []*frame {
	stack := []*frame{f}
	for len(stack) < n && len(f.callers) > 0 && (throughSpawns || f.callers[0].action != spawn) {
		if f = f.callers[0].frame; slices.Contains(stack, f) {
			break
		}
		stack = append(stack, f)
	}
	return stack
}

// run makes an event run a function.
func (g *graph) run(e *event, f *types.Func, args []*cell, result *cell) {
	if f.Body == nil {
		return
	}
	callee := g.frameFor(e, f, args)
	e.targets, callee.callers = append(e.targets, callee), append(callee.callers, e)
	for i, arg := range args {
		g.flow(arg, callee.inputs[i])
	}
	g.flow(callee.result, result)
}

// runValue makes an event run each function that a value may be.
func (g *graph) runValue(e *event, functions *cell, args []*cell, result *cell) {
	g.watch(functions, func(o *object) {
		if o.fn != nil && len(o.fn.Params) == len(args) {
			g.run(e, o.fn, slices.Concat(args, o.captures), result)
		}
	})
}

// summarise sets the properties that need the whole graph.
func (g *graph) summarise() {
	for _, f := range g.frames {
		if len(f.callers) > 1 || len(f.callers) == 1 && f.callers[0].inLoop {
			f.markRepeats()
		}
		for _, e := range f.events {
			if e.acquires() || e.waits() {
				f.markMatters()
			}
			if (e.acquires() || e.action == tryLock) && !e.shared {
				for _, o := range e.objects.all() {
					o.written = true
				}
			}
		}
	}
}

func (f *frame) markRepeats() {
	if f.repeats {
		return
	}
	f.repeats = true
	for _, e := range f.events {
		for _, target := range e.targets {
			target.markRepeats()
		}
	}
}

func (f *frame) markMatters() {
	if f.matters {
		return
	}
	f.matters = true
	for _, e := range f.callers {
		e.frame.markMatters()
	}
}
