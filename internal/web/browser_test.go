package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"luca/internal/lucatest"
)

// A tab is a page of a lab in Chromium. Its test fails on any error in a script, and on anything that the policy blocks.
type tab struct {
	*lab
	browser, ctx context.Context
}

func startChromium(t *testing.T) context.Context {
	// The shell is the same browser without its windows, and takes under half of the time.
	program, err := exec.LookPath("chromium-headless-shell")
	if err != nil {
		program = lucatest.Program(t, "chromium")
	}
	// Chromium leaves folders behind in its temporary one. The name is short, since a socket's path goes in it.
	temporary, err := os.MkdirTemp("", "web") //nolint:usetesting // whose name is long
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1280, 900),
		chromedp.Env("TMPDIR="+temporary), chromedp.WSURLReadTimeout(patience))
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(browser, patience)
		defer cancel()
		_ = chromedp.Cancel(ctx) // which lets it end its own processes
		closeBrowser()
	})
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

func newTab(browser context.Context, l *lab) *tab {
	b, t := &tab{lab: l, browser: browser}, l.t
	ctx, closeTab := chromedp.NewContext(browser)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	var listener sync.WaitGroup
	messages := chromedp.Console(ctx)
	listener.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// A refusal is logged as a failure to load, and typing before a page's autofocus as information.
			if message.Type != "info" && !strings.HasPrefix(message.Text, "Failed to load resource") {
				t.Errorf("the console has a %s: %s", message.Type, message.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		listener.Wait()
	})
	b.ctx = ctx
	b.do(chromedp.Navigate(b.Link))
	return b
}

// patience is far beyond any step, so that only a page that is stuck fails.
const patience = 2 * time.Minute

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v, on a page that reads:\n%s", err, b.text("body"))
	}
}

// evaluate spells an expression's value, or its failure, as while a page is loading.
func (b *tab) evaluate(expression string) string {
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		return err.Error()
	}
	return value
}

func query(selector string) string { return "document.querySelector(" + strconv.Quote(selector) + ")" }

func (b *tab) text(selector string) string { return b.evaluate(query(selector) + ".innerText") }

// until waits for a condition on a page that has loaded, across any navigation.
func (b *tab) until(condition string) {
	b.t.Helper()
	for start := time.Now(); b.evaluate(`document.readyState == "complete" && !!(`+condition+")") != "true"; time.Sleep(25 * time.Millisecond) {
		if time.Since(start) > patience {
			b.t.Fatalf("never saw %s, on a page that reads:\n%s", condition, b.text("body"))
		}
	}
}

// sees waits for an element to show a text.
func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s.innerText.includes(%q)", query(selector), text))
}

const idle = "!document.documentElement.ariaBusy"

// click presses the mouse on an element, once the page has settled.
func (b *tab) click(selector string, options ...chromedp.MouseOption) {
	b.t.Helper()
	b.until(query(selector) + " && (" + idle + " || " + query("dialog") + ".open)")
	centre := b.evaluate(`(e => (e.scrollIntoView({block: "center"}), e = e.getClientRects()[0], [e.x + e.width / 2, e.y + e.height / 2]))(` + query(selector) + ")")
	var x, y float64
	if _, err := fmt.Sscanf(centre, "%g,%g", &x, &y); err != nil {
		b.t.Fatalf("%s is nowhere: %s", selector, centre)
	}
	b.do(chromedp.MouseClickXY(x, y, options...))
}

// confirm clicks what must ask first, and answers. A stray Enter must decline.
func (b *tab) confirm(selector, answer string, question ...string) {
	b.t.Helper()
	b.click(selector)
	b.until(query("dialog[open] #no") + " === document.activeElement")
	b.sees("#question", strings.Join(question, ""))
	b.click("dialog[open] #" + answer)
}

// write replaces a field's text, as a paste does.
func (b *tab) write(selector string, text any) {
	b.t.Helper()
	b.until(query(selector) + " && " + idle)
	b.evaluate(fmt.Sprintf(`(e => (e.focus(), e.select(), document.execCommand("insertText", false, %q)))(%s)`, fmt.Sprint(text), query(selector)))
}

// choose picks from a menu by typing the start of an option, as the keyboard allows.
func (b *tab) choose(selector, option string) {
	b.t.Helper()
	b.until(query(selector))
	b.evaluate(query(selector) + ".focus()")
	b.do(chromedp.KeyEvent(option))
}

// fitsNarrow fails if the page would scroll sideways on a phone.
func (b *tab) fitsNarrow() {
	b.t.Helper()
	b.resize(360, 800)
	if width := b.evaluate("document.documentElement.scrollWidth > innerWidth && document.documentElement.scrollWidth"); width != "false" {
		culprit := b.evaluate(`[...document.querySelectorAll("body *")].find(e => e.getBoundingClientRect().right > innerWidth && !e.closest(".scroll"))?.outerHTML`)
		b.t.Errorf("%s is %s pixels wide in a window of 360, because of %.200s", b.evaluate("location.pathname"), width, culprit)
	}
	b.resize(1280, 900)
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	b.until(fmt.Sprint("innerWidth == ", width))
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.URL + path))
}

// is fails unless an expression has a value, without waiting.
func (b *tab) is(expression, want string) {
	b.t.Helper()
	if got := b.evaluate(expression); got != want {
		b.t.Errorf("%s is %q, not %q", expression, got, want)
	}
}

// catchUp spares a test the wait for the page's next poll.
func (b *tab) catchUp() { b.evaluate("void refresh()") }
