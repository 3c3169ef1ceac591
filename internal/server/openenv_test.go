package server

import (
	"fmt"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"luca/internal/pool"
	"luca/record"
)

func TestOpenEnvPaysTheNamedScoreOnce(t *testing.T) {
	f := serve(t)
	c := f.dial(t, "organism", "")
	expect(t, c.send("step", `{"type":"list_tools"}`), "data.observation.tools.1.name", "run_experiment")
	expect(t, c.call("run_experiment", atRest), "type", "error", "data.code", "EXECUTION_ERROR")

	// One rollout of a group tells us the fault, for the next to name.
	c.send("reset", `{"mode": "disease", "seed": 5}`)
	c.call("end_episode", "{}")
	fault := gjson.GetBytes(f.records(t)[0].Truth, "fault")
	expect(t, c.send("reset", `{"mode": "disease", "index": 5, "reward": "diagnosis", "episode_id": "e1"}`), "data.reward", "", "data.done", "false")
	diagnosis := fmt.Sprintf(`{"target_name": %s, "malfunction_type": %s}`, fault.Get("target").Raw, fault.Get("type").Raw)
	expect(t, c.call("submit_malfunction_hypothesis", diagnosis), "data.reward", "0", "data.done", "false")
	expect(t, c.send("state", "null"), "data", `{"episode_id":"e1","step_count":1}`)
	expect(t, c.call("end_episode", "{}"), "data.reward", "1", "data.done", "true", "data.observation.scores.prediction", "0")
	expect(t, c.call("end_episode", "{}"), "data.reward", "0", "data.done", "true")
	expect(t, f.stored(t, `agent_settings.reward=="diagnosis"`), "split", "train", "seed", "5", "agent_settings.reward", "diagnosis", "agent_settings.via", "openenv")
}

func TestOpenEnvMistakesAreObservations(t *testing.T) {
	f := serve(t)
	c := f.dial(t, "organism", "")
	c.send("reset", "{}")
	for _, action := range []string{`{}`, `"block G001"`, `null`, `{"tool_name": 3}`, `{"tool_name": "end_episode", "args": {}}`} {
		expect(t, c.send("step", action), "type", "observation", "data.observation.error.error_type", "invalid_args", "data.done", "false")
	}
	for _, call := range [][2]string{{"nothing", "{}"}, {"run_experiment", "[]"}, {"run_experiment", `{"interventions": NaN}`}} {
		if reply := c.call(call[0], call[1]); gjson.Get(reply, "data.observation.result.data.error").Str == "" {
			t.Error(reply)
		}
	}
	expect(t, c.send("step", "{"), "data.code", "INVALID_JSON")
	expect(t, c.send("dance", "{}"), "data.code", "UNKNOWN_TYPE")
	expect(t, c.send("reset", `{"world": "circuit"}`), "data.code", "EXECUTION_ERROR")
	expect(t, c.call("run_experiment", atRest), "data.observation.result.data.budget_remaining", "30")
}

func TestOpenEnvScoresOnlyWhatWasPlayed(t *testing.T) {
	f := serve(t, func(_ *Config, c *pool.Config) { c.Episodes = 1 })
	c := f.dial(t, "organism", "")
	c.send("reset", `{"agent": "probe"}`)
	c.send("reset", `{"agent": "replaced"}`)
	expect(t, f.dial(t, "circuit", "").send("reset", "{}"), "data.code", "CAPACITY_REACHED", "data.max_sessions", "1")
	c.call("run_experiment", atRest)
	c.send("reset", `{"agent": "disconnected"}`)
	c.call("run_experiment", atRest)
	check(t, c.CloseNow())
	eventually(t, "the episode ended", func() bool { return f.pool.Load().Episodes == 0 })
	endings := map[string]string{}
	for _, r := range f.records(t) {
		endings[r.Agent] = string(r.Status) + " " + r.Ending
	}
	if got := fmt.Sprint(endings); got != "map[disconnected:scored abandoned probe:unfinished unfinished replaced:scored abandoned]" {
		t.Error(got)
	}
}

func TestOpenEnvSessionOutlivesItsSocket(t *testing.T) {
	f := serve(t)
	id := gjson.Get(f.rpc(t, "organism", "openenv/session/create", "{}"), "result.session_id").Str
	session := `{"session_id":"` + id + `","name":"run_experiment","arguments":` + atRest + `}`
	c := f.dial(t, "organism", "?session_id="+id)
	c.send("reset", "{}")
	expect(t, f.dial(t, "organism", "?session_id="+id).receive(), "data.code", "SESSION_ERROR")
	check(t, c.Write(t.Context(), websocket.MessageText, []byte(`{"type":"close"}`)))
	if _, _, err := c.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusNormalClosure {
		t.Fatal(err)
	}
	expect(t, f.rpc(t, "organism", "tools/call", session), "id", "7", "result.data.budget_remaining", "30", "error", "")

	c = f.dial(t, "organism", "?session_id="+id)
	expect(t, c.send("state", "null"), "data.step_count", "1")
	expect(t, f.rpc(t, "organism", "openenv/session/close", session), "result.closed", "false", "result.closing", "true")
	check(t, c.CloseNow())
	f.awaitEmpty(t)
	expect(t, f.rpc(t, "organism", "tools/call", session), "error.code", "-32602")
	expect(t, f.rpc(t, "organism", "initialize", "{}"), "error.code", "-32601")
	expect(t, post(t, OpenEnvURL(f.URL, f.Token, "organism")+"/mcp", "{}"), "jsonrpc", "2.0", "error.code", "-32600")
}

func TestOpenEnvAnswersPingsDuringASlowReply(t *testing.T) {
	proceed := make(chan struct{})
	f := serve(t, func(_ *Config, c *pool.Config) { c.Store = func(*record.Record) error { <-proceed; return nil } })
	c := f.dial(t, "organism", "")
	c.send("reset", "{}")
	check(t, c.Write(t.Context(), websocket.MessageText, []byte(`{"type":"step","data":{"tool_name":"end_episode"}}`)))
	go func() {
		defer close(proceed)
		if err := c.Ping(t.Context()); err != nil {
			t.Error(err)
		}
		_ = c.Write(t.Context(), websocket.MessageText, []byte(`{"type":"state"}`))
	}()
	expect(t, c.receive(), "data.done", "true")
	expect(t, c.receive(), "type", "state")
}
