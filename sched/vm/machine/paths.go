package machine

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
	"pepcheck/sched/vm/opaque"
)

// A Path is how the user's source reaches a kernel object, such as "pool.metrics.timeouts".
// A label is only the last field of that, and many objects can have the same.
type Path struct {
	Text  string
	Field string // the last field or variable on the way, which Text leaves out for a struct that has no other
	Typed bool   // it starts with the name of a type, since only a parameter leads to the object
}

// Better reports whether p says more than q, which may be zero, of an object with this label.
// An object that was made under another name keeps that.
func (p Path) Better(q Path, label string) bool {
	return p.Field == label && (q.Text == "" || q.Typed && !p.Typed)
}

// A walk sees this many values, and this many elements of an array.
const (
	pathValues   = 4096
	pathElements = 16
)

// A pathValue is a value that a walk has yet to look into.
type pathValue struct {
	Path
	t     *ir.Type
	words []word
}

type pathWalk struct {
	m     *Machine
	queue []pathValue
	seen  map[word]bool
	left  int
	visit func(word, Path)
}

// Paths visits the kernel objects that the module variables and the running stack lead to
// through the user's structs, by their shortest paths. It changes nothing, and looks neither
// into a lock nor into an object that a host keeps.
func (m *Machine) Paths(visit func(object word, path Path)) {
	w := pathWalk{m: m, seen: map[word]bool{}, left: pathValues, visit: visit}
	globals := m.Frozen
	if globals == nil && mem.InHeap(m.Globals) {
		globals = m.Heap[m.Globals:]
	}
	for _, g := range m.Source.Globals {
		if globals != nil && !g.ThreadLocal && g.Span.IsValid() && !g.Span.File.Library {
			w.add(Path{Text: g.Name, Field: g.Name}, g.Type, globals[m.GlobalOffset(g):])
		}
	}
	var named, typed []pathValue
	if m.Status() == mem.StatusRunning {
		for pc, fp := range m.Frames {
			n, t := m.variables(pc, fp)
			named, typed = append(n, named...), append(t, typed...) // the outermost first
		}
		if body, _ := m.Operands(); m.Pending() == sched.Spawn {
			named = append(named, pathValue{t: &ir.Type{Kind: ir.Function}, words: []word{body}})
		}
	}
	w.drain(named)
	w.drain(typed)
}

// variables returns the live references of a frame.
func (m *Machine) variables(pc, fp int32) (named, typed []pathValue) {
	f := m.Sites[pc].Function
	if f.Source == nil {
		return nil, nil
	}
	live := m.LiveIn(pc, fp).Refs
	for id, local := range f.Source.Locals {
		r := f.Registers[id]
		if local.ByRef || !local.Type.Kind.IsReference() || !slices.Contains(live, r) {
			continue
		}
		v := pathValue{t: local.Type, words: []word{m.Stack[fp+r]}}
		switch {
		case local.Type.Kind == ir.Function || local.Type.Invoke != nil: // its captures have names
			named = append(named, v)
		case f.Source.Library:
		case id >= len(f.Source.Params) && local.Name != "" && local.Name != "this":
			v.Path = Path{Text: local.Name, Field: local.Name}
			named = append(named, v)
		case !local.Type.Library:
			v.Path = typedPath(local.Type)
			typed = append(typed, v)
		}
	}
	return named, typed
}

// typedPath names a value of the type JobQueue<T> as job_queue.
func typedPath(t *ir.Type) Path {
	name, _, _ := strings.Cut(t.Name, "<")
	var text []rune
	previous := '_'
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			text = append(text, '_')
		}
		text, previous = append(text, unicode.ToLower(r)), r
	}
	return Path{Text: string(text), Typed: true}
}

func (w *pathWalk) add(path Path, t *ir.Type, words []word) {
	if (t.Kind == ir.Record || t.Kind.IsReference()) && w.left > 0 {
		w.queue, w.left = append(w.queue, pathValue{path, t, words}), w.left-1
	}
}

func (w *pathWalk) drain(roots []pathValue) {
	for w.queue = append(w.queue, roots...); len(w.queue) > 0; w.queue = w.queue[1:] {
		w.open(w.queue[0])
	}
}

func (w *pathWalk) open(v pathValue) {
	m := w.m
	if v.t.Kind == ir.Record {
		w.fields(v.Path, v.t, v.words)
		return
	}
	ref := v.words[0]
	if ref == 0 || ref&mem.TagMask == mem.TagPin || opaque.Is(ref) || w.seen[ref] || v.t.Kind >= ir.Thread {
		return
	}
	w.seen[ref] = true
	switch l := m.LayoutOf(ref); {
	case l.Shape >= bytecode.ShapeCondition:
		inStruct := strings.Contains(v.Text, ".") || v.Text != v.Field && v.Text != "" && !strings.HasSuffix(v.Text, "]")
		if inStruct && !IsLibraryCell(l, "_Connection") { // which both of its ends have
			w.visit(ref, v.Path)
		}
	case l.Type == nil, !mem.InHeap(ref) && m.Entry(ref).Words == nil:
	case l.Type.Kind != ir.Buffer:
		w.fields(v.Path, l.Type, m.Object(ref)[1+mem.Truth(l.Counted):])
	case !l.Type.Elem.Library && mem.InHeap(ref) && m.Heap[ref+mem.BufferLength] <= pathElements && !m.Paged(ref):
		for i := range m.Heap[ref+mem.BufferLength] {
			element := v.Path
			element.Text += "[" + strconv.Itoa(int(i)) + "]"
			w.add(element, l.Type.Elem, m.elements(ref, i, 1))
		}
	}
}

func (w *pathWalk) fields(path Path, t *ir.Type, words []word) {
	for _, f := range t.Fields {
		inner := path
		switch {
		case t.Invoke != nil && (t.Invoke.Library || f.Type.Kind == ir.Function):
			inner = Path{}
		case t.Invoke != nil && f.Name == "this":
			inner = typedPath(f.Type)
		case t.Invoke != nil:
			inner = Path{Text: f.Name, Field: f.Name}
		case t.Library || t.Cases != nil:
		case path.Text == "":
			inner = typedPath(t)
			inner.Text, inner.Field = inner.Text+"."+f.Name, f.Name
		case len(t.Fields) == 1 && strings.HasPrefix(f.Name, "_") && !path.Typed, len(t.Fields) == 1 && strings.Contains(path.Text, "."):
			inner.Field = f.Name
		default:
			inner.Text, inner.Field = path.Text+"."+f.Name, f.Name
		}
		if f.Type.Kind != ir.Buffer || strings.HasPrefix(t.Name, "Array<") { // elsewhere an index means nothing
			w.add(inner, f.Type, words)
		}
		words = words[w.m.Width(f.Type):]
	}
}
