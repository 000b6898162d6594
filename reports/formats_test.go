package reports

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"pepcheck/reports/result"
)

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func TestJSONListsAreNeverNull(t *testing.T) {
	bare := &result.Report{Findings: []result.Finding{{}}, Run: &result.Run{}}
	for _, text := range []string{
		render(t, JSON, &result.Report{}, Options{}), render(t, JSON, bare, Options{}), render(t, JSON, rejectedReport(), Options{}),
		renderSuite(t, JSON, &result.Suite{}), renderSuite(t, JSON, AsSuite(bare)),
	} {
		if strings.Contains(text, "null") || !strings.Contains(text, "[]") {
			t.Errorf("got %s", text)
		}
	}
}

func TestJSONEscapesControlCharacters(t *testing.T) {
	const reason = "é\x1b\x7f\u009b\u202e!"
	text := render(t, JSON, &result.Report{Reason: reason}, Options{})
	if !strings.Contains(text, `"é\u001b\u007f\u009b\u202e!"`) || decode[result.Report](t, text).Reason != reason {
		t.Errorf("got %q", text)
	}
}

func TestJSONNames(t *testing.T) {
	type fields = map[string]json.RawMessage
	has := func(object fields, names string) {
		t.Helper()
		for name := range strings.FieldsSeq(names) {
			if object[name] == nil {
				t.Errorf("no field %q in %s", name, object)
			}
		}
	}
	first := func(list json.RawMessage) fields { return decode[[]fields](t, string(list))[0] }
	suite := decode[fields](t, renderSuite(t, JSON, AsSuite(unrulyReport())))
	has(suite, "version verdict tests")
	test := first(suite["tests"])
	has(test, "name verdict complete diagnostics findings outcomes assumptions stats")
	has(first(test["diagnostics"]), "severity code file line column message")
	has(first(test["findings"]), "kind message file line schedule steps")
	has(first(first(test["findings"])["steps"]), "thread op object file line")
	has(first(test["outcomes"]), "stdout exit")
	has(decode[fields](t, string(test["stats"])), "states transitions executions seconds")
}

// sarifSchema returns the OASIS schema, which go-sarif holds in a constant. Its own
// Validate would check its encoding of our values, and not our bytes.
func sarifSchema(t *testing.T) *gojsonschema.Schema {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	schema, err := gojsonschema.NewSchema(gojsonschema.NewBytesLoader(bytes.Split(code, []byte("`"))[1]))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSARIF(t *testing.T) {
	schema := sarifSchema(t)
	valid := func(s *result.Suite) []*sarif.Result {
		t.Helper()
		text := renderSuite(t, SARIF, s)
		outcome, err := schema.Validate(gojsonschema.NewStringLoader(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, fault := range outcome.Errors() {
			t.Error(fault)
		}
		return decode[sarif.Report](t, text).Runs[0].Results
	}
	valid(&result.Suite{})
	valid(AsSuite(unrulyReport()))

	results := valid(mixedSuite())
	if len(results) != 2 || *results[0].RuleID != "deadlock" || *results[1].RuleID != "inconclusive" {
		t.Fatalf("got %d results, want a deadlock and an inconclusive test", len(results))
	}
	var got []string
	for _, flow := range results[0].CodeFlows[0].ThreadFlows {
		for _, s := range flow.Locations {
			got = append(got, fmt.Sprint(*flow.ID, " ", s.ExecutionOrder, " ", *s.Location.PhysicalLocation.Region.StartLine))
		}
	}
	want := []string{"main 1 12", "main 2 13", "main 5 14", "pay 3 4", "pay 6 5", "save 4 4", "save 7 5"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("thread, order and line (-want +got):\n%s", diff)
	}

	where := valid(AsSuite(rejectedReport()))[0].Locations[0].PhysicalLocation
	if got := fmt.Sprint(*where.ArtifactLocation.URI, " ", *where.Region.StartColumn, *where.Region.EndColumn); got != "gr%C3%B6%C3%9Fe%20a.pep 16 19" {
		t.Errorf("the first error is at %s", got)
	}
}

func TestJUnit(t *testing.T) {
	s := mixedSuite()
	s.Diagnostics = rejectedReport().Diagnostics
	s.Tests = append(s.Tests, AsSuite(unrulyReport()).Tests...)
	var got junit.Testsuites
	if err := xml.Unmarshal([]byte(renderSuite(t, JUnit, s)), &got); err != nil {
		t.Fatal(err)
	}
	if got.Tests != 5 || got.Failures != 2 || got.Errors != 2 {
		t.Errorf("%d tests, %d failures, %d errors; want 5, 2, 2", got.Tests, got.Failures, got.Errors)
	}
	failure := got.Suites[0].Testcases[2].Failure
	if failure.Type != "deadlock" || failure.Data != render(t, Text, deadlockReport(), Options{}) {
		t.Errorf("got %+v", failure)
	}
}

func TestTimeline(t *testing.T) {
	var out strings.Builder
	if err := WriteTimeline(&out, AsSuite(ringReport(2, 1))); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range decode[timeline](t, out.String()).Events {
		if e.Thread == 2 {
			got = append(got, strings.TrimSpace(fmt.Sprint(e.Time/stepMicros, " ", e.Phase, " ", e.Name, " ", e.Args["name"])))
		}
	}
	slices.Sort(got)
	want := []string{
		"0 M thread_name dine#1",
		"2 X fork#1.lock()", "2 b dine#1 holds fork#1", "3 X unlock fork#1", "4 e dine#1 holds fork#1",
		"6 X fork#1.lock()", "6 b dine#1 holds fork#1", "8 X waits in fork#2.lock() at bank.pep:5 for dine#2", "9 e dine#1 holds fork#1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
