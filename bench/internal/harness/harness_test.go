package harness

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test's binary be the command that is timed.
func TestMain(m *testing.M) {
	switch os.Getenv("HARNESS_ROLE") {
	case "fail":
		fmt.Print("printed")
		fmt.Fprint(os.Stderr, "complained")
		os.Exit(3)
	case "hang":
		time.Sleep(time.Minute)
	default:
		m.Run()
	}
}

func TestOnlyAnExpectedEndHasACost(t *testing.T) {
	failing := Command{Args: os.Args[:1], Env: []string{"HARNESS_ROLE=fail"}}
	if _, _, err := failing.Output(); err == nil || !strings.Contains(err.Error(), "complainedprinted") {
		t.Errorf("an unexpected status gave the error %v", err)
	}
	failing.Statuses = []int{3}
	if cost, output, err := failing.Output(); err != nil || cost.Wall == 0 || output != "printed" {
		t.Errorf("an expected status gave %+v, %q, %v", cost, output, err)
	}
	hanging := Command{Args: os.Args[:1], Env: []string{"HARNESS_ROLE=hang"}, Limit: 50 * time.Millisecond}
	if cost, err := hanging.Time(); err != nil || cost != (Cost{TimedOut: true}) {
		t.Errorf("passing the limit gave %+v, %v", cost, err)
	}
}

func TestInTurnsKeepsTheLeastOfEachFigure(t *testing.T) {
	order := ""
	giving := func(name string, costs ...Cost) func() (Cost, error) {
		return func() (Cost, error) {
			order += name
			return costs[strings.Count(order, name)-1], nil
		}
	}
	got, err := InTurns(3,
		giving("a", Cost{Wall: 5, CPU: 2, Peak: 9}, Cost{Wall: 4, CPU: 3, Peak: 9}, Cost{Wall: 6, CPU: 6, Peak: 8}),
		giving("b", Cost{Wall: 1, CPU: 1}, Cost{TimedOut: true}))
	if want := []Cost{{Wall: 4, CPU: 2, Peak: 8}, {TimedOut: true}}; err != nil || !slices.Equal(got, want) || order != "ababa" {
		t.Errorf("got %+v and %v in the order %s, want %+v", got, err, order, want)
	}
}

func TestArguments(t *testing.T) {
	var runs int
	flags := flag.NewFlagSet("", flag.PanicOnError)
	Count(flags, &runs, "runs", 3, "")
	names, passed := Parse(flags, strings.Fields("-runs 2 b -- --jobs 1"))
	if runs != 2 || !slices.Equal(passed, []string{"--jobs", "1"}) {
		t.Errorf("got %d runs, and %q to pass on", runs, passed)
	}
	all := []string{"a", "b"}
	if chosen, err := Select(all, strings.Clone, names); err != nil || !slices.Equal(chosen, all[1:]) {
		t.Errorf("%q chose %q, %v", names, chosen, err)
	}
	if _, err := Select(all, strings.Clone, []string{"c"}); err == nil {
		t.Error("an unknown workload was accepted")
	}
}

func ExampleRatios() {
	ratios := Ratios{Format: "%.1fx"}
	Header(1, "Workload", "Ratio")
	Row("a", ratios.Add(2, 1))
	Row("b", ratios.Add(0, 1))
	Row("c", ratios.Add(8, 1))
	fmt.Println(ratios.Mean())
	// Output:
	// | Workload | Ratio |
	// |---|--:|
	// | a | 2.0x |
	// | b | - |
	// | c | 8.0x |
	// 4.0x, the geometric mean of 2
}
