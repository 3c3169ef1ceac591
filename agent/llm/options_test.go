package llm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"luca/internal/fakemodel"
	"luca/internal/lucatest"
)

func (d workspace) write(name, content string) {
	d.t.Helper()
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o644); err != nil {
		d.t.Fatal(err)
	}
}

func TestSystemPrompt(t *testing.T) {
	const prompt = "Think first, and <measure> twice.\nThen say: \"why\", in a line of your own."
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		_, added, _ := strings.Cut(r.Body.Get("[system,instructions,messages.0.content].0").Str, "\n\nThink first")
		return with(script()(r), func(r *reply) { r.Text = added })
	})
	const line = "run --seeds 0 --agent vllm/m,openai/m,anthropic/m" + easy
	cmd := d.command(line)
	cmd.Args = append(cmd.Args, "--system-prompt", prompt)
	lucatest.Output(t, cmd)
	equal(t, "the prompts that are kept", d.tally("system_prompt")[prompt], 3)
	equal(t, "the prompts that were sent", d.tally("turns.0.text")[strings.TrimPrefix(prompt, "Think first")], 3)

	// However it is given or saved, the same text is the same agent.
	d.write("p.txt", "\uFEFF"+strings.ReplaceAll(prompt, "\n", "\r\n")+"\r\n")
	contains(t, d.luca(0, line+"--system-prompt-file p.txt"), "0 played, 3 already stored")
	d.write("s.yaml", d.luca(0, line+"--system-prompt-file p.txt --system-prompt-file none --print"))
	contains(t, d.luca(0, "run s.yaml"), "3 played, 3 already stored")
	contains(t, d.luca(0, line), "0 played, 3 already stored")
	d.write("p.txt", prompt+" Or two.")
	contains(t, d.luca(0, line+"--system-prompt-file p.txt"), "3 played, 0 already stored")
	d.luca(0, "verify")

	d.write("empty.txt", " \n")
	d.write("binary.txt", "\xff\x00")
	for flags, want := range map[string]string{
		"--system-prompt-file empty.txt": "is empty", "--system-prompt-file binary.txt": "UTF-8", "--system-prompt-file no.txt": "no.txt",
		"--system-prompt a --system-prompt-file p.txt": "not both",
	} {
		contains(t, d.luca(1, line+flags), want)
	}
}

func TestListsOfOptionsMultiply(t *testing.T) {
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		return with(script()(r), func(reply *reply) { reply.Text = r.Body.Get("[reasoning_effort,top_p]").Raw })
	})
	d.write("s.yaml", "{seeds: 0, tier: easy, mode: healthy, reasoning_effort: [low, high], agents: [random, {name: vllm/m, extra: [default, {top_p: 0.5}]}]}")
	contains(t, d.luca(0, "run s.yaml"), "5 played")
	equal(t, "what was sent", fmt.Sprint(d.tally("turns.0.text")), `map[:1 ["high",0.5]:1 ["high"]:1 ["low",0.5]:1 ["low"]:1]`)

	const line = "run --seeds 0 --agent vllm/m" + easy
	contains(t, d.luca(0, line+"--reasoning-effort low --reasoning-effort high"), "0 played, 2 already stored")
	contains(t, d.luca(0, line+"--reasoning-effort default,LOW,low"), "1 played, 1 already stored")
	contains(t, d.luca(0, "run s.yaml --reasoning-effort default"), "1 played, 2 already stored")
	for flags, want := range map[string]string{
		"--seed 1": "--seed is given twice", "--db a --db b": "--db is given twice", "--retries 1 --retries 2": "--retries is given twice",
		"--max-output-tokens 32,000": "whole number", "--price-input 1,5": "must be a number", "--temperature=": "must be a number",
	} {
		contains(t, d.luca(1, line+flags), want)
	}
}
