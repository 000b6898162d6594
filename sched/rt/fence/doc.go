// Package fence is an asymmetric memory fence, for two sides that each write one
// word and then read the other's. The frequent side writes with [Store], and has no
// fence. The rare side calls [Others] between its write and its read. Then at least
// one of them reads what the other wrote.
//
// It is built on membarrier(2), for Linux on amd64. Elsewhere Store is a fence
// itself, and Others has nothing to do.
//
// This package is linked into built programs, and imports only Go's library.
package fence
