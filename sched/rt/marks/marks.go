// Package marks shows a built program's futex calls to a tracer. Each mark is a
// function that does nothing, on which the tracer sets a uprobe. Unlike a hook on
// system calls, that slows no other call and no other process.
//
// A mark starts with a no-op, which the kernel can skip where it would have to
// single-step another instruction. Its arguments are words on the stack, from 8
// bytes above the stack pointer.
package marks

import "reflect"

// The marks, as the Go line table names them.
var (
	CallFunction   = symbol("call")
	ReturnFunction = symbol("returned")
)

func symbol(function string) string {
	type here struct{}
	return reflect.TypeFor[here]().PkgPath() + "." + function
}

// Call precedes a futex call with these arguments.
func Call(word, op, value, extra uintptr) { call(word, op, value, extra) }

// Return follows a wait, with its error number or 0.
func Return(errno uintptr) { returned(errno) }
