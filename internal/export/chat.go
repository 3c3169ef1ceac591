package export

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"luca/agent/llm"
	"luca/audit"
	"luca/episode"
	"luca/record"
	"luca/reward"
)

// Chat writes scored episodes as conversations to fine-tune on. Each is played
// again without its refused calls, and with the others as their schemas spell them.
type Chat struct {
	Envs *episode.EnvCache
	// Reward, if set, gives the prompt and tools that a trainer who names it gets, and
	// leaves out calls of other tools. By default an episode keeps any that it had.
	Reward *reward.Reward
	// Explain puts the reference's reason before each call that it would have made too.
	Explain bool
	// StringArguments encodes a call's arguments as an API does. Chat templates want an object.
	StringArguments bool

	schemas  sync.Map // of *jsonschema.Resolved, by their text
	rewarded sync.Map // of func() (*episode.Env, error), by group and file
}

type conversation struct {
	ID       string                 `json:"id"`
	World    string                 `json:"world"`
	Split    string                 `json:"split"`
	Seed     int64                  `json:"seed"`
	Agent    string                 `json:"agent"`
	Messages []message              `json:"messages"`
	Tools    []tagged               `json:"tools"`
	Scores   map[string]json.Number `json:"scores"`
	Reward   json.Number            `json:"reward"`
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
				line <- append(record.ValidUnicode(record.Encode(converted)), '\n')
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
	played, err := c.replay(ctx, r)
	if err != nil {
		return nil, err
	}
	reasons := map[*record.Call]string{}
	if c.Explain && r.Turns == nil {
		sentences, err := audit.Explain(ctx, played.env, played.Record)
		if err != nil {
			return nil, err
		}
		for i, sentence := range sentences {
			reasons[&played.Calls[i]] = sentence
		}
	}

	brief := played.env.Brief()
	chat := &conversation{ID: r.ID, World: r.World, Split: r.Split, Seed: r.Seed, Agent: r.Label(), Scores: map[string]json.Number{}, Reward: decimal(played.pay)}
	chat.Messages = []message{{Role: "system", Content: llm.Paragraphs(brief.Prompt, r.SystemPrompt)}, {Role: "user", Content: llm.DefaultRules(brief.Budget).Opening}}
	for _, tool := range llm.Settings(r.AgentSettings).Tools(brief.Tools) {
		chat.Tools = append(chat.Tools, tagged{Type: "function", Function: function{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema}})
	}
	for name, value := range played.Scores {
		chat.Scores[name] = decimal(value)
	}
	for turn, made := range replies(r) {
		reply := message{Role: "assistant", Content: turn.Text, Reasoning: turn.Reasoning}
		var results []message
		for _, entry := range made {
			call := played.became[entry.Call]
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

// decimal has a point even in a whole number, since Arrow types a column by its first rows.
func decimal(value float64) json.Number {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if value == math.Trunc(value) {
		text += ".0"
	}
	return json.Number(text)
}
