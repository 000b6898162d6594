package bytecode

import (
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// A shape is what kind of thing a heap object is.
type shape uint8

const (
	ShapeObject shape = iota
	ShapeArray
	ShapeStack
	ShapeTimer
	ShapeClock
	ShapeCondition // this and the rest are numbered in a World
	ShapeAtomic
	ShapeLock
	ShapeCell
	ShapeThread
)

// A Layout describes the heap objects of one type.
type Layout struct {
	ID      int32
	Shape   shape
	Type    *ir.Type // nil for the machine's own
	Size    int      // in words; for an array, of one element
	Refs    []int32  // the words that hold references or text; for an array, in one element
	fields  []int32  // where each field of typ starts
	Shared  bool     // several threads may reach it
	Counted bool
	Array   *Layout // a Buffer's elements
	Past    *Layout // a copy of an Atomic, for its history
	Invoke  *Function
	Drop    *Function
}

// maxValueWords bounds the size of a tuple or [Value] struct, which can double
// with each level of nesting.
const maxValueWords = 1 << 14

// Mutable reports whether an object that threads share can still change.
func (l *Layout) Mutable(header word) bool {
	return l.Counted || header&mem.FlagOpen != 0 || l.Shape != ShapeObject
}

func (l *Layout) Numbered() bool { return l.Shape >= ShapeCondition || l.Counted && l.Shared }

// words returns, for each word of a value of type t, whether it is a reference.
func (c *compiler) words(t *ir.Type) []bool {
	switch {
	case t == nil:
		return nil
	case t.Kind == ir.Text || t.Kind.IsReference():
		return oneRef
	case t.Kind != ir.Record:
		return oneScalar
	}
	words, ok := c.flattened[t]
	if !ok {
		for _, f := range t.Fields {
			words = append(words, c.words(f.Type)...)
			if len(words) > maxValueWords {
				panic(&Limit{Reason: "a value of type '" + t.Name + "' is larger than 128 KiB"})
			}
		}
		c.flattened[t] = words
	}
	return words
}

var (
	oneRef    = []bool{true}
	oneScalar = []bool{false}
)

// offset returns where a field starts in a Record.
func (c *compiler) offset(t *ir.Type, field int) (offset int32) {
	for _, f := range t.Fields[:field] {
		offset += int32(len(c.words(f.Type)))
	}
	return offset
}

func (c *compiler) newLayout(shape shape, size int, refs ...int32) *Layout {
	l := &Layout{ID: int32(len(c.Layouts)), Shape: shape, Size: size, Refs: refs, Shared: shape >= ShapeClock}
	c.Layouts = append(c.Layouts, l)
	return l
}

// grow adds a value to l and returns where it starts.
func (l *Layout) grow(words []bool) int32 {
	start := int32(l.Size)
	for i, ref := range words {
		if ref {
			l.Refs = append(l.Refs, start+int32(i))
		}
	}
	l.Size += len(words)
	return start
}

// layoutOf returns the layout of the objects that references of type t point to.
// For a Record it is that of a box around it.
func (c *compiler) layoutOf(t *ir.Type) *Layout {
	if l := c.layoutByType[t]; l != nil {
		return l
	}
	var l *Layout
	switch t.Kind {
	case ir.Buffer:
		l = c.newLayout(ShapeObject, mem.BufferData+1, mem.BufferData)
		l.Array = c.newLayout(ShapeArray, 0)
		l.Array.grow(c.words(t.Elem))
		l.Array.Size = max(l.Array.Size, 1)
	case ir.Atomic:
		l = c.newLayout(ShapeAtomic, mem.AtomicValue)
		l.grow(c.words(t.Elem))
		l.Past = c.newLayout(ShapeObject, l.Size, l.Refs...)
	case ir.Lock:
		l = c.newLayout(ShapeLock, mem.LockPins+1, mem.OwnedValue, mem.LockPins)
	case ir.Cell:
		l = c.newLayout(ShapeCell, mem.OwnedValue+1, mem.OwnedValue)
	case ir.Condition:
		l = c.newLayout(ShapeCondition, mem.Identity+1)
	default:
		l = c.newLayout(ShapeObject, 1+int(mem.Truth(t.Counted)))
		l.Shared = t.Shared
		for _, f := range t.Fields {
			l.fields = append(l.fields, l.grow(c.words(f.Type)))
		}
	}
	c.layoutByType[t] = l
	l.Type, l.Counted = t, t.Counted
	if t.Invoke != nil {
		l.Invoke = c.function(t.Invoke)
	}
	if t.Drop != nil {
		l.Drop = c.function(t.Drop)
	}
	return l
}

// ownLayouts are the layouts of objects that no Pepper type describes.
type ownLayouts struct {
	Stack, Link, Pages, Timer, Clock, Fiber, Thread, Globals *Layout

	Words opaqueLayout
}

// GlobalsClock is the word of the module variables' object that holds the clock.
const GlobalsClock = 1

func (c *compiler) makeOwnLayouts() {
	c.Own = ownLayouts{
		Stack:   c.newLayout(ShapeStack, 0),
		Link:    c.newLayout(ShapeObject, mem.LinkMark+1, mem.LinkNext, mem.LinkObject, mem.LinkValue, mem.LinkFiber, mem.LinkPins),
		Pages:   c.newLayout(ShapeArray, 1, 0),
		Timer:   c.newLayout(ShapeTimer, mem.TimerDeadline+1),
		Clock:   c.newLayout(ShapeClock, mem.ClockStalled+1),
		Fiber:   c.newLayout(ShapeObject, mem.FiberBody+1, mem.FiberStack, mem.FiberName, mem.FiberAwaits),
		Globals: c.newLayout(ShapeObject, GlobalsClock+1, GlobalsClock),
		Thread: c.newLayout(ShapeThread, mem.ThreadLocals, mem.ThreadStack, mem.ThreadMessage, mem.ThreadHolds, mem.ThreadAsleep,
			mem.ThreadWaitsOn, mem.ThreadPins, mem.ThreadFiber, mem.ThreadParked, mem.ThreadCopies),
	}
	c.Own.Globals.Shared = true
	for _, g := range c.Source.Globals {
		owner := c.Own.Globals
		if g.ThreadLocal {
			owner = c.Own.Thread
		}
		c.globalOffsets = append(c.globalOffsets, owner.grow(c.words(g.Type)))
	}
	c.makeOpaqueLayout()
	c.ThreadTemplate = make([]word, c.Own.Thread.Size)
	c.ThreadTemplate[0] = Header(c.Own.Thread, c.Own.Thread.Size)
	for _, g := range c.Source.Globals {
		if g.ThreadLocal && g.Initial != nil && g.Type.Kind != ir.Record {
			c.ThreadTemplate[c.globalOffsets[g.ID]] = c.constantWord(g.Initial)
		}
	}
}

// Header returns word 0 of an object.
func Header(l *Layout, size int) word { return word(l.ID) | word(size)<<32 }

func (p *Program) LabelOf(object []word) Label {
	switch l := p.Layouts[object[0]&mem.LayoutMask]; {
	case l.Shape >= ShapeCondition:
		return p.Labels[object[mem.Identity]&mem.LowHalf]
	case l.Shape == ShapeClock:
		return Label{Name: "the clock"}
	case l.Type != nil:
		return Label{Name: l.Type.Name}
	}
	return Label{Name: "the module variables"}
}

// CanLeak reports whether objects of this layout need watching. The library's
// constructors are written not to race.
func (l *Layout) CanLeak() bool {
	return l.Shared && l.Shape == ShapeObject && (l.Type == nil || !l.Type.Library)
}

// Width returns the number of words in a value of type t.
func (p *Program) Width(t *ir.Type) (words int) {
	if t.Kind != ir.Record {
		return 1
	}
	for _, f := range t.Fields {
		words += p.Width(f.Type)
	}
	return words
}

// EachObject visits the objects of a heap or image, garbage included.
func (p *Program) EachObject(heap []word, visit func(at int, l *Layout)) {
	for at := 1; at < len(heap); {
		l := p.Layouts[heap[at]&mem.LayoutMask]
		visit(at, l)
		if l.Shape == ShapeArray {
			at += int(heap[at+mem.ArrayCapacity])
		} else {
			at += mem.SizeOf(heap[at])
		}
	}
}
