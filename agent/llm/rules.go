package llm

import (
	"luca/record"
	"luca/world"
)

// All that a model is told beside the world's prompt, tools and results.
const (
	opening = "Begin. Work through the tools, on your own, until the episode has ended."
	nudge   = "The episode has not ended, and only tool calls count. Use the tools to finish whatever is left, or call " + world.EndTool + " if nothing is."
)

// Rules are the loop's texts, limits and endings for one episode. A harness
// that runs a loop of its own follows them to treat a model as this one does.
type Rules struct {
	Opening string `json:"opening"` // the first user message, after the world's prompt
	Nudge   string `json:"nudge"`   // the user message that follows a reply with no call

	Nudges           int   `json:"nudges"` // in the whole episode
	MaxTurns         int   `json:"max_turns"`
	MaxOutputTokens  int64 `json:"max_output_tokens"`            // of one reply, reasoning included
	MaxEpisodeTokens int64 `json:"max_episode_tokens,omitempty"` // 0 for no limit
	// A limit on output that a server refuses as too high is halved, but not below MinOutputTokens.
	MinOutputTokens int64 `json:"min_output_tokens"`

	Endings Endings `json:"endings"`
}

// Endings gives the ending for each way in which the loop stops a model, which
// is then scored on what it did. They are checked after each reply, in this
// order, and after the first three none of the reply's calls run.
type Endings struct {
	CutOff     string `json:"cut_off"`     // the reply reached MaxOutputTokens
	WindowFull string `json:"window_full"` // the conversation outgrew the model's context window
	Refused    string `json:"refused"`     // by the model, or by a content filter
	NoCall     string `json:"no_call"`     // a reply had no call, and the nudges were spent
	Turns      string `json:"turns"`
	Tokens     string `json:"tokens"`
}

// DefaultRules are the rules for a budget when no option is given.
func DefaultRules(budget int) Rules { return Settings{}.Rules(budget) }

// Rules grow with the budget, so that a model that makes one call a turn can spend all of it.
func (s Settings) Rules(budget int) Rules {
	b := float64(budget)
	return Rules{
		Opening: opening, Nudge: nudge,
		Nudges:           int(s.number("nudges", 3+b/100)),
		MaxTurns:         int(s.number("max_turns", 50+3*b)),
		MaxOutputTokens:  int64(s.number("max_output_tokens", min(64_000, max(32_000, 100*b)))),
		MaxEpisodeTokens: int64(s.number("max_episode_tokens", 0)),
		MinOutputTokens:  500,
		Endings: Endings{
			CutOff: record.EndingOutputLimit, WindowFull: record.EndingContextLimit, Refused: record.EndingRefusal,
			NoCall: record.EndingStopped, Turns: record.EndingTurnLimit, Tokens: record.EndingTokenLimit,
		},
	}
}
