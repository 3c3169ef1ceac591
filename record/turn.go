package record

// Notes are what an agent adds to its record, beside its calls.
type Notes struct {
	Output       string // what an outside program printed
	SystemPrompt string
	Turns        []Turn
	ServedModels []string
	Usage        *Usage
	Estimate     *Usage
	Incidents    map[string]int
}

// Annotate adds an agent's notes.
func (r *Record) Annotate(notes Notes) {
	r.Output, r.SystemPrompt, r.Turns, r.Meta.ServedModels = notes.Output, notes.SystemPrompt, notes.Turns, notes.ServedModels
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
	EndingMalformedCalls = "malformed_calls" // the server could not parse them
)

// Turn is one reply of a model.
type Turn struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     int    `json:"calls"` // how many of the record's calls, in order, this turn made
	Usage     *Usage `json:"usage,omitempty"`
	Stop      string `json:"stop,omitempty"`  // the provider's own word for why the reply ended
	Nudge     string `json:"nudge,omitempty"` // what the model was told after it, in place of results
	// HarnessCalls are its calls of tools that are not the world's, such as python. Replay passes over them.
	HarnessCalls []HarnessCall `json:"harness_calls,omitempty"`
	// Incidents names what was odd about the reply. Raw is then the reply as it came.
	Incidents []string `json:"incidents,omitempty"`
	Raw       string   `json:"raw,omitempty"`
}

// A HarnessCall is a call that the harness answered, and the world never saw.
type HarnessCall struct {
	Call
	After int `json:"after"` // how many of its turn's calls to the world came before it
}

// An Entry is either a model's turn or a call.
type Entry struct {
	Turn    *Turn
	Call    *Call
	Number  int  // of the turn, or of the call in Calls, from 1; 0 for a HarnessCall
	Harness bool // the call is a HarnessCall
}

// Entries lists the turns and calls in the order of play, each turn before the calls that it made.
func (t *Transcript) Entries() []Entry {
	entries := make([]Entry, 0, len(t.Turns)+len(t.Calls))
	next := 0
	addCalls := func(upTo int) {
		for ; next < min(upTo, len(t.Calls)); next++ {
			entries = append(entries, Entry{Call: &t.Calls[next], Number: next + 1})
		}
	}
	for i := range t.Turns {
		turn, first := &t.Turns[i], next
		entries = append(entries, Entry{Turn: turn, Number: i + 1})
		for j, own := range turn.HarnessCalls {
			addCalls(first + min(own.After, turn.Calls))
			entries = append(entries, Entry{Call: &turn.HarnessCalls[j].Call, Harness: true})
		}
		addCalls(first + turn.Calls)
	}
	addCalls(len(t.Calls))
	return entries
}

// Usage is what a model consumed.
type Usage struct {
	Input      int64    `json:"input_tokens"` // cached ones included
	CacheRead  int64    `json:"cache_read_tokens,omitempty"`
	CacheWrite int64    `json:"cache_write_tokens,omitempty"`
	Output     int64    `json:"output_tokens"` // reasoning included
	Reasoning  int64    `json:"reasoning_tokens,omitempty"`
	Cost       *float64 `json:"cost,omitempty"` // in US dollars; nil if unknown
	// LongestInput is that of the longest request, if it was long enough that its price may be higher.
	LongestInput int64 `json:"longest_input_tokens,omitempty"`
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
		Output: u.Output + v.Output, Reasoning: u.Reasoning + v.Reasoning, LongestInput: max(u.LongestInput, v.LongestInput),
	}
	if u.Cost != nil || v.Cost != nil {
		sum.Cost = new(u.Dollars() + v.Dollars())
	}
	return sum
}
