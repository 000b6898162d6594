// Package procfs reads what Linux's /proc tells about one process: its threads,
// what they sleep in, its memory and its files. It neither stops nor changes the
// process. See proc(5).
package procfs
