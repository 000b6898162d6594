package main

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jstemmer/go-junit-report/v2/junit"
	"github.com/tidwall/gjson"

	"pepcheck/reports/result"
)

var viewPrograms = map[string]string{
	"passes.pep": "[Test] passes() {}\nmain() {}",
	"two.pep":    "[Test] first() {}\n[Test] second() {}",
	"fails.pep":  "[Test] fails() { assert(false, \"no\"); }\nmain() { assert(false, \"no\"); }",
	"broken.pep": "[Test] broken() { missing(); }",
	"locks.pep": `import async;
		struct S { var n: int; }
		const a = async.Mutex<S>(S());
		const b = async.Mutex<S>(S());
		f() { with (var x = a.lock()) { with (var y = b.lock()) {} } }
		g() { with (var x = b.lock()) { with (var y = a.lock()) {} } }
		main() { var t = async.Thread.spawn(f); g(); t.join(); }`,
}

func runLine(line string) (stdout string, status int) {
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(io.Discard)
	status = execute(root, strings.Fields(line))
	return out.String(), status
}

// Each view of each kind of result gives the verdict that the exit status does, and what it assumed.
func TestEveryViewAgreesWithTheStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	save := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for path, text := range viewPrograms {
		save(path, text)
	}
	for path, line := range map[string]string{
		"t0.json": "test two.pep --shard 0/2", "t1.json": "test two.pep --shard 1/2",
		"e0.json": "explore passes.pep --shard 0/2", "e1.json": "explore passes.pep --shard 1/2",
		"b0.json": "test passes.pep broken.pep --shard 0/1", "bug.json": "explore fails.pep",
	} {
		report, _ := runLine(line + " --memory sc --format json")
		save(path, report)
	}
	bug, _ := os.ReadFile("bug.json")
	replay := "replay " + gjson.GetBytes(bug, "findings.0.schedule").Str

	const sc = " --memory sc"
	for verdict, lines := range map[result.Verdict][]string{
		result.Verified: {"explore passes.pep" + sc, "test passes.pep" + sc, "test two.pep" + sc, "merge t0.json t1.json", "merge e0.json e1.json"},
		result.Bug:      {"explore fails.pep" + sc, "explore locks.pep" + sc, "test fails.pep" + sc, "test passes.pep fails.pep" + sc, replay},
		result.Rejected: {"explore broken.pep", "explore absent.pep", "test broken.pep", "test passes.pep broken.pep" + sc, "merge b0.json"},
		result.Inconclusive: {
			"merge t0.json", "merge e0.json", "merge t0.json t0.json t1.json", "test two.pep --shard 0/2" + sc, "test passes.pep --shard 1/2",
			"explore passes.pep --strategy sample --time 200ms" + sc, replay + " --program passes.pep",
		},
	} {
		for _, line := range lines {
			t.Run(line, func(t *testing.T) { checkViews(t, line, verdict) })
		}
	}
}

func checkViews(t *testing.T, line string, verdict result.Verdict) {
	wantStatus := map[result.Verdict]int{result.Bug: statusBug, result.Rejected: statusBadInput, result.Inconclusive: statusInconclusive}[verdict]
	assumes := strings.Contains(line, "--memory") || strings.HasPrefix(line, "merge") || strings.HasPrefix(line, "replay")
	view := func(flags string) string {
		text, status := runLine(line + " " + flags)
		if status != wantStatus {
			t.Fatalf("%s: exit status %d, want %d", flags, status, wantStatus)
		}
		return text
	}
	check := func(name, text string, agrees bool) {
		if !agrees || assumes != strings.Contains(text, "sequentially consistent") {
			t.Errorf("the %s does not give the verdict %s, or its assumptions:\n%s", name, verdict, text)
		}
	}
	file := func(path string) string { text, _ := os.ReadFile(path); return string(text) }

	text := view("--html page.html --timeline steps.json")
	check("text", text, regexp.MustCompile(`(?m)^(verified|PASS): `).MatchString(text) == (verdict == result.Verified))
	page := regexp.MustCompile(`(?s)<script id="data"[^>]*>(.*?)</script>`).FindStringSubmatch(file("page.html"))[1]
	check("page", page, gjson.Get(page, "verdict").Str == string(verdict) && (gjson.Get(page, "tone").Str == "good") == (verdict == result.Verified) &&
		strings.Contains(file("page.html"), ": verified</title>") == (verdict == result.Verified))
	check("timeline", file("steps.json"), gjson.Get(file("steps.json"), "otherData.verdict").Str == string(verdict))
	text = view("--format json")
	check("JSON", gjson.Get(text, "assumptions").Raw, json.Valid([]byte(text)) && gjson.Get(text, "verdict").Str == string(verdict))
	if strings.HasPrefix(line, "replay") {
		return
	}

	var cases junit.Testsuites
	text = view("--format junit")
	err := xml.Unmarshal([]byte(text), &cases)
	check("JUnit", text, err == nil && cases.Tests > 0 && (cases.Failures > 0) == (verdict == result.Bug) &&
		(cases.Errors > 0) == (verdict == result.Rejected || verdict == result.Inconclusive))
	if wholeFile := regexp.MustCompile(`any schedule of \S+\.pep`); strings.HasPrefix(line, "test") && wholeFile.MatchString(text+page) {
		t.Errorf("a test claims its whole file:\n%s", text)
	}

	text = view("--format sarif")
	results := gjson.Get(text, "runs.0.results").Array()
	failing := slices.ContainsFunc(results, func(r gjson.Result) bool {
		return r.Get("level").Str == "error" || r.Get("ruleId").Str == "inconclusive"
	})
	check("SARIF", text, gjson.Get(text, "runs.0.properties.verdict").Str == string(verdict) && failing == (verdict != result.Verified))
	for _, r := range results {
		steps := r.Get("codeFlows.0.threadFlows.#.locations.#.location|@flatten").Array()
		for _, at := range slices.Concat([]gjson.Result{r.Get("locations.0")}, r.Get("relatedLocations").Array(), steps) {
			if at.Get("physicalLocation.artifactLocation.uri").Str == "" || at.Get("physicalLocation.region.startLine").Int() < 1 {
				t.Errorf("GitHub refuses the location %q of %s", at.Raw, r.Raw)
			}
		}
	}
}
