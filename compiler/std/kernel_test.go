package std_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler/std"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/rt/history"
	"pepcheck/sched/vm/machine"
)

func TestKernelNumbersAreThoseOfGo(t *testing.T) {
	want := map[string]int{
		"TRIES": int(ir.Tries), "TAKES": int(ir.Takes), "GIVES": int(ir.Gives), "PUTS": int(ir.Puts), "GETS": int(ir.Gets), "LOOKS": int(ir.Looks),
		"SPENDS": int(ir.Spends), "BRANCHES": int(ir.Branches),

		"PUSHES": int(ir.Pushes), "POPS": int(ir.Pops), "ADDS": int(ir.Adds), "PICKS": int(ir.Picks), "DRAINS": int(ir.Drains),
		"GLANCES": int(ir.Glances), "FILLS": int(ir.Fills), "CONSUMES": int(ir.Consumes), "DOUBTS": int(ir.Doubts), "FOLDS": int(ir.Folds),
		"INBOUND": int(ir.Inbound), "ENDED": int(ir.Ended),
		"WAITS": int(ir.Waits), "DEFERS": int(ir.Defers), "UNWATCHED": int(ir.Unwatched), "ONE_AHEAD": int(ir.OneAhead), "FIRST_IN": int(ir.FirstIn), "ANY_ORDER": int(ir.AnyOrder), "WHEN_CLOSED": int(ir.WhenClosed),

		"NET": int(sched.NetFaults), "PARTITION": int(sched.PartitionFaults), "DISK": int(sched.DiskFaults), "CANCEL": int(sched.CancelFaults),
		"ANY_FAULT": int(sched.NetFaults | sched.PartitionFaults | sched.DiskFaults | sched.CancelFaults),

		"RELAXED": 0, "ACQUIRE": int(machine.Acquire), "RELEASE": int(machine.Release), "ACQUIRE_RELEASE": int(machine.Acquire | machine.Release),

		"SHARED": ir.MarkShared, "EXCLUSIVE": ir.MarkExclusive, "WAITING_WRITER": ir.MarkWaitingWriter,
		"PASSED": ir.MarkPassed, "PARKED": ir.MarkParked, "JOINING": ir.MarkJoining,

		"REFUSED": int(history.Refused), "ACCEPTED": int(history.Accepted), "RECEIVED": int(history.Received),
		"WAS_CLOSED": int(history.Closed), "WAS_EMPTY": int(history.Empty), "DONE": int(history.Done), "WITHDRAWN": int(history.Withdrawn),
	}
	const channelCalls = 6
	for op := range history.Op(channelCalls) {
		want[strings.ToUpper(op.String())] = int(op)
	}

	text, err := std.Files.ReadFile("async/kernel.pep")
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]int{}
	for _, m := range regexp.MustCompile(`(?m)^const _(\w+) = (.*);`).FindAllStringSubmatch(string(text), -1) {
		if got[m[1]], err = strconv.Atoi(m[2]); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("kernel.pep (-Go +Pepper):\n%s", diff)
	}
}
