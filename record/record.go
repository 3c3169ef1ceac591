// Package record defines what is kept of an episode. Every score, table, page
// and audit comes from records alone.
package record

import (
	"encoding/json"
	"time"
)

// Status says whether an episode counts.
type Status string

// The statuses.
const (
	Scored  Status = "scored"
	Failed  Status = "error"   // not the agent's fault: never averaged, and played again on resume
	Skipped Status = "skipped" // the instance cannot meet the world's guarantees
	// Unfinished is an episode that was begun and has not ended. It is counted beside the mean.
	Unfinished Status = "unfinished"
)

// Final reports whether a record with this status stands, where any other gives way to a later one.
func (s Status) Final() bool { return s == Scored || s == Skipped }

// The endings that any episode can have. An agent's Stop names others.
const (
	EndingFinished   = "finished"   // by the agent's own call
	EndingStopped    = "stopped"    // the agent returned without ending it
	EndingCallLimit  = "call_limit" // the transcript reached its limit
	EndingCrashed    = "crashed"    // the agent died before the end
	EndingError      = "error"
	EndingSkipped    = "skipped"
	EndingUnfinished = "unfinished"
)

// Summary is a record without its transcript.
type Summary struct {
	ID string `json:"id"`
	*Group
	Instance
	Repeat int `json:"repeat"`

	Status   Status             `json:"status"`
	Ending   string             `json:"ending"`
	Detail   string             `json:"detail,omitempty"` // of the ending, in words
	Scores   map[string]float64 `json:"scores,omitempty"`
	Measures map[string]float64 `json:"measures,omitempty"`
	Traits   map[string]string  `json:"traits,omitempty"`
	Meta     Meta               `json:"meta"`
	// Audit is stored apart and joined on reading. A summary leaves out its steps.
	Audit *Audit `json:"audit,omitempty"`
}

// Instance says which hidden system was played: a seed's, or a file's.
type Instance struct {
	Seed int64  `json:"seed"`
	File string `json:"file,omitempty"` // the digest of its canonical content
}

// Meta holds what may differ between two plays of one episode.
type Meta struct {
	Program string    `json:"program"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Usage   *Usage    `json:"usage,omitempty"` // nil if there was no model, or it is unknown
	// Estimate stands in for Usage under a cap, if the provider left some of it unreported.
	Estimate *Usage `json:"usage_estimate,omitempty"`
	// ServedModels holds the names that the server gave the model in its replies.
	ServedModels []string `json:"served_models,omitempty"`
	// Incidents counts, by kind, the replies of a model that were repaired, retried or nudged.
	Incidents map[string]int `json:"incidents,omitempty"`
}

// Record is the whole of an episode.
type Record struct {
	Summary
	Transcript
	// Prompt and FileContent are stored once for all the records that share them.
	Prompt      string `json:"-"`
	FileContent []byte `json:"-"`
}

// Transcript is the bulky part of a record.
type Transcript struct {
	// SystemPrompt is what the harness added to the world's prompt.
	SystemPrompt string `json:"system_prompt,omitempty"`

	Truth  json.RawMessage `json:"truth,omitempty"`
	Calls  []Call          `json:"calls"`
	Turns  []Turn          `json:"turns,omitempty"`
	Output string          `json:"output,omitempty"` // what an outside program printed
}

// Call is one tool call.
type Call struct {
	Tool string `json:"tool"`
	// Arguments are as sent. What was not JSON is kept as a JSON string.
	Arguments json.RawMessage `json:"arguments"`
	Read      json.RawMessage `json:"read,omitempty"` // how the world understood them
	Result    json.RawMessage `json:"result"`
	Refused   bool            `json:"refused,omitempty"`
}

// Size is the bytes of some calls and their results.
func Size(calls ...Call) (bytes int) {
	for _, c := range calls {
		bytes += len(c.Tool) + len(c.Arguments) + len(c.Read) + len(c.Result)
	}
	return bytes
}
