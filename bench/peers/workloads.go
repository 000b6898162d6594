package peers

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
)

//go:embed testdata
var sources embed.FS

// A size gives a value to some of a workload's constants.
type size map[string]int

// A workload is one bug-free program in Pepper, Promela and perhaps C.
type workload struct {
	name        string
	large, near size
	table       int  // pan's -w: the log of its hash table's size
	genmc       bool // GenMC can finish a large size
}

var workloads = []workload{
	{name: "counter", large: size{"N": 4, "K": 45}, near: size{"N": 5, "K": 18}, table: 24},
	{name: "bank", large: size{"K": 3000}, near: size{"K": 2500}, table: 24},
	{name: "channel", large: size{"P": 3, "C": 3, "K": 8}, near: size{"P": 3, "C": 2, "K": 12}, table: 24},
	{name: "bakery", large: size{"N": 6, "K": 300}, near: size{"N": 5, "K": 450}, table: 24},
	{name: "philosophers", large: size{"N": 6, "K": 6}, near: size{"N": 7, "K": 3}, table: 24},
	{name: "readers", large: size{"N": 19}, near: size{"N": 18}, table: 22, genmc: true},
	{name: "lastzero", large: size{"N": 14}, near: size{"N": 13}, table: 26, genmc: true},
	{name: "indexer", large: size{"N": 16}, near: size{"N": 15}, table: 26, genmc: true},
	{name: "treiber", large: size{"N": 3, "K": 3}, near: size{"N": 4, "K": 2}, table: 22},
	{name: "deque", large: size{"N": 3, "K": 4}, near: size{"N": 2, "K": 8}, table: 24},
	{name: "cache", large: size{"N": 4, "K": 7}, near: size{"N": 3, "K": 27}, table: 24},
	{name: "pipeline", large: size{"N": 4, "K": 10}, near: size{"N": 3, "K": 20}, table: 24},
}

func (s size) each(format string) (items []string) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		items = append(items, fmt.Sprintf(format, name, s[name]))
	}
	return items
}

func (s size) String() string { return strings.Join(s.each("%s=%d"), " ") }
