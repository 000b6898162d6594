package gogen

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

// A template is the Go code for an intrinsic. $0, $1 and so on stand for its
// operands, and @ for the site that it is reported at.
type template struct {
	code string
	form form
}

type form uint8

const (
	pure      form = iota // an expression without an effect
	impure                // a call, or a statement if there is no result
	thenValue             // a call on a kernel object, whose Value is the result
)

// The runtime takes a Cell that may be null; Go would not select it from nil.
const nullableCell = "(*rt.Cell)(unsafe.Pointer($0))"

// templateOf returns the template of an intrinsic that has one.
func templateOf(op ir.Intrinsic) (template, bool) {
	for f, code := range [...]string{pure: pureTemplates[op], impure: cmp.Or(impureTemplates[op], outsideTemplates[op]), thenValue: valueTemplates[op]} {
		if code != "" {
			return template{code, form(f)}, true
		}
	}
	return template{}, false
}

var pureTemplates = map[ir.Intrinsic]string{
	ir.TextSize:     "uint64(len($0))",
	ir.TextByte:     "$0[$1]",
	ir.TextSlice:    "prim.TextSlice($0, $1, $2)",
	ir.TextEqual:    "prim.TextEqual($0, $1)",
	ir.TextCompare:  "prim.TextCompare($0, $1)",
	ir.TextFind:     "prim.TextFind($0, $1, $2)",
	ir.TextFindLast: "prim.TextFindLast($0, $1)",
	ir.TextHash:     "prim.TextHash($0)",
	ir.TextIsUTF8:   "prim.TextIsUTF8($0)",
	ir.TextLength:   "prim.TextLength($0)",
	ir.TextOfBytes:  "rt.TextOfBytes($0.Items, $1, $2)",
	ir.TextOfLong:   "prim.TextOfLong($0)",
	ir.TextOfUlong:  "prim.TextOfUlong($0, $1)",
	ir.TextOfFloat:  "prim.TextOfFloat($0, $1, $2)",
	ir.ParseFloat:   "prim.ParseFloat($0, $1)",
	ir.FloatBits:    "math.Float64bits($0)",
	ir.FloatOfBits:  "math.Float64frombits($0)",
	ir.LeadingZeros: "prim.LeadingZeros($0)",
	ir.CountOnes:    "prim.CountOnes($0)",
	ir.BufferSize:   "uint64(len($0.Items))",
	ir.LockHeld:     "$0.Lock.Held(_t)",
	ir.LockValue:    "$0.Value",
	ir.ConditionNew: "rt.NewCondition()",
	ir.Marked:       "$0.Cell.Marked(_t, $1)",
	ir.IsCaller:     "_t.Is($0)",
	ir.CPUs:         "_t.CPUs($0)",
	ir.ArgumentSize: "rt.ArgumentSize()",
	ir.Argument:     "rt.Argument($0)",
}

var impureTemplates = map[ir.Intrinsic]string{
	ir.BufferResize:  "$0.Items = rt.Resize(@, $0.Items, $1)",
	ir.BufferPush:    "$0.Items = append($0.Items, $1)",
	ir.BufferCopy:    "rt.Copy($0.Items, $1, $2.Items, $3, $4)",
	ir.BufferAddText: "$0.Items = append($0.Items, $1...)",
	ir.CopyBegin:     "_t.CopyBegin()",
	ir.CopyEnd:       "_t.CopyEnd()",
	ir.CopyRecord:    "_t.CopyRecord($0, $1)",
	ir.LockAcquire:   "$0.Lock.Acquire(_t, @)",
	ir.LockTry:       "$0.Lock.TryAcquire(_t, @)",
	ir.LockRelease:   "$0.Lock.Release(_t, @)",
	ir.LockSwap:      "rt.Swap(&$0.Value, $1)",
	ir.Wait:          "$0.Wait(_t, @, &$1.Lock, nil)",
	ir.WaitUntil:     "$0.Wait(_t, @, &$1.Lock, $2)",
	ir.NotifyOne:     "if !$0.Unheard(_t) { $0.Notify(_t, @, &$1.Lock, false) }",
	ir.NotifyAll:     "if !$0.Unheard(_t) { $0.Notify(_t, @, &$1.Lock, true) }",
	ir.Await:         nullableCell + ".Await(_t, $1, $2)",
	ir.AwaitUntil:    nullableCell + ".AwaitUntil(_t, $1, $2)",
	ir.Leave:         nullableCell + ".Leave(_t, $1)",
	ir.Signal:        "$0.Cell.Signal($1, $2)",
	ir.Watch:         "_t.Watch(@)",
	ir.Unpeek:        "$0.Cell.Unpeek(_t)",
	ir.Mark:          "$0.Cell.Mark(_t, @, $1)",
	ir.Unmark:        "$0.Cell.Unmark(_t, $1)",
	ir.Spawn:         "_t.Spawn(@, $1, $0)",
	ir.Join:          "_t.Join(@, $0)",
	ir.Exit:          "_t.Exit(@, $0)",
	ir.Print:         "_t.Print(@, $0, $1)",
	ir.Choose:        "_t.Choose(@, $0)",
	ir.TimerNew:      "_t.NewTimer($0)",
	ir.TimerFired:    "$0.Fired(_t)",
	ir.TimerBefore:   "$0.Before($1)",
	ir.AnyClock:      "_t.AnyClock()",
	ir.Sleep:         "_t.Sleep(@, $0)",
	ir.Now:           "_t.Now(@)",
	ir.Entropy:       "_t.Entropy()",
	ir.Restless:      "_t.Restless()",
	ir.Draws:         "_t.Draws()",
	ir.Unique:        "_t.Unique()",
	ir.FiberNew:      "_t.NewFiber(@, $1, $0)",
	ir.FiberResume:   "$0.Resume()",
	ir.FiberSuspend:  "_t.Suspend()",
}

var valueTemplates = map[ir.Intrinsic]string{
	ir.Enter: "$0.Cell.Enter(_t, @)",
	ir.Peek:  "$0.Cell.Peek(_t)",
}

// hotTemplates inline the fast paths, which cost Go more to compile than they save
// anywhere but in the primitives of cellKinds.
var hotTemplates = map[ir.Intrinsic]string{
	ir.Enter:  "if !$0.Cell.Grab(_t) { $0.Cell.Enter(_t, @) }",
	ir.Leave:  "if _0 := " + nullableCell + "; !_0.Free(_t) { _0.Leave(_t, $1) }",
	ir.Signal: "if !$0.Cell.Unheard($1) { $0.Cell.Signal($1, $2) }",
}

// builtinUsesThread reports whether the code for op may mention _t.
func builtinUsesThread(op ir.Intrinsic) bool {
	if t, ok := templateOf(op); ok {
		return strings.Contains(t.code, "_t")
	}
	switch op {
	case ir.TextConcat, ir.TextAppend, ir.Math, ir.RefCount, ir.Contents, ir.AtomicNew, ir.LockNew, ir.CellNew, ir.Note, ir.Hazard, ir.Observe, ir.FiberAwaits:
		return false
	}
	return true
}

func (f *function) builtin(s *ir.Builtin) {
	f.importFor(s.Op)
	t, ok := templateOf(s.Op)
	if hot := hotTemplates[s.Op]; hot != "" && (!f.Library || f.cellKind() != "") {
		t.code = hot
	}
	switch {
	case !ok:
		f.special(s)
	case t.form == pure:
		f.compute(s.Dst, expr{text: f.expand(t.code, s.Args)})
	case t.form == impure:
		f.perform(s.Dst, f.expand(t.code, s.Args))
	default:
		cell := f.variable(s.Args[0])
		f.effect("%s", f.expand(strings.ReplaceAll(t.code, "$0", cell), nil))
		if s.Dst != nil {
			f.compute(s.Dst, atom("%s.Value", cell))
		}
	}
}

// expand fills in a template in one pass, so no operand is taken for part of it.
func (f *function) expand(code string, args []ir.Operand) string {
	var pairs []string
	if strings.Contains(code, "@") {
		pairs = []string{"@", f.at()}
	}
	for i, arg := range args {
		hole, text := fmt.Sprint("$", i), ""
		switch kind := arg.OperandType().Kind; {
		case !strings.Contains(code, hole):
		case strings.Count(code, hole) > 1 && kind == ir.I32:
			text = f.simple(arg)
		case strings.Count(code, hole) > 1:
			text = f.variable(arg)
		case kind == ir.U64:
			text = f.index(arg)
		case kind.IsReference() || kind == ir.Text && isEmptyText(arg):
			text = f.typedValue(arg).operand()
		default:
			text = f.value(arg).text
		}
		pairs = append(pairs, hole, text)
	}
	return strings.NewReplacer(pairs...).Replace(code)
}

func isEmptyText(operand ir.Operand) bool {
	c, ok := operand.(*ir.Const)
	return ok && c.Text == ""
}

// special translates the intrinsics whose code depends on a type or a constant.
func (f *function) special(s *ir.Builtin) {
	switch s.Op {
	case ir.Note, ir.Hazard, ir.Observe: // only the checker needs these
	case ir.StackSize:
		if f.needs[f.ID].depth {
			f.effect("%s", f.expand("_depth = _t.StartDepth(_depth, $0)", s.Args))
		}
	case ir.RecordCall, ir.RecordReturn:
		f.record(s)
	case ir.Trace:
		f.trace(s)
	case ir.FiberAwaits:
		if s.Args[1].OperandType().Kind == ir.Cell {
			f.effect("%s", f.expand("$0.Awaits(@, (*rt.Cell)(unsafe.Pointer($1)), $2)", s.Args))
		}
	case ir.TextConcat:
		pieces := append(f.pieces(s.Args[0]), f.pieces(s.Args[1])...)
		f.compute(s.Dst, expr{text: "prim.Text(" + strings.Join(pieces, " + ") + ")", pieces: pieces})
	case ir.TextAppend:
		text := f.typedValue(s.Args[0]).text
		for _, piece := range f.pieces(s.Args[1]) {
			text = fmt.Sprintf("append(%s, %s...)", text, piece)
		}
		if f.unfoldAll(); s.Dst != nil {
			f.bind(s.Dst, "%s", text)
		}
	case ir.Math:
		name := s.Args[0].(*ir.Const).Text
		arity := prim.MathArity(name)
		if arity == 0 {
			panic(fmt.Sprintf("gogen: unknown function of package math %q", name))
		}
		f.compute(s.Dst, atom("math.%s(%s)", name, strings.Join(f.values(s.Args[1:1+arity]), ", ")))
	case ir.IdentityHash:
		f.compute(s.Dst, atom("_t.IdentityHash(%s)", f.typedValue(s.Args[0]).text))
	case ir.RefCount:
		f.compute(s.Dst, atom("rt.References(%s)", f.nullable(s.Args[0])))
	case ir.Upgrade:
		x := f.variable(s.Args[0])
		f.perform(s.Dst, fmt.Sprintf("rt.Keep(%[1]s, %[1]s != nil && rt.Upgrade(_t, %[2]s, %[1]s))", x, f.at()))
	case ir.CopyFind:
		f.assert(s.Dst, "_t.CopyFind("+f.typedValue(s.Args[0]).text+")")
	case ir.LockNew, ir.CellNew:
		f.newOwner(s)
	case ir.Contents:
		if s.Args[0].OperandType().Kind == ir.Atomic {
			f.atomic(s)
		} else {
			f.compute(s.Dst, atom("%s.Value", f.typedValue(s.Args[0]).operand()))
		}
	default:
		f.atomic(s)
	}
}

// pieces returns a text as Go strings to be joined. A chain of concatenations thus
// becomes one sum, for which Go allocates once, or is appended without allocating.
func (f *function) pieces(operand ir.Operand) []string {
	if c, ok := operand.(*ir.Const); ok {
		return []string{strconv.Quote(c.Text)}
	}
	e := f.value(operand)
	if e.pieces == nil {
		return []string{"prim.String(" + e.text + ")"}
	}
	return e.pieces
}

func (f *function) goString(operand ir.Operand) string { return strings.Join(f.pieces(operand), " + ") }

// nullable returns a reference as a Go interface that is nil if it is null.
func (f *function) nullable(operand ir.Operand) string {
	return fmt.Sprintf("rt.Keep[any](%[1]s, %[1]s != nil)", f.variable(operand))
}

// The kind of wait that a tracer sees, by the library type or function that makes the cell.
var cellKinds = map[string]string{
	"Channel": "Channel", "RwLock": "RwLock", "Semaphore": "Semaphore", "Barrier": "Barrier",
	"Latch": "Latch", "Once": "Once", "Lazy": "Once", "Mutex": "Mutex", "Condition": "Condition", "_real_socket": "Socket",
}

// cellKind returns the entry of cellKinds for the function's type, or "".
func (f *function) cellKind() string { return cellKinds[f.Name[:strings.IndexAny(f.Name+".", "<.")]] }

func (f *function) newOwner(s *ir.Builtin) {
	if s.Dst == nil {
		return
	}
	kind := ""
	if s.Op == ir.CellNew {
		kind = "header." + cmp.Or(f.cellKind(), "Queue")
	}
	f.perform(s.Dst, fmt.Sprintf("&%s{Value: %s}", f.typeNames[s.Dst.Type.ID], f.value(s.Args[0]).text))
	f.line("%s%s.Init(%s)", f.simple(s.Dst), kernelFields[s.Dst.Type.Kind], kind)
}
