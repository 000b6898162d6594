package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/rt/given"
	"pepcheck/sched/vm"
)

// outsideAssumptions lists what the verdict takes as given about the process, its
// files and its sockets. Each real call in the library stands beside its simulated
// twin, so the intrinsics tell which parts of the simulation the program has.
func outsideAssumptions(p *vm.Program, config sched.Config) (list []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	variables := slices.Sorted(maps.Keys(config.Env)) // their values may be secrets
	add(p.Uses(ir.Environment) && len(variables) == 0, "the environment is empty (--env)")
	add(p.Uses(ir.Environment) && len(variables) > 0, "the environment holds only %s, as given (--env)", some(variables))
	add(p.Uses(ir.ProcessID), "process.id() is %d", given.ProcessID)
	add(p.Uses(ir.WallClock), "the system time starts at 2020-01-01 00:00 UTC, and never goes back")
	add(p.Uses(ir.GivenInput) && len(config.Stdin) == 0, "standard input is empty (--stdin)")
	add(p.Uses(ir.GivenInput) && len(config.Stdin) > 0, "standard input is a file with the %s given", humanize.IBytes(uint64(len(config.Stdin))))

	read, tested := p.Disk.Consulted()
	add(len(read) > 0, "these files hold what they hold now: %s", some(read))
	add(len(tested) > 0, "these paths are present or absent as they are now: %s", some(tested))
	add(p.Uses(ir.FileOpen), "no other process changes the program's files")

	add(usesSockets(p), "only this program uses the network, whose connections hold 1 MiB each way")
	add(reaches(p.Source, "_short_read"), "a socket's read gives all that has arrived, one byte, or all but one")
	return append(list, faultAssumptions(p, config)...)
}

// some quotes the first few items, and counts the rest.
func some(items []string) string {
	const shown = 5
	var quoted []string
	for _, item := range items[:min(len(items), shown)] {
		quoted = append(quoted, fmt.Sprintf("%q", item))
	}
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(items)-shown)
	}
	return strings.Join(quoted, ", ")
}
