package explore

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// faultClasses says, for each class, whether a program has anything that it could strike,
// what a proof covers with it, and what one assumes without it.
var faultClasses = []struct {
	class            sched.Faults
	applies          func(*vm.Program) bool
	covered, assumed string
}{
	{
		sched.NetFaults, usesSockets,
		"refused connects, failed accepts, resets, short writes, small buffers",
		"no connect is refused, no accept fails and no connection is reset, unless the program causes it",
	},
	{
		sched.PartitionFaults, usesSockets,
		"connections that go silent, for a while or for ever",
		"connections deliver at once, and never go silent",
	},
	{
		sched.DiskFaults, func(p *vm.Program) bool { return p.Uses(ir.FileOpen) || p.Uses(ir.FileRename) },
		"failed opens, writes, syncs and renames, partial writes",
		"the disk never fills up or fails",
	},
	{
		sched.CancelFaults, func(p *vm.Program) bool { return reaches(p.Source, "spawn_local") || reaches(p.Source, "_start_job") },
		"a cancel of any task but the first while it waits",
		"", // nothing outside a program cancels its tasks
	},
}

func usesSockets(p *vm.Program) bool { return p.Uses(ir.SocketListen) || p.Uses(ir.SocketConnect) }

// faultAssumptions lists what never fails in a program's runs, and which faults stand for all.
func faultAssumptions(p *vm.Program, config sched.Config) (list []string) {
	var injected sched.Faults
	for _, c := range faultClasses {
		switch {
		case !c.applies(p):
		case config.Faults&c.class != 0:
			injected |= c.class
		case c.assumed != "":
			list = append(list, fmt.Sprintf("%s (--faults %s)", c.assumed, c.class))
		}
	}
	for _, a := range []struct {
		applies bool
		text    string
	}{
		{injected&sched.NetFaults != 0, "a short or cut write sends half of its bytes, and small buffers hold 4 KiB"},
		{injected&(sched.NetFaults|sched.PartitionFaults) != 0, "only TCP has faults, and no bind or name lookup does"},
		{injected&sched.DiskFaults != 0, "a partial write leaves half of its bytes; reads, closes, removals, folders and the standard streams never fail"},
		{injected&sched.PartitionFaults != 0 && config.Clock != sched.AnyClock, "a silence that ends lasts a millisecond, a second or a minute"},
		{injected&(sched.NetFaults|sched.CancelFaults) != 0 && config.Clock != sched.AnyClock && p.Uses(ir.TimerNew),
			"time does not pass between the start of a wait and its reset, nor between a worker's last turn or wake and a cancel"},
	} {
		if a.applies {
			list = append(list, a.text)
		}
	}
	return list
}

// coveredFaults says which faults a proof ranges over, and how many in one run.
func coveredFaults(p *vm.Program, config sched.Config) []string {
	var met, unmet []string
	for _, c := range faultClasses {
		switch {
		case config.Faults&c.class == 0:
		case c.applies(p):
			met = append(met, fmt.Sprintf("%s (%s)", c.class, c.covered))
		default:
			unmet = append(unmet, c.class.String())
		}
	}
	var list []string
	if met != nil {
		list = append(list, fmt.Sprintf("up to %s in a run: %s", english.Plural(config.MaxFaults, "fault", ""), strings.Join(met, "; ")))
	}
	if unmet != nil {
		list = append(list, "no "+english.WordSeries(unmet, "or")+" faults: the program has nothing that they could strike")
	}
	return list
}
