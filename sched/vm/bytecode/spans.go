package bytecode

import (
	"math"
	"slices"
	"strings"
	"time"

	"pepcheck/internal/ir"
)

// TimeUse is what the user's code shows of the lengths of time that may matter to it.
type TimeUse struct {
	// Spans are its constants as milliseconds, in each unit that it uses, with one more so
	// as to be past them. They ascend, and are at most MostSpans.
	Spans []word

	ComparesInstants bool // other than by elapsed
	ReadsCounters    bool // it loads an atomic integer
}

// MostSpans is how many of a program's constants are tried as stalls.
const MostSpans = 16

// LongestSpan is the longest time that a constant is taken for.
const LongestSpan = 400 * 24 * time.Hour

var timeUnits = map[string]time.Duration{
	"seconds": time.Second, "seconds_fraction": time.Second, "milliseconds": time.Millisecond,
	"microseconds": time.Microsecond, "nanoseconds": time.Nanosecond,
}

// IsUsers reports whether a function is not of the standard library.
func IsUsers(f *ir.Func) bool {
	return f != nil && (!f.Library || f.Span.IsValid() && f.Span.File.Installed)
}

func surveyTimeUse(program *ir.Program) (use TimeUse) {
	units, numbers := map[time.Duration]bool{}, map[float64]bool{}
	add := func(number float64, unit time.Duration) {
		if span := number * float64(unit); span >= float64(time.Millisecond) && span <= float64(LongestSpan) {
			use.Spans = append(use.Spans, word(span/float64(time.Millisecond))+1)
		}
	}
	for _, f := range program.Funcs {
		ir.Walk(f.Body, func(s ir.Stmt) {
			call, _ := s.(*ir.Call)
			if call != nil && f.Name != "Instant.elapsed" && (call.Func.Name == "Instant.compare" || call.Func.Name == "Instant.-") {
				use.ComparesInstants = true
			}
			if !IsUsers(f) {
				return
			}
			if call != nil && call.Func.Library {
				name, makes := strings.CutPrefix(call.Func.Short, "from_")
				switch unit := timeUnits[name]; {
				case strings.HasPrefix(call.Func.Name, "Atomic<") && name == "load":
					use.ReadsCounters = use.ReadsCounters || call.Func.Result.Kind.IsInteger()
				case unit == 0:
				case makes && len(call.Args) == 1 && numberOf(call.Args[0]) > 0:
					add(numberOf(call.Args[0]), unit)
					return
				default:
					units[unit] = true
				}
			}
			ir.Operands(s, func(o *ir.Operand) { numbers[numberOf(*o)] = true })
		})
	}
	for unit := range units {
		for number := range numbers {
			add(number, unit)
		}
	}
	slices.Sort(use.Spans)
	use.Spans = thinned(slices.Compact(use.Spans))
	return use
}

// numberOf returns the value of a constant number; 0 for any other operand.
func numberOf(o ir.Operand) float64 {
	switch c, _ := o.(*ir.Const); {
	case c != nil && c.Type.Kind.IsFloat() && !math.IsNaN(math.Float64frombits(c.Bits)):
		return math.Float64frombits(c.Bits)
	case c != nil && c.Type.Kind.IsInteger():
		return float64(int64(c.Bits))
	}
	return 0
}

// thinned leaves out, while there are too many spans, the one that is nearest in ratio to the next.
func thinned(spans []word) []word {
	const mostCompared = 1 << 10
	for len(spans) > mostCompared {
		var half []word
		for i := (len(spans) - 1) % 2; i < len(spans); i += 2 {
			half = append(half, spans[i])
		}
		spans = half
	}
	for len(spans) > MostSpans {
		nearest := 0
		for i := range len(spans) - 1 {
			if float64(spans[i+1])/float64(spans[i]) < float64(spans[nearest+1])/float64(spans[nearest]) {
				nearest = i
			}
		}
		spans = slices.Delete(spans, nearest, nearest+1)
	}
	return spans
}
