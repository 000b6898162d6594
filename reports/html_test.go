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
		chromedp.WindowSize(1400, 1000), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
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

	page("deadlock", AsSuite(deadlockReport()), "light", func(b browser) {
		b.shows("h1", "deadlock: pay and save wait for each other")
		b.is(background, "rgb(255, 255, 255)")
		b.is("[...document.querySelectorAll('.node.cycle text')].map(n => n.textContent)", "pay,save")
		b.is("document.querySelectorAll('.cycle .edge').length", "2")
		b.shows(".objects", "savingsheld by save since line 4")
	})
	page("keys", AsSuite(roundsReport(200)), "dark", func(b browser) {
		b.is(background, "rgb(20, 23, 28)")
		b.shows(".position", "Step 1204 of 1204")
		b.do(chromedp.KeyEvent(kb.ArrowLeft))
		b.shows(".row.chosen", "moved.load() -> 7 (stale)")
		b.shows(".source .chosen", "assert(moved.load() == 2")
		b.do(chromedp.Focus(".lanes"), chromedp.KeyEvent(kb.Home+kb.ArrowDown+kb.ArrowRight+kb.ArrowRight))
		b.shows(".position", "Step 4 of")
		b.shows(".objects", "checkingheld by pay since line 4moved1")
		b.do(chromedp.KeyEvent(kb.ArrowRight))
		b.shows(".objects", "checkingfree")
	})
	page("large", AsSuite(ringReport(50, 100)), "light", func(b browser) {
		b.shows(".position", "Step 10100 of 10100")
		b.is("document.querySelectorAll('.node.cycle').length", "50")
		b.is("document.querySelectorAll('.row').length < 100", "true")
		b.is(`(() => {
			const step = document.querySelector('.row.chosen .step').getBoundingClientRect();
			const view = document.querySelector('.lanes').getBoundingClientRect();
			return step.left >= view.left && step.right <= view.right && step.top >= view.top && step.bottom <= view.bottom;
		})()`, "true")
	})
	page("proof", AsSuite(proofReport()), "light", func(b browser) {
		b.shows("body > div", "logical_cpus() is 2")
		b.is("[...document.querySelectorAll('.source .chosen span')].map(n => n.textContent.trim())", "4,5,6,14")
	})
	page("suite", mixedSuite(), "dark", func(b browser) {
		b.shows("h1", "1 verified, 1 failed, 1 inconclusive")
		b.shows("details[open] h1", "deadlock")
	})
	page("unruly", AsSuite(unrulyReport()), "light", func(b browser) {
		b.is("document.getElementById('markup')", "null")
		b.is("document.title", Visible(unruly)+": deadlock")
		for _, selector := range []string{"h1", ".need", ".waits", ".source .chosen", ".objects", ".node title"} {
			b.shows(selector, Visible(unruly))
		}
	})
}
