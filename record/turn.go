package record

// Notes are what an agent adds to its record, beside its calls.
type Notes struct {
	Output    string // what an outside program printed
	Turns     []Turn
	Usage     *Usage
	Estimate  *Usage
	Incidents map[string]int
}

// Annotate adds an agent's notes.
func (r *Record) Annotate(notes Notes) {
	r.Output, r.Turns = notes.Output, notes.Turns
	r.Meta.Usage, r.Meta.Estimate, r.Meta.Incidents = notes.Usage, notes.Estimate, notes.Incidents
}

// The endings of a model's episode that are scored on what it did.
const (
	EndingTurnLimit    = "turn_limit"
	EndingTokenLimit   = "token_limit"   // of the whole episode
	EndingOutputLimit  = "output_limit"  // one reply was cut off
	EndingContextLimit = "context_limit" // the conversation outgrew the model's window
	EndingRefusal      = "refusal"
)

// The endings, beside EndingError, of an episode that is in error.
const (
	EndingInterrupted    = "interrupted"     // by the end of the run
	EndingPaused         = "paused"          // by the study's cap
	EndingMalformedCalls = "malformed_calls" // the server could not parse them, and either side may be at fault
)

// Turn is one reply of a model.
type Turn struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     int    `json:"calls"` // how many of the record's calls, in order, this turn made
	Usage     *Usage `json:"usage,omitempty"`
	Stop      string `json:"stop,omitempty"`  // the provider's own word for why the reply ended
	Nudge     string `json:"nudge,omitempty"` // what the model was told after it, in place of results
	// Incidents names what was odd about the reply. Raw is then the reply as it came.
	Incidents []string `json:"incidents,omitempty"`
	Raw       string   `json:"raw,omitempty"`
}

// Usage is what a model consumed.
type Usage struct {
	Input      int64    `json:"input_tokens"` // cached ones included
	CacheRead  int64    `json:"cache_read_tokens,omitempty"`
	CacheWrite int64    `json:"cache_write_tokens,omitempty"`
	Output     int64    `json:"output_tokens"` // reasoning included
	Reasoning  int64    `json:"reasoning_tokens,omitempty"`
	Cost       *float64 `json:"cost,omitempty"` // in US dollars; nil if unknown
}

// Tokens counts input and output together.
func (u Usage) Tokens() int64 { return u.Input + u.Output }

// Dollars is the cost as far as it is known.
func (u Usage) Dollars() float64 {
	if u.Cost == nil {
		return 0
	}
	return *u.Cost
}

// Plus adds two usages. The cost is the sum of those that are known.
func (u Usage) Plus(v Usage) Usage {
	sum := Usage{
		Input: u.Input + v.Input, CacheRead: u.CacheRead + v.CacheRead, CacheWrite: u.CacheWrite + v.CacheWrite,
		Output: u.Output + v.Output, Reasoning: u.Reasoning + v.Reasoning,
	}
	if u.Cost != nil || v.Cost != nil {
		sum.Cost = new(u.Dollars() + v.Dollars())
	}
	return sum
}
