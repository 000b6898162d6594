package reports

import (
	"context"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"pepcheck/reports/result"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each page in this `folder`")

// patience bounds a test, in which Chromium may have to start from a cold disk on a busy machine.
const patience = 4 * time.Minute

// The screens that pages are tried on. A test with "phone" in its name has the smaller.
var (
	desktop = emulation.SetDeviceMetricsOverrideParams{Width: 1280, Height: 800, DeviceScaleFactor: 1}
	phone   = emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 844, DeviceScaleFactor: 1, Mobile: true}
)

// A browser is one tab of Chromium.
type browser struct {
	*testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func (b browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) open(s *result.Suite, scheme string) {
	b.Helper()
	b.serve(func(w io.Writer) error { return WriteHTML(w, s) }, scheme)
}

func (b browser) serve(page func(io.Writer) error, scheme string) {
	b.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			b.Errorf("the page asked for %s", r.URL)
		}
		_ = page(w) // the browser may hang up on its icon
	}))
	b.Cleanup(server.Close)
	size := desktop
	if strings.Contains(b.Name(), "phone") {
		size = phone
	}
	if _, err := chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, size); err != nil {
		b.Fatal(err)
	}
	b.do(chromedp.Navigate(server.URL))
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
		b.Fatal(err)
	}
}

// value returns a JavaScript expression as a string, once the page has been drawn.
func (b browser) value(expression string) string {
	b.Helper()
	script := "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r))).then(() => String(" + expression + "))"
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return text
}

func (b browser) is(expression, want string) {
	b.Helper()
	if got := b.value(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b browser) shows(selector, want string) {
	b.Helper()
	if got := b.value("document.querySelector('" + selector + "').textContent"); !strings.Contains(got, want) {
		b.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// lists expects exactly these texts in the elements that a selector picks.
func (b browser) lists(selector string, want ...string) {
	b.Helper()
	b.is("[...document.querySelectorAll('"+selector+"')].map(n => n.textContent.trim()).join('|')", strings.Join(want, "|"))
}

// fits expects the elements that a selector picks, of which there must be some, to be
// whole and on the screen without scrolling.
func (b browser) fits(selector string) {
	b.Helper()
	b.is(`(nodes => nodes.length ? nodes.filter(n => {
		const box = n.getBoundingClientRect();
		return box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight ||
			n.scrollWidth > n.clientWidth + 1 || n.scrollHeight > n.clientHeight + 1;
	}).map(n => n.textContent) : "none")([...document.querySelectorAll('`+selector+`')])`, "")
}

func (b browser) click(selector string) {
	b.Helper()
	b.value("document.querySelector('" + selector + "').click()")
}

func (b browser) photograph() {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, filepath.Base(b.Name())+".png"), picture, 0o666)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func TestPage(t *testing.T) {
	ctx := startBrowser(t)
	page := func(name string, s *result.Suite, scheme string, check func(browser)) {
		t.Run(name, func(t *testing.T) {
			b := browser{t, ctx}
			b.open(s, scheme)
			check(b)
			b.photograph()
		})
	}
	const background = "getComputedStyle(document.body).backgroundColor"

	page("deadlock", AsSuite(warned(deadlockReport())), "light", func(b browser) {
		b.shows("h1", "deadlock: pay and save wait for each other")
		b.is(background, "rgb(255, 255, 255)")
		b.lists(".node.cycle .name", "pay", "save")
		b.is("document.querySelectorAll('.cycle .edge').length", "2")
		b.shows(".objects", "savingsheld by save since line 4")
		b.lists("h2", "Who waits for whom", "Steps", "Warnings")
		b.fits(".graph, .lanes")
	})
	page("in a dark editor", AsSuite(deadlockReport()), "light", func(b browser) {
		b.value("document.body.className = 'vscode-dark'")
		b.is(background, "rgb(20, 23, 28)")
	})
	page("keys", AsSuite(roundsReport(200)), "dark", func(b browser) {
		b.is(background, "rgb(20, 23, 28)")
		b.shows(".position", "Step 1204 of 1204")
		b.do(chromedp.KeyEvent(kb.ArrowLeft))
		b.shows(".row.chosen", "moved.load() -> 7 (stale)")
		b.shows(".source .chosen", "assert(moved.load() == 2")
		b.do(chromedp.Focus(".lanes"), chromedp.KeyEvent(kb.Home+kb.ArrowDown+kb.ArrowRight+kb.ArrowRight))
		b.shows(".position", "Step 4 of")
		b.lists(".objects tr", "checkingheld by pay since line 4", "moved1")
		b.do(chromedp.KeyEvent(kb.ArrowRight))
		b.shows(".objects", "checkingfree")
	})
	page("far cause", AsSuite(farReport()), "light", func(b browser) {
		b.shows(".objects", "checkingheld by main since line 4Account(-40)")
		b.lists(".step.odd, .step.fail", "flag.load() -> 0 (stale)", "fail")
		b.shows(".lanes", "flag.store(1)")
		b.fits(".lanes, .step, .source div")
		b.click(".need a")
		b.shows(".row.chosen", "(stale)")

		b.do(chromedp.KeyEvent("/" + kb.Backspace + "w#77 FETCH")) // chromedp types even a key that the page has taken
		b.lists(".step", "moved.fetch_add()")
		b.shows(".inspector h3", "w#77: moved.fetch_add()")
		b.click(".folding")
		b.lists(".gap")
		b.is("document.querySelectorAll('.row').length < 100", "true")
		b.click(".folding")
		b.click(".gap")
		b.shows(".lanes", "spawn w#")
	})
	page("large", AsSuite(ringReport(200, 25)), "light", func(b browser) {
		b.lists(".node.cycle .name", "dine#1", "dine#2", "dine#3", "dine#4", "dine#5", "195 more")
		b.shows(".row.chosen", "blocked in fork#2.lock()")
		b.shows(".lanes", "fork#1.lock()")
		b.fits(".graph, .lanes, .step")
	})
	page("long names on a phone", AsSuite(renamed(deadlockReport())), "light", func(b browser) {
		b.is("document.documentElement.scrollWidth", "390")
		b.is(`[...document.querySelectorAll('.node')].filter(n => n.getBBox().width > n.querySelector('rect').getBBox().width).length`, "0")
		b.is("document.querySelector('.graph').getBoundingClientRect().width >= document.querySelector('.graph').viewBox.baseVal.width - 1", "true")
		b.fits("h1, .graph")
		b.is(`wrapped("async worker/converse#1", textWidth("async worker/conv"), 2)`, "async worker/,converse#1")
	})
	page("far cause on a phone", AsSuite(farReport()), "dark", func(b browser) {
		b.is("document.documentElement.scrollWidth", "390")
		b.fits(".lanes, .step.odd, .step.fail")
	})
	page("warnings on a phone", AsSuite(warned(deadlockReport())), "light", func(b browser) {
		b.lists(".quote mark", "to.lock()")
		b.value("document.querySelector('.diagnostics').scrollIntoView()")
		b.fits(".message, .quote")
	})
	page("proof", AsSuite(warned(proofReport())), "light", func(b browser) {
		b.shows("body > div", "logical_cpus() is 2")
		b.lists(".source .chosen span", "4", "5", "6", "14")
		b.lists("h2", "2 outcomes", "Covered", "Assumed", "Coverage")
	})
	for _, name := range []string{"faults", "faults on a phone"} {
		page(name, AsSuite(faultedReport()), "light", func(b browser) {
			b.shows("section > :first-child", "this needs a fault")
			b.lists(".node .name", "pay", "save", "main")
			b.lists(".step.odd", "fault(write) -> reset", "tick")
			b.click(".deadlock ~ .need a")
			b.shows(".row.chosen", "tick")
		})
	}
	for _, name := range []string{"warning's run", "warning's run on a phone"} {
		page(name, AsSuite(leakyReport()), "light", func(b browser) {
			b.lists("h2", "Warnings about runs", "Who waits for whom", "Steps", "2 outcomes", "Covered", "Assumed", "Coverage")
			b.shows(".row.chosen", "blocked in savings.lock()")
			b.shows(".diagnostic .command", "pepcheck replay left.schedule")
			b.fits(".message, .quote, .lanes")
			b.do(chromedp.KeyEvent(kb.ArrowLeft))
			b.shows(".position", "Step 2 of 2")
		})
	}
	ticking := leakyReport()
	run := ticking.WarningRuns["left.schedule"]
	run.Steps, run.Cycle = append(run.Steps, slices.Repeat([]result.Step{step("ticker", "sleep", "", 13)}, 64)...), 64
	page("left beside a loop", AsSuite(ticking), "light", func(b browser) {
		b.shows(".row.chosen", "blocked in savings.lock()")
		b.is("document.querySelectorAll('.row.repeats').length < 4", "true")
		b.fits(".lanes")
	})
	crowded := ringReport(200, 25)
	crowded.Findings[0].Needs = slices.Repeat([]string{"this needs a timeout"}, 6)
	page("little room", AsSuite(crowded), "light", func(b browser) {
		b.is("innerHeight - document.querySelector('.lanes').getBoundingClientRect().top < fewestRows * rowHeight + headerHeight", "true")
		b.fits(".lanes, .row.chosen")
	})
	leaky := &result.Suite{Verdict: result.Verified, Tests: []result.Test{{Name: "plain", Report: *proofReport()}, {Name: "leaky", Report: *leakyReport()}}}
	page("warning in a suite", leaky, "light", func(b browser) {
		b.shows("details:first-child[open] > summary", "leaky")
		b.shows(".row.chosen", "blocked in savings.lock()")
	})
	decided := roundsReport(200)
	decided.Findings[0].Causes = []result.Cause{{Kind: result.ByOrder, Message: "save goes before pay", Steps: []result.CauseStep{
		{Number: 600, Step: decided.Findings[0].Steps[599]}, {Step: decided.Findings[0].Steps[2]},
	}}, {Kind: result.ByLines, Message: "it comes here more often", Steps: []result.CauseStep{
		{Number: 9, Step: result.Step{Thread: "pay", Location: at(6)}, Times: 2, TimesPassing: 1},
	}}}
	for _, name := range []string{"causes", "causes on a phone"} {
		page(name, AsSuite(decided), "light", func(b browser) {
			b.shows(".cause p", "save goes before pay")
			b.lists(".cause td:first-child", "600", "next", "9")
			b.shows(".cause + .cause", "2 times, against 1; last after this step, in pay")
			b.fits(".cause td")
			b.click(".cause a")
			b.shows(".position", "Step 600 of")
		})
	}
	cutShort := inconclusiveReport()
	cutShort.Outcomes = proofReport().Outcomes
	page("cut short", AsSuite(cutShort), "light", func(b browser) { b.shows("h2", "2 outcomes so far") })

	suite := mixedSuite()
	suite.Tests[2].Report = *roundsReport(1)
	page("suite", suite, "dark", func(b browser) {
		b.shows("h1", "bug: 1 verified, 2 failed")
		b.lists("summary", "deadlock test_both bank.pep:11", "assertion failed test_many bank.pep:11", "verified test_alone bank.pep:3")
		b.shows("details[open] h2", "deadlock")
		b.click("details:nth-child(2) summary")
		b.lists(".position", "At the end", "Step 10 of 10")
		b.do(chromedp.KeyEvent(kb.ArrowLeft))
		b.click("details:nth-child(2) summary")
		b.do(chromedp.KeyEvent(kb.ArrowLeft + kb.ArrowLeft))
		b.lists(".position", "Step 3 of 4", "Step 9 of 10")
	})
	bounded := warned(proofReport())
	bounded.Verdict, bounded.Bound, bounded.Samples = result.Bounded, new(2), 4000
	bounded.Diagnostics[0].Schedule = "late.schedule"
	page("bounded", &result.Suite{Verdict: result.Bounded, Tests: []result.Test{{Name: "many", Report: *bounded}}, Coverage: bounded.Coverage}, "light", func(b browser) {
		b.shows("summary", "2 deviations, 4,000 samples; ")
		b.shows("summary", " warning")
		b.lists(".source .chosen span", "4", "5", "6", "14")
		b.click("summary")
		b.shows(".diagnostics", "pepcheck replay late.schedule")
	})
	page("one test left", &result.Suite{Verdict: result.Inconclusive, Reason: "shard 1 of 2 is missing", Tests: suite.Tests[:1]}, "light", func(b browser) {
		b.lists("h1 .caution", "inconclusive")
		b.shows("h1", "shard 1 of 2 is missing")
		b.click("summary")
		b.shows("details h2", "in any schedule of the test test_alone")
	})
	page("unruly", AsSuite(unrulyReport()), "light", func(b browser) {
		b.is("document.getElementById('markup')", "null")
		b.is("document.title", Visible(unruly)+": deadlock")
		for _, selector := range []string{"h1", ".need", ".waits", ".source .chosen", ".objects", ".node title"} {
			b.shows(selector, Visible(unruly))
		}
	})
}
