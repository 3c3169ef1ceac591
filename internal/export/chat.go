package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime"
	"strconv"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/sync/errgroup"

	"luca/agent/llm"
	"luca/audit"
	"luca/episode"
	"luca/record"
	"luca/world"
)

// Chat writes scored episodes as conversations to fine-tune on. Each is played
// again without its refused calls, and with the others as their schemas spell them.
type Chat struct {
	Envs *episode.EnvCache
	// Explain puts the reference's reason before each call that it would have made too.
	Explain bool
	// StringArguments encodes a call's arguments as an API does. Chat templates want an object.
	StringArguments bool

	schemas sync.Map // of *jsonschema.Resolved, by their text
}

type conversation struct {
	ID       string                 `json:"id"`
	World    string                 `json:"world"`
	Seed     int64                  `json:"seed"`
	Agent    string                 `json:"agent"`
	Messages []message              `json:"messages"`
	Tools    []tagged               `json:"tools"`
	Scores   map[string]json.Number `json:"scores"`
}

type message struct {
	Role       string   `json:"role"`
	Content    string   `json:"content"`
	Reasoning  string   `json:"reasoning_content,omitempty"`
	ToolCalls  []tagged `json:"tool_calls,omitempty"`
	ToolCallID string   `json:"tool_call_id,omitempty"`
	Name       string   `json:"name,omitempty"`
}

// tagged is a tool, or a call of one.
type tagged struct {
	ID       string   `json:"id,omitempty"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   json.RawMessage `json:"arguments,omitempty"`
}

// Write converts records on all cores, keeps their order, and returns how many it wrote.
func (c *Chat) Write(ctx context.Context, out io.Writer, records iter.Seq2[*record.Record, error]) (n int, err error) {
	group, ctx := errgroup.WithContext(ctx)
	lines := make(chan chan []byte, 2*runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(lines)
		for r, err := range records {
			if err != nil {
				return err
			}
			line := make(chan []byte, 1)
			select {
			case lines <- line:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				converted, err := c.convert(ctx, r)
				if err != nil {
					return fmt.Errorf("cannot export %s: %w", r.ID, err)
				}
				line <- append(record.Encode(converted), '\n')
				return nil
			})
		}
		return nil
	})
	group.Go(func() error {
		for line := range lines {
			select {
			case text := <-line:
				if _, err := out.Write(text); err != nil {
					return err
				}
				n++
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	err = group.Wait()
	return n, err
}

func (c *Chat) convert(ctx context.Context, r *record.Record) (*conversation, error) {
	env, err := c.Envs.Of(r)
	if err != nil {
		return nil, err
	}
	replayed, calls, err := c.replay(ctx, env, r)
	if err != nil {
		return nil, err
	}
	reasons := map[*record.Call]string{}
	if c.Explain && r.Turns == nil {
		sentences, err := audit.Explain(ctx, env, replayed)
		if err != nil {
			return nil, err
		}
		for i, sentence := range sentences {
			reasons[&replayed.Calls[i]] = sentence
		}
	}

	brief := env.Condition.Brief()
	chat := &conversation{ID: r.ID, World: r.World, Seed: r.Seed, Agent: r.Label(), Scores: map[string]json.Number{}, Messages: []message{
		{Role: "system", Content: llm.Paragraphs(brief.Prompt, r.SystemPrompt)}, {Role: "user", Content: llm.DefaultRules(brief.Budget).Opening},
	}}
	for _, tool := range llm.Settings(r.AgentSettings).Tools(brief.Tools) {
		chat.Tools = append(chat.Tools, tagged{Type: "function", Function: function{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema}})
	}
	for name, value := range replayed.Scores {
		chat.Scores[name] = decimal(value)
	}
	for turn, made := range replies(r) {
		reply := message{Role: "assistant", Content: turn.Text, Reasoning: turn.Reasoning}
		var results []message
		for _, entry := range made {
			call := calls[entry.Call]
			if entry.Harness && !entry.Call.Refused {
				call = entry.Call
			}
			if call == nil {
				continue
			}
			id, arguments := fmt.Sprintf("call%05d", len(chat.Messages)+len(results)), call.Arguments // Mistral's template wants nine letters and digits
			if c.StringArguments {
				arguments = record.Encode(string(arguments))
			}
			reply.Content += reasons[call]
			reply.ToolCalls = append(reply.ToolCalls, tagged{id, "function", function{Name: call.Tool, Arguments: arguments}})
			results = append(results, message{Role: "tool", Content: string(call.Result), ToolCallID: id, Name: call.Tool})
		}
		if results == nil && (made != nil || turn.Text == "") {
			continue // nothing is left of it
		}
		if results == nil && turn.Nudge != "" {
			results = []message{{Role: "user", Content: turn.Nudge}}
		}
		chat.Messages = append(append(chat.Messages, reply), results...)
	}
	return chat, nil
}

// replies yields each of a model's turns with its calls. Any other agent's call is a turn of its own.
func replies(r *record.Record) iter.Seq2[record.Turn, []record.Entry] {
	return func(yield func(record.Turn, []record.Entry) bool) {
		for entries := r.Entries(); len(entries) > 0; {
			turn, made := record.Turn{}, entries[:1]
			if entries[0].Turn != nil {
				turn, entries = *entries[0].Turn, entries[1:]
				made = nil
				for i := 0; i < len(entries) && entries[i].Turn == nil; i++ {
					made = entries[:i+1]
				}
			}
			entries = entries[len(made):]
			if !yield(turn, made) {
				return
			}
		}
	}
}

// replay returns the new record, and what became of each of the old one's calls that is in it.
func (c *Chat) replay(ctx context.Context, env *episode.Env, r *record.Record) (*record.Record, map[*record.Call]*record.Call, error) {
	live, err := env.Start(ctx, r.ID, r.Group, r.Seed, r.Repeat)
	if err != nil {
		return nil, nil, err
	}
	tools := map[string]world.Tool{}
	for _, tool := range env.Condition.Brief().Tools {
		tools[tool.Name] = tool
	}
	var kept []*record.Call
	for i, call := range r.Calls {
		if call.Refused {
			continue
		}
		arguments := world.Spell(env.World, call.Tool, call.Arguments, call.Read)
		if err := c.validate(tools[call.Tool], arguments); err != nil {
			return nil, nil, fmt.Errorf("call %d has no spelling that passes the schema of %s: %w", i+1, call.Tool, err)
		}
		reply := live.Call(call.Tool, arguments)
		if !bytes.Equal(reply.JSON, call.Result) && record.Differ(reply.JSON, call.Result) {
			return nil, nil, fmt.Errorf("call %d does not replay to its stored result", i+1)
		}
		kept = append(kept, &r.Calls[i])
	}
	replayed, calls := live.End(nil), map[*record.Call]*record.Call{}
	if len(replayed.Calls) != len(kept) {
		return nil, nil, errors.New("it has calls after its end")
	}
	for i, call := range kept {
		calls[call] = &replayed.Calls[i]
	}
	return replayed, calls, nil
}

func (c *Chat) validate(tool world.Tool, arguments json.RawMessage) error {
	resolved, known := c.schemas.Load(string(tool.InputSchema))
	if !known {
		var schema jsonschema.Schema
		err := json.Unmarshal(tool.InputSchema, &schema)
		if err == nil {
			resolved, err = schema.Resolve(nil)
		}
		if err != nil {
			return err
		}
		c.schemas.Store(string(tool.InputSchema), resolved)
	}
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return err
	}
	return resolved.(*jsonschema.Resolved).Validate(value)
}

// decimal has a point even in a whole number, since Arrow types a column by its first rows.
func decimal(value float64) json.Number {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if value == math.Trunc(value) {
		text += ".0"
	}
	return json.Number(text)
}
