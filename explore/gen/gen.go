// Package gen writes small random concurrent Pepper programs, for tests that hold
// one search or back end against another.
//
// A program draws its statements from one to three families of templates, so that
// its threads contend for a few objects. Each thread folds what it sees into a
// number. Main gathers those and prints them, or fails on a line that depends on
// them, so nearly any lost or invented behaviour changes the outcomes or the
// failures. Programs may deadlock, spin for ever and panic. Nearly all have at
// most a few thousand states, but a caller must set a limit of its own.
package gen

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pepcheck/sched"
)

// A Program is a source file and the settings to run it with.
type Program struct {
	Name   string // a file name that holds the seed
	Source string
	Config sched.Config
}

// New returns the program for a seed.
func New(seed uint64) Program { return small.program(seed) }

// NewLarge returns a program with up to five threads beside main, for faults that
// need more than New can give. Most are too large for plain enumeration.
func NewLarge(seed uint64) Program { return large.program(seed) }

// NewLooped returns a program whose threads repeat their bodies in counted loops.
func NewLooped(seed uint64) Program { return looped.program(seed) }

// A size says how much a program does.
type size struct {
	name    string
	stream  uint64  // of random numbers
	shapes  [][]int // how many copies of each thread body main may start
	budgets []int   // roughly the operations in a body, by the number of threads
	passes  int     // the most times that a body is repeated; 0 for no loop
}

var (
	small = size{
		"seed", 0,
		[][]int{{1}, {1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {2}, {2}, {2}, {3}, {2, 1}, {1, 1, 1}},
		[]int{1: 8, 2: 5, 3: 2}, 0,
	}
	large = size{
		"large", 1,
		[][]int{{1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {2, 1}, {3}, {1, 1, 1, 1}, {2, 2}, {3, 1}, {2, 1, 1, 1}},
		[]int{2: 12, 3: 7, 4: 4, 5: 2}, 0,
	}
	looped = size{"looped", 3, [][]int{{2}, {2}, {2}, {3}, {2, 1}, {1, 1}}, []int{2: 2, 3: 1}, 3}
)

func (s size) program(seed uint64) Program {
	g := newGenerator(seed, s)
	g.chooseFamilies()
	return g.finish(seed, g.program())
}

func newGenerator(seed uint64, s size) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, s.stream)), size: s}
	g.config = sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2, Args: []string{"generated"}}
	if g.oneIn(4) {
		g.config.Memory = sched.Sequential
	}
	if g.oneIn(3) {
		g.config.Clock = sched.IdleClock
	}
	g.config.Endless = g.oneIn(8)
	return g
}

// finish makes a Program of a source that is on one line.
func (g *generator) finish(seed uint64, source string) Program {
	g.config.NoSpurious = seed%3 == 2
	header := fmt.Sprintf("# memory: %s\n# clock: %s\n# endless: %t\n# spurious: %t\n", g.config.Memory, g.config.Clock, g.config.Endless, !g.config.NoSpurious)
	return Program{Name: fmt.Sprintf("%s%d.pep", g.size.name, seed), Source: header + layOut(source), Config: g.config}
}

type generator struct {
	*rand.Rand
	size      size
	config    sched.Config
	templates []string
	observes  bool // see NewObserved
	narrow    bool // $x, $m and the like always stand for the first of their pair

	// The thread being written.
	id      string   // what $id stands for
	looping bool     // its body repeats for ever
	held    []string // the mutexes of the enclosing statements
	owed    []string // counterparts that no thread has taken yet
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) chooseFamilies() {
	var urn []family
	for _, f := range families {
		urn = append(urn, slices.Repeat([]family{f}, f.weight)...)
	}
	for range 1 + g.IntN(2) {
		g.templates = append(g.templates, urn[g.IntN(len(urn))].templates...)
	}
	if g.oneIn(4) {
		g.templates = append(g.templates, atomics.templates...)
	}
	g.narrow = g.oneIn(2)
}

var (
	variable  = regexp.MustCompile(`\$[a-z]+2?`)
	sighting  = regexp.MustCompile(`SEE\(([^;]*)\);`)
	operation = regexp.MustCompile(`\.[a-z_]+\(|with|for|bump|spawn|Token|token|print`)

	// What has no bound on its states if it is repeated for ever.
	growing = regexp.MustCompile(`fetch_|old [+*]|\+ 1|\+ \$|\+=|append|release|spawn|print|Instant|[Tt]oken|owner|mine|nodes|lines|locks|jobs|handles|[oO]rder|Early|next_double|hash\(`)
	writing = regexp.MustCompile(`store|exchange`)
)

// cost estimates the kernel operations in some statements.
func cost(text string) int { return len(operation.FindAllString(text, -1)) }

// statements returns at least one statement, and more while they fit in budget.
func (g *generator) statements(budget int) string {
	text := g.statement()
	for range 2 {
		owed := len(g.owed)
		if more := g.statement(); cost(text)+cost(more) <= budget {
			text += " " + more
		} else {
			g.owed = g.owed[:owed]
		}
	}
	return strings.ReplaceAll(text, "$id", g.id)
}

func (g *generator) statement() string {
	template := g.template()
	first := 0
	if !g.narrow {
		first = g.IntN(2)
	}
	if len(g.held) > 0 && !g.oneIn(20) { // seldom lock a mutex twice
		first = 1 - slices.Index([]string{"m0", "m1"}, g.held[len(g.held)-1])
	}
	text, counterpart, paired := strings.Cut(g.expand(template, first), " <> ")
	if paired && !g.looping && g.oneIn(2) {
		text, counterpart = counterpart, text
	}
	if paired && !g.oneIn(8) {
		owed := scoped(g.nest(counterpart, first))
		g.owed = append(g.owed, strings.ReplaceAll(owed, "$id", "1"))
	}
	return scoped(g.nest(text, first))
}

func (g *generator) template() string {
	for range 20 {
		template := g.pick(g.templates...)
		if len(g.held) > 0 && cost(template) > 4 || len(g.held) > 1 && strings.Contains(template, "BODY") {
			continue
		}
		// Under release/acquire, writes pile up for as long as some thread has not seen them.
		if g.looping && (growing.MatchString(template) || g.config.Memory != sched.Sequential && writing.MatchString(template)) {
			continue
		}
		return template
	}
	return "SEE($x.load());"
}

// nest fills in each BODY of a statement whose $m is mutex number first.
func (g *generator) nest(text string, first int) string {
	g.held = append(g.held, "m"+strconv.Itoa(first))
	for strings.Contains(text, "BODY") {
		text = strings.Replace(text, "BODY", g.statement(), 1)
	}
	g.held = g.held[:len(g.held)-1]
	return text
}

// scoped keeps a statement's variables to itself.
func scoped(text string) string {
	if strings.HasPrefix(text, "var ") {
		return "{ " + text + " }"
	}
	return text
}

// expand replaces a template's variables, apart from $id.
func (g *generator) expand(template string, first int) string {
	one, another := strconv.Itoa(first), strconv.Itoa(1-first)
	return variable.ReplaceAllStringFunc(template, func(name string) string {
		switch name {
		case "$x", "$m", "$c", "$ch", "$once":
			return name[1:] + one
		case "$y":
			return "x" + another
		case "$k":
			return "m" + another
		case "$ch2", "$once2":
			return name[1:len(name)-1] + another
		case "$n":
			return g.pick("1", "2")
		case "$v":
			return g.pick("0", "1", "2")
		case "$room":
			if g.looping {
				return "1"
			}
			return g.pick("0", "1", "1", "2")
		case "$whom":
			return g.pick("one", "all")
		case "$mode":
			return g.pick("read", "write")
		case "$take":
			return g.pick("lock", "try_lock")
		case "$select":
			return g.pick("wait()", "wait()", "try_wait()", "wait_for(1)")
		}
		return name
	})
}

// layOut puts each statement of a one-line program on a line of its own.
func layOut(text string) string {
	text = strings.NewReplacer("} else", "} else", "{ ", "{\n", "; ", ";\n", "} ", "}\n").Replace(text)
	var out strings.Builder
	depth := 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		closes := 0
		if strings.HasPrefix(line, "}") {
			closes = 1
		}
		out.WriteString(strings.Repeat("    ", depth-closes) + line + "\n")
		depth += strings.Count(line, "{") - strings.Count(line, "}")
	}
	return out.String()
}
