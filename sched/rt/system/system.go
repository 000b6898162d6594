// Package system gives built programs their environment and their files. Each
// function is the intrinsic of that name in package ir. Only programs that need
// it import it.
package system

import (
	"os"
	"slices"
	"sync"
	"time"

	"pepcheck/sched/prim"
	"pepcheck/sched/rt"
	"pepcheck/sched/rt/given"
)

// Environment returns the process's variables, or those of the deterministic run that start with prefix.
func Environment(t *rt.Thread, prefix []byte) []byte {
	if config := t.Config(); config != nil {
		return given.Environment(config.Env, string(prefix))
	}
	return environment()
}

// Module os keeps a program's changes to its environment.
var environment = sync.OnceValue(func() (text []byte) {
	for _, variable := range os.Environ() {
		text = append(append(text, variable...), 0)
	}
	return slices.Clip(text)
})

// ProcessID returns the id of the process, which is fixed in a deterministic run.
func ProcessID(t *rt.Thread) int32 {
	if t.Config() != nil {
		return given.ProcessID
	}
	return int32(os.Getpid())
}

// TempFolder returns the folder for temporary files.
func TempFolder() []byte { return prim.Text(os.TempDir()) }

// WallClock returns the nanoseconds since 1970.
func WallClock() int64 { return time.Now().UnixNano() }

var disk given.Disk

// GivenInput returns part of the standard input of a deterministic run.
func GivenInput(t *rt.Thread, start, most uint64) []byte {
	return given.Input(t.Config().Stdin, start, most)
}

// GivenPath returns the one spelling of a path.
func GivenPath(path []byte) []byte { return prim.Text(disk.Path(string(path))) }

// GivenKind returns 0 for a readable file, and otherwise an error.
func GivenKind(path []byte) int64 { return disk.Kind(string(path)) }

// GivenFile returns the contents of a readable file.
func GivenFile(path []byte) []byte {
	contents, err := disk.File(string(path))
	if err != nil {
		rt.GiveUp(err)
	}
	return contents
}
