package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"luca/internal/fakemodel"
	"luca/internal/lucatest"
)

func TestReportAccountsForEveryEpisodeOfAModel(t *testing.T) {
	const turns = 9 // of 900 tokens in and 100 out
	provider := fakemodel.Start(t, func(r *fakemodel.Request) fakemodel.Reply {
		reply := fakemodel.Scientist(2)(r)
		switch model, turn := r.Body.Get("model").Str, len(r.Results); {
		case model == "silent" && turn == 3:
			reply.Input, reply.Output = 0, 0
		case model == "failing" && turn == 4, model == "down":
			return fakemodel.Reply{Status: 500, Body: "{}"}
		}
		return reply
	})
	dir := t.TempDir()
	const priced = " --price-input 2 --price-output 10"
	for _, agent := range []string{"anthropic/priced" + priced, "openai/unpriced", "vllm/silent" + priced, "vllm/failing" + priced, "vllm/down" + priced} {
		cmd := lucatest.Command(t, dir, strings.Fields("run --tier easy --mode healthy --seeds 0-1 --retries 0 --agent "+agent)...)
		cmd.Env = append(cmd.Env, provider.Env()...)
		output, _ := cmd.CombinedOutput() // some leave episodes in error
		t.Logf("%s", output)
	}
	tables := gjson.Get(lucatest.Run(t, dir, "report", "--section", "cost", "--format", "json"), "sections.0.tables")
	near := func(path string, want float64) {
		t.Helper()
		if got := tables.Get(path); got.Type != gjson.Number || max(got.Num-want, want-got.Num) > 1e-9 {
			t.Errorf("%s is %s, not %v", path, got.Raw, want)
		}
	}
	const perTurn = (900*2 + 100*10) / 1e6
	near(`0.rows.#(values.agent=="anthropic/priced").values.cost.value`, turns*perTurn)
	near(`0.rows.#(values.agent=="openai/unpriced").values.input tokens.value`, turns*900)
	for agent, want := range map[string]map[string]float64{
		"anthropic/priced": {"episodes": 2, "input": 2 * turns * 900, "output": 2 * turns * 100, "cost": 2 * turns * perTurn, "unpriced episodes": 0},
		"openai/unpriced":  {"input": 2 * turns * 900, "unpriced episodes": 2},
		"vllm/silent":      {"uncounted episodes": 2},
		"vllm/failing":     {"input": 2 * 4 * 900, "cost": 2 * 4 * perTurn},
		"vllm/down":        {"input": 0, "unpriced episodes": 0},
	} {
		for column, value := range want {
			near(`1.rows.#(values.agent=="`+agent+`").values.`+column, value)
		}
	}
}
