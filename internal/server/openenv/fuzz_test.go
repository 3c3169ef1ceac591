package openenv

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"luca/internal/pool"
	"luca/world"
	"luca/world/organism"
)

// FuzzMessage holds any message to one well-formed reply, and a step to an observation.
func FuzzMessage(f *testing.F) {
	for _, message := range []string{
		`{"type":"reset","data":{"seed":1,"tier":"easy","tasks":["predict"],"episode_id":"e","reward":"skill"}}`,
		`{"type":"reset","data":{"index":2,"settings":{"genes":10},"file":{}}}`,
		`{"type":"step","data":{"type":"call_tool","tool_name":"run_experiment","arguments":{"interventions":[]}}}`,
		`{"type":"step","data":{"tool_name":"submit_prediction","arguments":{"task_id":"task_1","prediction":-Infinity}}}`,
		`{"type":"step","data":{"tool_name":"end_episode"}}`,
		`{"type":"step","data":{"type":"list_tools"}}`,
		"{\"type\":\"step\",\"data\":{\"tool_name\":\"\xff\\ud800" + strings.Repeat("é", 120) + "\"}}",
		`{"type":"mcp","data":{"jsonrpc":"2.0","id":NaN,"method":"tools/call","params":{"name":"end_episode"}}}`,
		`{"type":"mcp","data":{"jsonrpc":"2.0","id":"a","method":"openenv/session/close","params":{}}}`,
		`{"type":"state"}`, `{"type":"close"}`, `[{"type":"step"}]`, `{"type":`, ``, strings.Repeat("[", 20000),
	} {
		f.Add([]byte(message))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		limits := pool.Limits{Episodes: 1, Memory: 1 << 20} // which keeps a fuzzed organism small
		sessions := pool.New(pool.Config{Limits: limits, World: func(string) (world.World, error) { return organism.World{}, nil }})
		env := New(t.Context(), sessions, organism.World{}.About())
		s := &session{env: env}
		s.handle(t.Context(), []byte(`{"type":"reset","data":{"seed":0,"tier":"easy"}}`))

		kind, reply := gjson.GetBytes(message, "type").Str, s.handle(t.Context(), message)
		switch got := gjson.GetBytes(reply, "type").Str; {
		case reply == nil && isJSON(message) && gjson.ParseBytes(message).Get("type").Str == "close":
		case !json.Valid(reply) || !utf8.Valid(reply) || !slices.Contains([]string{"observation", "state", "mcp", "error"}, got):
			t.Fatalf("the reply is %q", reply)
		case kind == "step" && json.Valid(message) && message[0] == '{' && got != "observation":
			t.Fatalf("a step got %s", reply)
		}
		s.close()
		for id := range env.sessions {
			_, _ = env.destroy(id, true)
		}
		if load := sessions.Load(); load.Episodes != 0 || load.Memory != 0 {
			t.Fatalf("%+v is still held", load)
		}
	})
}
