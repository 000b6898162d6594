// Package watch rewrites a program so that it logs the calls on one of the
// user's types, for package linearize/monitor to judge.
//
// Each call from outside the type goes through a wrapper, which prints a line of
// numbers before it and another after it (see sched.CallStream). Print
// synchronises nothing and the wrappers keep only thread-local variables, so the
// program has the behaviours that it had before. The lines are:
//
//	made:    OBJECT ENTRY ARGUMENTS
//	call:    TOKEN OBJECT ENTRY ARGUMENTS
//	return:  TOKEN RESULT
//
// ENTRY is an index in ir.CallLog.Entries. OBJECT counts the objects that a thread
// has made, and TOKEN tells apart the calls that its tasks have open. Values are
// written by their contents (value.go).
package watch

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
)

// An Error says why the calls on a type cannot be logged.
type Error struct {
	Span    source.Span
	Method  string // set if the calls of this one method are the obstacle
	Message string
}

func (e *Error) Error() string { return e.Message }

type rewriter struct {
	*ir.Program
	types    []*ir.Type
	wrappers map[*ir.Func]*ir.Func

	// Thread-local variables.
	made   *ir.Global // how many objects the thread has made
	making *ir.Global // the number of the one whose constructor is about to run
	open   *ir.Global // a bit for each call in progress
}

// Calls makes program log the calls on the struct w.Type, which stands for all
// its specialisations if it has no arguments. It fills in w, and sets
// program.Log to it. After an error, which is an *Error, the program is spoilt.
func Calls(program *ir.Program, w *ir.CallLog) error {
	r := &rewriter{Program: program, wrappers: map[*ir.Func]*ir.Func{}}
	program.Log = w
	name := strings.ReplaceAll(w.Type, " ", "")
	for _, t := range program.Types {
		generic, _, _ := strings.Cut(t.Name, "<")
		if t.Kind == ir.Object && t.Shared && !t.Library && t.Cases == nil && (generic == name || strings.ReplaceAll(t.Name, " ", "") == name) {
			r.types = append(r.types, t)
		}
	}
	if r.types == nil {
		return &Error{Message: fmt.Sprintf("the program uses no [Shared] struct of its own called '%s'", w.Type)}
	}
	r.made, r.making, r.open = r.threadLocal("_made"), r.threadLocal("_making"), r.threadLocal("_open")
	inside, outside := r.sides()
	r.numberObjects()

	var failure error
	for _, fn := range slices.Clone(program.Funcs) {
		ir.Walk(fn.Body, func(s ir.Stmt) {
			call, ok := s.(*ir.Call)
			if !ok || failure != nil || !outside[fn] || r.owner(call.Func) == nil || call.Func.Short == "destruct" {
				return
			}
			if inside[fn] {
				message := fmt.Sprintf("'%s' calls '%s' both for the type itself and for its users, so their calls cannot be told apart", fn.Name, call.Func.Name)
				failure = &Error{Span: call.Span, Message: message}
				return
			}
			call.Func, failure = r.wrapper(call.Func, fn)
		})
	}
	if failure == nil && !slices.ContainsFunc(w.Entries, func(e ir.Entry) bool { return !e.Constructor }) {
		return &Error{Message: fmt.Sprintf("the program calls no method of '%s'", w.Type)}
	}
	return failure
}

func (r *rewriter) threadLocal(name string) *ir.Global {
	g := &ir.Global{ID: len(r.Globals), Name: name, Type: long, ThreadLocal: true}
	r.Globals = append(r.Globals, g)
	return g
}

func isConstructor(fn *ir.Func) bool { return fn.Short == "construct" }

// owner returns the watched type of which fn is a constructor or method, or nil.
func (r *rewriter) owner(fn *ir.Func) *ir.Type {
	t := fn.Result
	if !isConstructor(fn) {
		if len(fn.Params) == 0 || fn.Params[0].Name != "this" {
			return nil
		}
		t = fn.Params[0].Type
	}
	if !slices.Contains(r.types, t) {
		return nil
	}
	return t
}

// sides returns the functions that the type's own code reaches, and those that
// the program reaches without it. A closure belongs to the side that makes it.
func (r *rewriter) sides() (inside, outside map[*ir.Func]bool) {
	inside, outside = map[*ir.Func]bool{}, map[*ir.Func]bool{}
	var reach func(side map[*ir.Func]bool, fn *ir.Func)
	scan := func(side map[*ir.Func]bool, fn *ir.Func) {
		ir.Walk(fn.Body, func(s ir.Stmt) {
			switch s := s.(type) {
			case *ir.Call:
				reach(side, s.Func)
			case *ir.New:
				reach(side, s.Dst.Type.Invoke)
			}
			ir.Operands(s, func(x *ir.Operand) {
				if c, ok := (*x).(*ir.Const); ok && c.Static != nil {
					reach(side, c.Static.Invoke)
				}
			})
		})
	}
	reach = func(side map[*ir.Func]bool, fn *ir.Func) {
		if fn != nil && !side[fn] && r.owner(fn) == nil {
			side[fn] = true
			scan(side, fn)
		}
	}
	for _, fn := range r.Funcs {
		if r.owner(fn) != nil {
			scan(inside, fn)
		}
	}
	reach(outside, r.Init)
	reach(outside, r.Main)
	for _, t := range r.Types {
		reach(outside, t.Drop)
	}
	return inside, outside
}

// numberObjects adds a last field to the types, which each constructor fills
// from r.making. It stays 0 in the objects that the type makes for itself.
func (r *rewriter) numberObjects() {
	for _, t := range r.types {
		t.Fields = append(t.Fields, ir.Field{Name: "_number", Type: long})
	}
	for _, fn := range r.Funcs {
		ir.Walk(fn.Body, func(s ir.Stmt) {
			if made, ok := s.(*ir.New); ok && made.Fields != nil && slices.Contains(r.types, made.Dst.Type) {
				made.Fields = append(made.Fields, number(0))
			}
		})
		t := r.owner(fn)
		at := slices.IndexFunc(fn.Body, func(s ir.Stmt) bool {
			made, ok := s.(*ir.New)
			return ok && made.Dst.Type == t
		})
		if isConstructor(fn) && at >= 0 {
			b := &builder{fn: fn}
			b.store(numberOf(fn.Body[at].(*ir.New).Dst), b.load(ir.Place{Global: r.making}))
			b.store(ir.Place{Global: r.making}, number(0))
			fn.Body = slices.Insert(fn.Body, at+1, b.out...)
		}
	}
}

func numberOf(object *ir.Local) ir.Place { return fieldOf(object, len(object.Type.Fields)-1) }

// wrapper returns the function that logs a call of fn from caller, and makes it.
//
// A line cannot hold a closure or a lock. In a scenario a constructor may take one all
// the same, if its caller takes nothing and returns the object: such a call gets an entry
// of its own, which logs only the other arguments, and is repeated through that caller.
func (r *rewriter) wrapper(fn, caller *ir.Func) (*ir.Func, error) {
	if wrapper := r.wrappers[fn]; wrapper != nil {
		return wrapper, nil
	}
	b := newFunction(r.Program, fn.Name, fn.Result)
	entry := ir.Entry{Owner: r.owner(fn), Name: fn.Short, Span: fn.Span, Constructor: isConstructor(fn), Func: b.fn}
	call := &ir.Call{Func: fn}
	values := []ir.Operand{number(int64(len(r.Log.Entries)))}
	remade := false
	for _, p := range fn.Params {
		b.fn.Params = append(b.fn.Params, b.temp(p.Type))
		call.Args = append(call.Args, b.fn.Params[p.ID])
		if entry.Constructor && r.Log.Scenario && len(caller.Params) == 0 && caller.Result == entry.Owner && !isData(p.Type, nil) {
			remade = true
		} else if entry.Constructor || p.ID > 0 {
			entry.Params, values = append(entry.Params, p.Type), append(values, b.fn.Params[p.ID])
		}
	}
	if !entry.Constructor {
		entry.Result = fn.Result
	}
	for _, t := range append(slices.Clone(entry.Params), entry.Result) {
		if t != nil && !isData(t, nil) {
			message := fmt.Sprintf("the calls of '%s' cannot be checked, as values of type '%s' cannot be compared by their contents", fn.Name, t.Name)
			return fn, &Error{Span: fn.Span, Method: fn.Short, Message: message}
		}
	}
	if fn.Result != nil {
		call.Dst = b.temp(fn.Result)
	}
	if entry.Constructor {
		r.logConstructor(b, call, values)
	} else {
		r.logMethod(b, call, values)
	}
	result := &ir.Return{}
	if call.Dst != nil {
		result.Value = call.Dst
	}
	b.fn.Body = append(b.out, result)
	if remade {
		entry.Factory = caller
	} else {
		r.wrappers[fn] = b.fn
	}
	r.Log.Entries = append(r.Log.Entries, entry)
	return b.fn, nil
}

func (r *rewriter) logConstructor(b *builder, call *ir.Call, values []ir.Operand) {
	object := b.binary(ir.Add, b.load(ir.Place{Global: r.made}), number(1))
	b.store(ir.Place{Global: r.made}, object)
	b.print(sched.MadeStream, slices.Insert(values, 0, object)...)
	b.store(ir.Place{Global: r.making}, object)
	b.emit(call)
}

func (r *rewriter) logMethod(b *builder, call *ir.Call, values []ir.Operand) {
	open := ir.Place{Global: r.open}
	before := b.load(open)
	after := b.binary(ir.Or, before, b.binary(ir.Add, before, number(1))) // sets the lowest clear bit
	token := b.binary(ir.Xor, before, after)
	b.store(open, after)
	b.print(sched.CallStream, slices.Insert(values, 0, token, ir.Operand(b.load(numberOf(b.fn.Params[0]))))...)
	b.emit(call)
	if call.Dst != nil {
		b.print(sched.ReturnStream, token, call.Dst)
	} else {
		b.print(sched.ReturnStream, token)
	}
	b.store(open, b.binary(ir.Xor, b.load(open), token))
}
