package explore

import (
	"fmt"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// stackAssumptions says what a verdict takes for granted about the stacks whose size
// the program gives. Only the official compiler knows how large a frame is.
func stackAssumptions(p *vm.Program) []string {
	bytes := p.SmallestStack()
	if bytes == 0 {
		return nil
	}
	return []string{fmt.Sprintf("calls fit a task's or thread's stack of %d KiB unless they nest %d deep; real frames are larger than the %d bytes that this allows",
		(bytes+1023)/1024, sched.DepthOf(bytes), sched.LeastFrame)}
}
