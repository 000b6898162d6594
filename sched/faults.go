package sched

import (
	"fmt"
	"slices"
	"strings"
)

// Faults is a set of the classes of fault that the library may inject.
type Faults uint8

// The classes. The library's async/faults.pep has the same numbers.
const (
	NetFaults Faults = 1 << iota
	PartitionFaults
	DiskFaults
	CancelFaults
)

// MostFaults is the greatest Config.MaxFaults.
const MostFaults = 1000

var faultNames = [...]string{"net", "partition", "disk", "cancel"}

// ParseFaults undoes String. It takes the names in any order.
func ParseFaults(text string) (set Faults, err error) {
	if text == "none" {
		return 0, nil
	}
	for name := range strings.SplitSeq(text, ",") {
		i := slices.Index(faultNames[:], strings.TrimSpace(name))
		if i < 0 {
			return 0, fmt.Errorf("%q is no class of fault: expected some of %s, or none", name, strings.Join(faultNames[:], ", "))
		}
		set |= 1 << i
	}
	return set, nil
}

// String returns the names of the classes with commas between them, or "none".
func (f Faults) String() string {
	var names []string
	for i, name := range faultNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ",")
}

// FaultLimit returns how many faults a run may have, or 0 if none is of these classes.
func (c *Config) FaultLimit(classes Faults) int {
	if c.Faults&classes == 0 {
		return 0
	}
	return c.MaxFaults
}
