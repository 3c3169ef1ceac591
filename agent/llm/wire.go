// Package llm is the one loop through which every language model plays. It
// gives each the same prompt and tools, decides whose fault each
// failure is, and stores each turn before acting on it.
package llm

import (
	"io"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/tmaxmax/go-sse"

	"luca/record"
	"luca/world"
)

// A Wire is one of the APIs that providers speak. Messages stay JSON as they
// came, so that fields which we do not know go back to the provider unchanged.
type Wire interface {
	// Frame gives the parts of a request that stay the same from turn to turn.
	Frame(Request) Frame
	// Read interprets what the Frame received. A reply that cannot be used comes with a *Failure.
	Read(document string) (Reply, *Failure)
	// Answer returns the messages that repeat a reply, with its calls as they now stand, and give their results.
	Answer(Reply) []string
}

// Request is what a Wire needs to frame one episode's requests.
type Request struct {
	Model   string
	Prompt  string
	Tools   []world.Tool
	Session string // the same for all of an episode's requests, which helps caches

	MaxOutput   int64
	Effort      string   // empty for the provider's default
	Temperature *float64 // nil for the provider's default
	Quirks      Quirks
}

// Frame is a request without its conversation.
type Frame struct {
	Path    string // below the endpoint's URL
	Header  http.Header
	Fields  map[string]any
	History string   // the name of the field that holds the conversation
	Lead    []string // messages that come before it
	// Receive puts the body of a successful response together as one JSON document.
	Receive func(body io.Reader) ([]byte, error)
}

// Stop says why a reply ended.
type Stop int

// The stops.
const (
	Finished Stop = iota
	CutOff
	WindowFull
	Refused
	Paused // the provider wants the reply sent back, to go on with it
)

// Reply is one turn of a model.
type Reply struct {
	Text, Reasoning string
	Calls           []Call
	Stop            Stop
	Model           string        // as the server names it
	Label           string        // the provider's word for the stop
	Usage           *record.Usage // nil if the provider did not say
	Message         gjson.Result  // the part of the document that Answer repeats
}

// Call is one tool call. The loop repairs ID and Name, and fills in the rest.
type Call struct {
	ID, Name string
	Sent     gjson.Result // the arguments: an object, or a string that should hold one
	// Unquoted marks an object where the API promises a string.
	Unquoted bool

	Arguments string // an object, fit to be sent back
	Result    string
	Refused   bool
}

// Events hands the data of each server-sent event to a function, until that fails or the stream ends.
func Events(stream io.Reader, each func(gjson.Result) error) error {
	for event, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: MaxReply}) {
		if err == nil {
			err = each(gjson.Parse(event.Data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// WithoutEmptyProperties spells the schema of a tool that takes no arguments in
// its shortest way. Most providers demand the longer, and Gemini refuses it.
func WithoutEmptyProperties(tools []world.Tool) []world.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if len(gjson.GetBytes(tool.InputSchema, "properties").Map()) == 0 {
			tools[i].InputSchema, _ = sjson.DeleteBytes(tool.InputSchema, "properties") // which fails only for a bad path
		}
	}
	return tools
}

// Silence stands in the history for an empty reply. Providers refuse an empty
// message, and strict chat templates a user's message that follows no reply.
const Silence = "(no reply)"

// Message is a message of plain text, which all three APIs spell alike.
func Message(role, text string) string {
	return JSON(map[string]string{"role": role, "content": text})
}

// JSON encodes a value of our own.
func JSON(value any) string { return string(record.Encode(value)) }

// A Journal keeps one episode's paid replies, so that it can go on after the process has ended.
type Journal interface {
	// Entries returns what earlier runs appended.
	Entries() ([][]byte, error)
	// Reserve asks leave to spend. Release follows once the reply is appended or has failed.
	Reserve(expected record.Usage) (release func(), err error)
	// Append returns once the entry is on disk.
	Append(entry []byte, used record.Usage) error
	// Warn tells the user of trouble while the run goes on.
	Warn(kind, message string)
}

// Amend sets strings in a JSON object, given as pairs of a path and a value.
// Whatever already has its value stays as it came, byte for byte.
func Amend(object string, pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		if now := gjson.Get(object, pairs[i]); now.Type != gjson.String || now.Str != pairs[i+1] {
			object, _ = sjson.SetRaw(object, pairs[i], JSON(pairs[i+1])) // which fails only for a bad path
		}
	}
	return object
}

// Paragraphs joins two pieces of text, either of which may be empty.
func Paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}
