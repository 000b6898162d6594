package sched

import "embed"

// Runtime is the source of the packages that are linked into built programs.
//
//go:embed sched.go knot.go prim/*.go ra/*.go schedule/*.go rt/*.go rt/*/*.go rt/*/*.s
var Runtime embed.FS
