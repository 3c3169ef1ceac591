package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"luca/agent/llm"
	"luca/cli/flags"
	"luca/internal/plain"
	"luca/record"
)

const (
	// errorsShown bounds the errors that are printed as they happen.
	errorsShown = 5
	// A terminal's bar is redrawn often, and a log gets a line now and then.
	redrawEvery = 200 * time.Millisecond
	logEvery    = 30 * time.Second
)

// runProgress is the study.Observer that keeps the user informed.
type runProgress struct {
	out        io.Writer
	total      int64
	stop, done chan struct{}

	mu                                sync.Mutex
	bar                               *progressbar.ProgressBar
	played, found, failed, unfinished int64
	retries                           int64
	spent                             record.Usage
	warned                            map[[2]string]bool
}

func newRunProgress(out io.Writer, total int64) *runProgress {
	p := &runProgress{
		out: out, total: total, stop: make(chan struct{}), done: make(chan struct{}),
		bar: flags.NewProgressBar(max(total, 1), "playing"), warned: map[[2]string]bool{},
	}
	interval := logEvery
	if flags.StderrIsTerminal() {
		interval = redrawEvery
	}
	go func() {
		defer close(p.done)
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				p.show()
			case <-p.stop:
				return
			}
		}
	}()
	return p
}

func (p *runProgress) show() {
	p.mu.Lock()
	defer p.mu.Unlock()
	state := fmt.Sprintf("%d in error", p.failed)
	if p.retries > 0 {
		state += fmt.Sprintf(", %d retries", p.retries)
	}
	if p.spent.Tokens() > 0 {
		state += ", " + spending(float64(p.spent.Tokens()), p.spent.Cost)
	}
	if ended := p.played + p.found + p.failed; flags.StderrIsTerminal() {
		p.bar.Describe(state)
		_ = p.bar.Set64(ended)
	} else {
		fmt.Fprintf(p.out, "%d of %d episodes, %s\n", ended, p.total, state)
	}
}

func spending(tokens float64, cost *float64) string {
	text := humanize.Comma(int64(tokens)) + " tokens"
	if cost != nil {
		text += ", " + dollars(*cost)
	}
	return text
}

func dollars(cost float64) string {
	if cost > 0 && cost < 1 {
		return fmt.Sprintf("$%.4f", cost)
	}
	return fmt.Sprintf("$%.2f", cost)
}

func (p *runProgress) say(format string, args ...any) {
	_ = p.bar.Clear()
	fmt.Fprintln(p.out, plain.Printable(fmt.Sprintf(format, args...)))
}

func (p *runProgress) Ended(s *record.Summary) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case s == nil:
		p.found++
	case s.Ending == record.EndingInterrupted || s.Ending == record.EndingPaused:
		p.unfinished++
	case s.Status == record.Failed:
		p.failed++
		if p.failed <= errorsShown {
			cause, _, _ := strings.Cut(s.Detail, "\n")
			p.say("error: %s, %s: %s", s.Label(), episodeName(s), cause)
		}
	default:
		p.played++
	}
}

func (p *runProgress) Spent(total record.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if total.Tokens() > p.spent.Tokens() { // totals may arrive out of order
		p.spent = total
	}
}

func (p *runProgress) Warn(agent, kind, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if kind == llm.Retried {
		p.retries++
	}
	if !p.warned[[2]string{agent, kind}] {
		p.warned[[2]string{agent, kind}] = true
		p.say("warning: %s: %s", agent, message)
	}
}

// finish prints the totals, once the run has ended.
func (p *runProgress) finish() {
	close(p.stop)
	<-p.done
	_ = p.bar.Finish()
	totals := fmt.Sprintf("%d played, %d already stored, %d in error", p.played, p.found, p.failed)
	if p.unfinished > 0 {
		totals += fmt.Sprintf(", %d unfinished", p.unfinished)
	}
	if u := p.spent; u.Tokens() > 0 {
		totals += fmt.Sprintf("\nThe study has used %s (%s in, of which %s cached; %s out)",
			spending(float64(u.Tokens()), u.Cost), humanize.Comma(u.Input), humanize.Comma(u.CacheRead), humanize.Comma(u.Output))
	}
	fmt.Fprintln(p.out, totals)
}

// episodeName has enough of the id for `luca show`.
func episodeName(s *record.Summary) string {
	if s.File != "" {
		return fmt.Sprintf("episode %.10s", s.ID)
	}
	return fmt.Sprintf("seed %d (episode %.10s)", s.Seed, s.ID)
}
