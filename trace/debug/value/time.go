package value

import (
	"fmt"
	"strings"
	"time"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/machine"
)

// timeOf reads a Duration, an Instant or a SystemTime.
func (p place) timeOf(name string) Value {
	switch name {
	case "Instant":
		since := p.field("_since_start").timeOf("Duration")
		if n := p.field("_since_start").field("_nanoseconds").Uint(); n >= machine.Origin {
			since.text = durationText(n - machine.Origin) // since the program started
		} else if machine.IsInstant(n) {
			since.text = "-" + durationText(machine.Origin-n)
		}
		return Value{text: "Instant(" + since.text + ")", time: since.time}
	case "SystemTime":
		n := p.field("_nanoseconds").Int()
		return Value{text: "SystemTime(" + time.Unix(0, n).UTC().Format(time.RFC3339Nano) + ")", time: numberOf(ir.I64, uint64(n))}
	}
	n := p.field("_nanoseconds").Uint()
	return Value{text: durationText(n), time: numberOf(ir.U64, n)}
}

// durationText writes nanoseconds as the program would print them.
func durationText(n uint64) string {
	if n < uint64(time.Minute) { // from where Go also counts minutes
		return time.Duration(n).String()
	}
	return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%d.%09d", n/1e9, n%1e9), "0"), ".") + "s"
}
