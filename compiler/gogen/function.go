package gogen

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A function translates one ir.Func.
type function struct {
	*generator
	*ir.Func
	variables []variable              // by Local.ID
	declared  map[ir.Stmt][]*ir.Local // before each statement
	left      map[*ir.Block]bool      // by some Break
	frames    int                     // how many frames a call from here counts for

	kept    map[*ir.Local]int  // the Index of each Variable that openFrame declares
	keptIn  map[*ir.Stmt][]int // those, by the list of statements that is their home
	isPiece map[*ir.Block]bool
	piece   *piece // the innermost around stmt

	lines       []line
	indent      int
	stmt        ir.Stmt // being translated
	announced   Line    // the latest to call rt.Line
	temporaries int
	blocks      []*block // the for and switch statements around stmt
	failures    table    // the panics at the end of the function, which it jumps to

	// folded holds the values of temporaries that have not been written out, in
	// the hope that their one use comes before anything has an effect.
	folded []fold
}

type line struct {
	indent int
	text   string
	span   source.Span
}

type fold struct {
	local *ir.Local
	value expr
	span  source.Span
}

// An expr is a Go expression.
type expr struct {
	text     string
	compound bool     // it needs parentheses to be an operand
	untyped  bool     // it is a constant, whose type Go would not infer
	pieces   []string // if it joins texts, those as Go strings
}

func (e expr) operand() string {
	if e.compound {
		return "(" + e.text + ")"
	}
	return e.text
}

func atom(format string, args ...any) expr { return expr{text: fmt.Sprintf(format, args...)} }

func compound(format string, args ...any) expr {
	return expr{text: fmt.Sprintf(format, args...), compound: true}
}

// Deeper code is indented no further, which keeps the file linear in the program.
const maxIndent = 32

// A Go stack holds 1 GiB at most, so frames larger than this count as several.
const frameBudget = 4 << 10

func (g *generator) function(w *bytes.Buffer, fn *ir.Func) {
	f := &function{
		generator: g, Func: fn, variables: make([]variable, len(fn.Locals)),
		declared: map[ir.Stmt][]*ir.Local{}, left: map[*ir.Block]bool{},
		kept: map[*ir.Local]int{}, keptIn: map[*ir.Stmt][]int{}, isPiece: map[*ir.Block]bool{},
	}
	if !g.Debug && length(fn.Body) > maxWhole {
		fn.Body, _ = f.cut(fn.Body) // which is the inliner's copy
	}
	f.survey(fn.Body, nil, 0)
	f.nameLocals()

	params := g.hidden(fn, "_t *rt.Thread", "_at *rt.Site", "_depth int32")
	for _, param := range fn.Params {
		f.variables[param.ID].writes++
		pointer := ""
		if param.ByRef {
			pointer = "*"
		}
		params = append(params, f.nameOf(param)+" "+pointer+g.goType(param.Type))
	}
	f.lines = append(f.lines, line{0, fmt.Sprintf("func %s(%s)%s {", g.funcNames[fn.ID], strings.Join(params, ", "), g.resultType(fn.Result)), fn.Span})
	if f.keepsFrame() {
		f.openFrame()
	} else if len(f.isPiece) > 0 && fn.Result != nil {
		f.line("\tvar _result %s; _ = _result", f.goType(fn.Result))
	}
	f.list(fn.Body)
	f.finish()

	for _, v := range f.variables {
		if v.declaration > 0 && !v.used {
			f.lines[v.declaration].text += "; _ = " + v.name
		}
	}
	w.WriteByte('\n')
	// A tracer cannot see inlined calls, which matters if they may wait. And what is
	// left of the library is not worth inlining.
	if g.needs[fn.ID].thread || fn.Library {
		w.WriteString("//go:noinline\n")
	}
	for _, l := range f.lines {
		w.WriteString(g.directive(fn, l.span))
		w.WriteString("\n" + strings.Repeat("\t", min(l.indent, maxIndent)) + l.text + "\n")
	}
}

// finish writes the end of the function.
func (f *function) finish() {
	if f.keepsFrame() {
		f.closeFrame()
	} else if !endsInJump(f.Body) && (f.Result != nil || f.failures.entries != nil) {
		f.line("\tpanic(\"unreachable\")")
	}
	if f.failures.entries != nil {
		// Go lets no jump pass a declaration in the scope that it leads to.
		f.lines[0].text += " {"
		f.line("}")
	}
	for i, statement := range f.failures.entries {
		f.line("fail%d: %s", i, statement)
	}
	f.line("}")
}

func endsInJump(body []ir.Stmt) bool {
	if len(body) > 0 {
		switch body[len(body)-1].(type) {
		case *ir.Return, *ir.Fail, *ir.Break, *ir.Continue:
			return true
		}
	}
	return false
}

func (f *function) nameLocals() {
	names, frame := newScope(f.scope, ""), 0
	for _, local := range f.Locals {
		v := &f.variables[local.ID]
		if local.Name != "" {
			v.name = names.fresh(local.Name)
		}
		if local.Name != "" && f.keepsFrame() {
			v.defined = false // openFrame declares it
		} else if v.home != nil && !v.defined {
			f.declared[v.home.stmt] = append(f.declared[v.home.stmt], local)
		}
		if v.reads > 0 {
			frame += sizeOf(local.Type)
		}
	}
	f.frames = 1 + frame/frameBudget
}

func (f *function) temporary() string {
	f.temporaries++
	return "_" + strconv.Itoa(f.temporaries)
}

func (f *function) nameOf(local *ir.Local) string {
	v := &f.variables[local.ID]
	if v.name == "" {
		v.name = f.temporary()
	}
	return v.name
}

// line writes a line that has no effect, unless to panic.
func (f *function) line(format string, args ...any) {
	span := f.Span
	if f.stmt != nil {
		span = f.stmt.Pos()
	}
	f.lines = append(f.lines, line{f.indent, fmt.Sprintf(format, args...), span})
}

// effect writes a line that may change what the folded expressions read. Its own
// operands have been taken out of them by now.
func (f *function) effect(format string, args ...any) {
	f.unfoldAll()
	f.line(format, args...)
}

func (f *function) unfoldAll() {
	for len(f.folded) > 0 {
		f.unfold(f.folded[0].local)
	}
}

// unfold gives a folded temporary a variable after all.
func (f *function) unfold(local *ir.Local) {
	if waiting, ok := f.takeFold(local); ok {
		f.variables[local.ID].declaration = len(f.lines)
		f.lines = append(f.lines, line{f.indent, f.nameOf(local) + " := " + waiting.value.text, waiting.span})
	}
}

func (f *function) takeFold(local *ir.Local) (fold, bool) {
	i := slices.IndexFunc(f.folded, func(waiting fold) bool { return waiting.local == local })
	if i < 0 {
		return fold{}, false
	}
	waiting := f.folded[i]
	f.folded = slices.Delete(f.folded, i, i+1)
	return waiting, true
}

// value returns an operand, to be evaluated once, and before any effect.
func (f *function) value(operand ir.Operand) expr {
	if c, ok := operand.(*ir.Const); ok {
		text := f.constant(c)
		return expr{text: text, compound: text[0] == '-' || text[0] == '&', untyped: c.Type.Kind != ir.Record}
	}
	local := operand.(*ir.Local)
	if waiting, ok := f.takeFold(local); ok {
		return waiting.value
	}
	f.variables[local.ID].used = true
	return expr{text: f.nameOf(local)}
}

// typedValue is value, where Go would infer the type.
func (f *function) typedValue(operand ir.Operand) expr {
	e := f.value(operand)
	if e.untyped {
		return expr{text: f.typed(operand.OperandType(), e.text)}
	}
	return e
}

// simple returns an operand as a variable or constant, which may be repeated.
func (f *function) simple(operand ir.Operand) string {
	if local, ok := operand.(*ir.Local); ok {
		f.unfold(local)
	}
	return f.value(operand).operand()
}

// variable returns an operand as a variable. Go refuses operations on constants
// that would overflow or divide by zero, even where they never run.
func (f *function) variable(operand ir.Operand) string {
	if _, ok := operand.(*ir.Const); !ok {
		return f.simple(operand)
	}
	name := f.temporary()
	f.line("%s := %s", name, f.typedValue(operand).text)
	return name
}

func (f *function) values(operands []ir.Operand) []string {
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = f.value(operand).text
	}
	return texts
}

// defines reports whether the current statement declares dst.
func (f *function) defines(dst *ir.Local) bool {
	v := &f.variables[dst.ID]
	return v.defined && v.home.stmt == f.stmt
}

// Longer expressions are hard to read, and slow to compile.
const maxFoldedLength = 100

// compute is Dst = e, for an e that has no effect. Dst may be nil.
func (f *function) compute(dst *ir.Local, e expr) {
	if dst == nil {
		f.line("_ = %s", e.text)
		return
	}
	v := &f.variables[dst.ID]
	if f.defines(dst) && dst.Name == "" && v.reads == 1 && v.writes == 1 && !e.untyped && len(e.text) <= maxFoldedLength {
		f.folded = append(f.folded, fold{dst, e, f.stmt.Pos()})
		return
	}
	if e.untyped && f.defines(dst) {
		e.text = f.typed(dst.Type, e.text)
	}
	if !f.defines(dst) {
		f.unfoldAll() // they may read the old value
	}
	f.bind(dst, "%s", e.text)
}

// perform is Dst = e, for a call that may have an effect. Dst may be nil.
func (f *function) perform(dst *ir.Local, call string) {
	f.unfoldAll()
	if dst == nil {
		f.line("%s", call)
	} else {
		f.bind(dst, "%s", call)
	}
}

// bind assigns or declares dst, which stands for the %s in targets.
func (f *function) bind(dst *ir.Local, targets, value string) {
	operator := " = "
	if f.defines(dst) {
		operator, f.variables[dst.ID].declaration = " := ", len(f.lines)
	}
	f.line("%s", fmt.Sprintf(targets, f.nameOf(dst))+operator+value)
}

// declare declares a local with its zero value.
func (f *function) declare(local *ir.Local) {
	f.variables[local.ID].declaration = len(f.lines)
	f.line("var %s %s", f.nameOf(local), f.goType(local.Type))
}

// at returns the site at which the current statement is reported.
func (f *function) at() string {
	if f.Library {
		return "_at"
	}
	return f.site(f.stmt.Pos())
}
