package sched

import (
	"embed"
	"path"
	"reflect"
)

// Module is the path of the Go module that holds this package, in built programs too.
var Module = path.Dir(reflect.TypeFor[Step]().PkgPath())

// Runtime is the source of the packages that are linked into built programs.
//
//go:embed sched.go warning.go clock.go cycle.go enabled.go faults.go prim/*.go ra/*.go schedule/*.go rt/*.go rt/*/*.go rt/*/*.s
var Runtime embed.FS
