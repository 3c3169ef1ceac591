package record

// Notes are what an agent adds to its record, beside its calls.
type Notes struct {
	Output string // what an outside program printed
	Turns  []Turn
	Usage  *Usage
	// Incidents counts what went oddly between the agent and us, by kind.
	Incidents map[string]int
}

// Annotate adds an agent's notes.
func (r *Record) Annotate(notes Notes) {
	r.Output, r.Turns, r.Meta.Usage, r.Meta.Incidents = notes.Output, notes.Turns, notes.Usage, notes.Incidents
}

// Turn is one reply of a model.
type Turn struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     int    `json:"calls"` // how many of the record's calls, in order, this turn made
	Usage     *Usage `json:"usage,omitempty"`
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
