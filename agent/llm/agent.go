package llm

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"luca/agent"
	"luca/agent/llm/sandbox"
	"luca/record"
	"luca/world"
)

// version is part of every model's identity. It rises only if the loop changes what a model's scores mean.
const version = 1

// Agent is a model that plays episodes.
type Agent struct {
	Model    string
	Settings Settings // canonical
	Wire     Wire
	Endpoint *Endpoint
	Sandbox  sandbox.Command // for the python tool
	// ReportsCost marks a provider that says what each reply cost.
	ReportsCost bool
	// Truncates marks a server that is known to shorten a conversation in silence.
	Truncates bool

	quirks atomic.Uint32 // the Quirks that its episodes have met
	streak streak
}

// Harness digests the loop and a condition's tools. The python tool is left to
// its option, so that agents with and without it differ in that alone.
func Harness(tools []world.Tool) string {
	return record.Digest(record.Encode([]any{version, opening, nudge, WithoutEmptyProperties(tools)}))[:8]
}

// Identity gives the options that affect play.
func (a *Agent) Identity() map[string]string {
	identity := map[string]string{}
	for _, option := range Options {
		if value, given := a.Settings[option.Name]; given && option.Play {
			identity[option.Name] = option.InIdentity(value)
		}
	}
	return identity
}

// Play plays an episode from its start, and keeps nothing.
func (a *Agent) Play(ctx context.Context, episode agent.Episode) error {
	_, err := a.Resume(ctx, episode, noJournal{})
	return err
}

// Resume plays the journal's replies again, which costs nothing, and goes on
// from there. The error is as for Play, and the notes are good whatever it is.
func (a *Agent) Resume(ctx context.Context, episode agent.Episode, journal Journal) (record.Notes, error) {
	brief, session := episode.Brief(), episode.Dice().For("session")
	c := &conversation{
		Agent: a, episode: episode, journal: journal, rules: a.Settings.Rules(brief.Budget),
		request: Request{
			Model: a.Model, Prompt: Paragraphs(brief.Prompt, a.Settings[SystemPrompt.Name]), Tools: a.Settings.Tools(brief.Tools),
			Session: hex.EncodeToString(session[:12]), Effort: a.Settings["reasoning_effort"], Quirks: Quirks(a.quirks.Load()),
		},
		ids: map[string]bool{}, incidents: map[string]int{},
	}
	if a.Settings["temperature"] != "" {
		c.request.Temperature = new(a.Settings.number("temperature", 0))
	}
	c.history, c.watch.bytes = []byte(Message("user", c.rules.Opening)), len(c.request.Prompt)
	c.frame(c.rules.MaxOutputTokens)
	if a.Settings.UsesPython() {
		c.python = &sandbox.Session{Command: a.Sandbox, Seconds: a.Settings.pythonSeconds(), Modules: preloaded}
		defer c.python.Close()
	}
	a.streak.begin()
	err := a.streak.end(c.checkParser(ctx, c.play(ctx)))
	return c.notes(), err
}

func (c *conversation) play(ctx context.Context) error {
	stored, err := c.load()
	for i := 0; err == nil && !c.done; i++ {
		var e entry
		if i < len(stored) {
			e = stored[i]
			c.account(e)
		} else {
			e, err = c.ask(ctx)
		}
		c.rejectedBefore = e.Discarded == rejection
		if err == nil && e.Discarded == "" {
			err = c.take(ctx, e)
		}
	}
	return err
}

// load reads the journal. Replies from before a restart count for their cost alone.
func (c *conversation) load() ([]entry, error) {
	stored, err := c.journal.Entries()
	entries := make([]entry, len(stored))
	restarted := false
	for i, encoded := range slices.Backward(stored) {
		e := &entries[i]
		if err := json.Unmarshal(encoded, e); err != nil {
			return nil, fmt.Errorf("stored turn %d is damaged: %w", i+1, err)
		}
		e.reply, _ = c.read(e)
		restarted = restarted || e.Discarded == Restarted
		if restarted {
			e.Discarded = Restarted
		}
	}
	for _, e := range entries {
		if e.Python != nil {
			c.storedRuns = append(c.storedRuns, *e.Python)
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return e.Python != nil }), err
}

// checkParser leaves an episode unscored if its only calls were written as text, as
// they are when a server has the wrong parser. The next run starts it afresh,
// as it does one that a halt cut off in that state.
func (c *conversation) checkParser(ctx context.Context, reason error) error {
	halted := errors.As(context.Cause(ctx), new(agent.Halt))
	if !scored(reason) && !halted || c.incidents[CallAsText] == 0 || len(c.ids) > 0 || c.Settings["score_text_calls"] != "" {
		return reason
	}
	if err := c.journal.Append(record.Encode(entry{Discarded: Restarted, Incidents: map[string]int{Restarted: 1}}), record.Usage{}); err != nil {
		return err
	}
	return doubtful{
		cause:  "the model's calls came only as text",
		advice: "Check the server's tool-call parser and chat template. If the model truly cannot call tools, --score-text-calls scores such episodes.",
	}
}

type noJournal struct{}

func (noJournal) Entries() ([][]byte, error)           { return nil, nil }
func (noJournal) Reserve(record.Usage) (func(), error) { return func() {}, nil }
func (noJournal) Append([]byte, record.Usage) error    { return nil }
func (noJournal) Warn(string, string)                  {}
