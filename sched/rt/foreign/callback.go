//go:build (linux || darwin) && (amd64 || arm64)

package foreign

// #include <stdint.h>
import "C"

import (
	"errors"
	"fmt"
	"reflect"
	"runtime/cgo"
	"slices"
	"sync"

	"pepcheck/sched/rt"
)

// A Dispatcher is the Pepper function that runs the callback in a slot.
type Dispatcher interface {
	Invoke(t *rt.Thread, at *rt.Site, depth int32, slot, frame int64) uint64
}

// A caller is a Pepper thread that is in a call of C.
type caller struct {
	thread *rt.Thread
	at     *rt.Site
	back   Dispatcher
}

var callbacks struct {
	sync.Mutex
	bySlot []reflect.Type
}

// Slot returns the number of a Pepper function that captures nothing, and so is known by its type.
func Slot(function any) int64 {
	callbacks.Lock()
	defer callbacks.Unlock()
	slot := slices.Index(callbacks.bySlot, reflect.TypeOf(function))
	if slot < 0 {
		slot, callbacks.bySlot = len(callbacks.bySlot), append(callbacks.bySlot, reflect.TypeOf(function))
	}
	if slot >= slots {
		rt.GiveUp(fmt.Errorf("the program passes more than %d functions to C", slots))
	}
	return int64(slot)
}

//export pepcheckCallback
func pepcheckCallback(from C.uintptr_t, slot C.int, frame C.uintptr_t) C.uint64_t {
	if from == 0 {
		rt.GiveUp(errors.New("a Pepper function was called by C outside any call that Pepper made, as on a thread of its own"))
	}
	c := cgo.Handle(from).Value().(caller)
	return C.uint64_t(c.back.Invoke(c.thread, c.at, 1, int64(slot), int64(frame)))
}
