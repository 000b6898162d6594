package vm

import "pepcheck/internal/ir"

// A shape is what kind of thing a heap object is.
type shape uint8

const (
	shapeObject shape = iota
	shapeArray
	shapeStack
	shapeTimer
	shapeClock
	shapeCondition // this and the rest are numbered in a World
	shapeAtomic
	shapeLock
	shapeCell
	shapeThread
)

// A layout describes the heap objects of one type.
type layout struct {
	id      int32
	shape   shape
	typ     *ir.Type // nil for the machine's own
	size    int      // in words; for an array, of one element
	refs    []int32  // the words that hold references or text; for an array, in one element
	fields  []int32  // where each field of typ starts
	shared  bool     // several threads may reach it
	counted bool
	array   *layout // a Buffer's elements
	past    *layout // a copy of an Atomic, for its history
	invoke  *function
	drop    *function
}

// maxValueWords bounds the size of a tuple or [Value] struct, which can double
// with each level of nesting.
const maxValueWords = 1 << 14

// mutable reports whether an object that threads share can still change.
func (l *layout) mutable(header word) bool {
	return l.counted || header&flagOpen != 0 || l.shape != shapeObject
}

func (l *layout) numbered() bool { return l.shape >= shapeCondition || l.counted && l.shared }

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

func (c *compiler) newLayout(shape shape, size int, refs ...int32) *layout {
	l := &layout{id: int32(len(c.layouts)), shape: shape, size: size, refs: refs, shared: shape >= shapeClock}
	c.layouts = append(c.layouts, l)
	return l
}

// grow adds a value to l and returns where it starts.
func (l *layout) grow(words []bool) int32 {
	start := int32(l.size)
	for i, ref := range words {
		if ref {
			l.refs = append(l.refs, start+int32(i))
		}
	}
	l.size += len(words)
	return start
}

// layoutOf returns the layout of the objects that references of type t point to.
// For a Record it is that of a box around it.
func (c *compiler) layoutOf(t *ir.Type) *layout {
	if l := c.layoutByType[t]; l != nil {
		return l
	}
	var l *layout
	switch t.Kind {
	case ir.Buffer:
		l = c.newLayout(shapeObject, bufferData+1, bufferData)
		l.array = c.newLayout(shapeArray, 0)
		l.array.grow(c.words(t.Elem))
		l.array.size = max(l.array.size, 1)
	case ir.Atomic:
		l = c.newLayout(shapeAtomic, atomicValue)
		l.grow(c.words(t.Elem))
		l.past = c.newLayout(shapeObject, l.size, l.refs...)
	case ir.Lock:
		l = c.newLayout(shapeLock, lockPins+1, ownedValue, lockPins)
	case ir.Cell:
		l = c.newLayout(shapeCell, ownedValue+1, ownedValue)
	case ir.Condition:
		l = c.newLayout(shapeCondition, identity+1)
	default:
		l = c.newLayout(shapeObject, 1+int(truth(t.Counted)))
		l.shared = t.Shared
		for _, f := range t.Fields {
			l.fields = append(l.fields, l.grow(c.words(f.Type)))
		}
	}
	c.layoutByType[t] = l
	l.typ, l.counted = t, t.Counted
	if t.Invoke != nil {
		l.invoke = c.function(t.Invoke)
	}
	if t.Drop != nil {
		l.drop = c.function(t.Drop)
	}
	return l
}

// ownLayouts are the layouts of objects that no Pepper type describes.
type ownLayouts struct {
	stack, link, pages, timer, clock, fiber, thread, globals *layout
}

// globalsClock is the word of the module variables' object that holds the clock.
const globalsClock = 1

func (c *compiler) makeOwnLayouts() {
	c.own = ownLayouts{
		stack:   c.newLayout(shapeStack, 0),
		link:    c.newLayout(shapeObject, linkMark+1, linkNext, linkObject, linkValue, linkFiber, linkPins),
		pages:   c.newLayout(shapeArray, 1, 0),
		timer:   c.newLayout(shapeTimer, timerDeadline+1),
		clock:   c.newLayout(shapeClock, clockNow+1),
		fiber:   c.newLayout(shapeObject, fiberMarks+1, fiberStack, fiberName, fiberAwaits),
		globals: c.newLayout(shapeObject, globalsClock+1, globalsClock),
		thread: c.newLayout(shapeThread, threadLocals, threadStack, threadMessage, threadHolds, threadAsleep,
			threadWaitsOn, threadPins, threadFiber, threadParked, threadCopies),
	}
	c.own.globals.shared = true
	for _, g := range c.Source.Globals {
		owner := c.own.globals
		if g.ThreadLocal {
			owner = c.own.thread
		}
		c.globalOffsets = append(c.globalOffsets, owner.grow(c.words(g.Type)))
	}
	c.threadTemplate = make([]word, c.own.thread.size)
	c.threadTemplate[0] = header(c.own.thread, c.own.thread.size)
	for _, g := range c.Source.Globals {
		if g.ThreadLocal && g.Initial != nil && g.Type.Kind != ir.Record {
			c.threadTemplate[c.globalOffsets[g.ID]] = c.constantWord(g.Initial)
		}
	}
}
