//go:build !linux

package target

func recognise(int) error { return nil }

func explain(err error, _ int) error { return err }

// Only on Linux does a thread sleep on the word of a header.
func futexAddress(_, _ int) uint64 { return 0 }
