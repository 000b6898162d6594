//go:build !linux || !amd64

package history

func trustedCounter() uint64 { return 0 }

func counter() uint64 { return 0 }

func orderedCounter() uint64 { return 0 }
