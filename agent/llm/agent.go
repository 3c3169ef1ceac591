package llm

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"luca/agent"
	"luca/record"
	"luca/world"
)

// version rises with any change to what the loop sends, or to how it reads a reply.
const version = 1

// Agent is a model that plays episodes.
type Agent struct {
	Model    string
	Settings Settings // canonical
	Wire     Wire
	Endpoint *Endpoint
	// ReportsCost marks a provider that says what each reply cost.
	ReportsCost bool
	// Truncates marks a server that is known to shorten a conversation in silence.
	Truncates bool
}

// Identity gives everything beside the model's name and the prompt that affects play with these tools.
func (a *Agent) Identity(tools []world.Tool) map[string]string {
	identity := map[string]string{"harness": record.Digest(record.Encode([]any{version, opening, nudge, WithoutEmptyProperties(tools)}))[:8]}
	for _, option := range Options {
		if value, given := a.Settings[option.Name]; given && option.Play {
			identity[option.Name] = value
		}
	}
	return identity
}

// Priced reports whether the cost of a reply can be known.
func (a *Agent) Priced() bool { return a.ReportsCost || a.Settings["price_input"] != "" }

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
			Model: a.Model, Prompt: brief.Prompt, Tools: brief.Tools,
			Session: hex.EncodeToString(session[:12]), Effort: a.Settings["reasoning_effort"],
		},
		ids: map[string]bool{}, incidents: map[string]int{},
	}
	if a.Settings["temperature"] != "" {
		c.request.Temperature = new(a.Settings.number("temperature", 0))
	}
	c.history, c.watch.bytes = []byte(Message("user", c.rules.Opening)), len(brief.Prompt)
	c.frame(c.rules.MaxOutputTokens)
	err := c.play(ctx)
	return c.notes(), err
}

func (c *conversation) play(ctx context.Context) error {
	stored, err := c.journal.Entries()
	for i := 0; err == nil && !c.done; i++ {
		var e entry
		if i >= len(stored) {
			e, err = c.ask(ctx)
		} else if err = json.Unmarshal(stored[i], &e); err != nil {
			err = fmt.Errorf("stored turn %d is damaged: %w", i+1, err)
		} else {
			e.reply, _ = c.read(&e)
			c.account(e)
		}
		if err == nil && e.Discarded == "" {
			err = c.take(e)
		}
	}
	return err
}

type noJournal struct{}

func (noJournal) Entries() ([][]byte, error)           { return nil, nil }
func (noJournal) Reserve(record.Usage) (func(), error) { return func() {}, nil }
func (noJournal) Append([]byte, record.Usage) error    { return nil }
func (noJournal) Warn(string, string)                  {}
