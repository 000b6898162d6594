//go:build (linux || darwin) && (amd64 || arm64)

package foreign

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Both calling conventions pass integers and floats in separate registers, and let a
// function ignore the arguments after its own. So one prototype fits every function.
typedef uint64_t W;
#define EIGHT(T) T, T, T, T, T, T, T, T
#define ALL(a) a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]
#ifdef __x86_64__
#define PARAMETERS W, ... // which tells a variadic function that floats may follow
#else
#define PARAMETERS EIGHT(W), EIGHT(W), EIGHT(double)
#endif

static __thread uintptr_t caller;

static W call(void *function, W *words, int real_result, uintptr_t error, uintptr_t from) {
	double reals[8];
	memcpy(reals, words + 16, sizeof reals);
	uintptr_t outer = caller;
	caller = from;
	if (error) errno = *(int *)error;
	W result;
	if (real_result) {
		double real = ((double (*)(PARAMETERS))function)(ALL(words), ALL((words + 8)), ALL(reals));
		memcpy(&result, &real, sizeof result);
	} else {
		result = ((W (*)(PARAMETERS))function)(ALL(words), ALL((words + 8)), ALL(reals));
	}
	if (error) *(int *)error = errno;
	caller = outer;
	fflush(stdout); // Pepper's output is not buffered, and Go's exit flushes nothing
	return result;
}

extern W pepcheckCallback(uintptr_t caller, int slot, uintptr_t frame);

#define ENTRY(n) static W entry##n(W a, W b, W c, W d, W e, W f, double p, double q, double r, double s, double t, double u) { \
	struct { W words[6]; double reals[6]; } frame = {{a, b, c, d, e, f}, {p, q, r, s, t, u}}; \
	return pepcheckCallback(caller, 0##n, (uintptr_t)&frame); \
}
#define NAME(n) entry##n,
#define ROW(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7)
#define TABLE(F) ROW(F, 0) ROW(F, 1) ROW(F, 2) ROW(F, 3) ROW(F, 4) ROW(F, 5) ROW(F, 6) ROW(F, 7)
TABLE(ENTRY)

static uintptr_t entry(int slot) {
	static void *const entries[] = {TABLE(NAME)};
	return (uintptr_t)entries[slot];
}

static void *find(char *symbol) { return dlsym(dlopen(NULL, RTLD_NOW), symbol); }
*/
import "C"

import (
	"fmt"
	"runtime/cgo"
	"strings"
	"sync"
	"unsafe"

	"pepcheck/sched/rt"
)

const slots = 64 // the entries above

var functions sync.Map // by symbol

// Call calls a C function with 16 integers and then the bits of 8 floats. Its errno
// is at the address errno, since a Pepper thread may move from one OS thread to another.
func Call(t *rt.Thread, at *rt.Site, symbol, libraries []byte, words []uint64, real bool, errno int64, back Dispatcher) uint64 {
	function, ok := functions.Load(string(symbol))
	if !ok {
		function, _ = functions.LoadOrStore(string(symbol), find(string(symbol), strings.Fields(string(libraries))))
	}
	var from cgo.Handle
	if back != nil {
		from = cgo.NewHandle(caller{t, at, back})
		defer from.Delete()
	}
	var realResult C.int
	if real {
		realResult = 1
	}
	return uint64(C.call(function.(unsafe.Pointer), (*C.W)(&words[0]), realResult, C.uintptr_t(errno), C.uintptr_t(from)))
}

// Entry returns the address of the C function that runs the callback in a slot.
func Entry(slot int64) int64 { return int64(C.entry(C.int(slot))) }

// find loads the libraries only if the symbol is not there without them.
func find(symbol string, libraries []string) unsafe.Pointer {
	name := C.CString(symbol)
	defer C.free(unsafe.Pointer(name))
	found, missing := C.find(name), ""
	if found == nil {
		for _, library := range append(libraries, "m") {
			if !load(library) {
				missing += fmt.Sprintf("; cannot load the library '%s'", library)
			}
		}
		found = C.find(name)
	}
	if found == nil {
		rt.GiveUp(fmt.Errorf("no shared library has the C function '%s'%s", symbol, missing))
	}
	return found
}

// load tries the numbered names too: the plain one may be a linker script, or absent where nothing is compiled.
func load(library string) bool {
	for _, suffix := range strings.Fields(".so .dylib .so.9 .so.8 .so.7 .so.6 .so.5 .so.4 .so.3 .so.2 .so.1 .so.0") {
		name := C.CString("lib" + library + suffix)
		handle := C.dlopen(name, C.RTLD_NOW|C.RTLD_GLOBAL)
		if C.free(unsafe.Pointer(name)); handle != nil {
			return true
		}
	}
	return false
}
