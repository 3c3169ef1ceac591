package llm_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"luca/agent/llm"
	"luca/agent/llm/sandbox"
	"luca/internal/fakemodel"
	"luca/internal/lucatest"
	"luca/world"
	"luca/world/organism"
)

func python(id, code string) call {
	return call{ID: id, Name: llm.PythonTool, Arguments: llm.JSON(map[string]string{"code": code})}
}

// analyst keeps a file from call to call, and puts what it computes on record.
func analyst(r *fakemodel.Request) reply {
	const count = "import json; print(len(json.load(open('readings.json'))), end=' ', file=open('log', 'a'))"
	switch len(r.Results) {
	case 0:
		return calls(python("a", count), call{ID: "b", Name: organism.ToolExperiment, Arguments: block}, python("c", count), call{ID: "d", Name: organism.ToolExperiment, Arguments: "{}"})
	case 4:
		return calls(call{ID: "e", Name: llm.PythonTool, Arguments: `{"script":"1"}`}, python("f", "x = []\nwhile True: x.append(bytes(1 << 26))"))
	case 6:
		return calls(python("g", count+"\nimport numpy, scipy.stats\nprint(open('log').read(), scipy.stats.norm.cdf(0), numpy.random.rand())"))
	case 7:
		return calls(call{ID: "h", Name: organism.ToolHypothesis, Arguments: llm.JSON(map[string]string{"text": gjson.Get(r.Results[6], "output").Str})})
	}
	return calls(call{ID: "i", Name: world.EndTool, Arguments: "{}"})
}

func TestPythonToolResumesToTheSameRecord(t *testing.T) {
	lucatest.Program(t, "bwrap")
	lucatest.Python(t, "numpy", "scipy")
	const line = "run --agent openai/m --seeds 0 --tools python" + easy
	calm := newWorkspace(t, analyst)
	calm.luca(0, line)
	record := calm.luca(0, "export")
	contains(t, gjson.Get(record, "calls.2.arguments.text").Str, "0 1 1  0.5 0.")
	equal(t, "the harness's calls", gjson.Get(record, "turns.#.harness_calls.#.[after,refused]").Raw, "[[[0],[1]],[[0,true],[0]],[[0]]]")
	contains(t, gjson.Get(record, "turns.1.harness_calls.1.result.output").Str, "MemoryError")

	var running atomic.Pointer[os.Process]
	var asked atomic.Int64
	started := make(chan bool)
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		<-started
		if asked.Add(1) == 3 {
			_ = running.Load().Kill()
			<-r.HTTP.Context().Done()
		}
		return analyst(r)
	})
	cmd := d.command(line)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	running.Store(cmd.Process)
	close(started)
	_ = cmd.Wait()
	d.luca(0, line)
	equal(t, "the record", fmt.Sprint(d.records(comparing)), fmt.Sprint(calm.records(comparing)))
	equal(t, "the requests, with only the one in flight asked again", asked.Load(), 6)
	d.luca(0, "verify")
}

func TestPythonToolNeedsAWorkingSandbox(t *testing.T) {
	var asked atomic.Int64
	d := newWorkspace(t, counted(&asked))
	d.env = append(d.env, "PATH="+t.TempDir(), "LUCA_SANDBOX=")
	const line = "run --agent vllm/m --seeds 0 --tools none,python" + easy
	contains(t, d.luca(1, line), "install bubblewrap", "LUCA_SANDBOX")
	contains(t, d.luca(0, line+"--dry-run"), "2 episodes to play")
	equal(t, "the requests", asked.Load(), 0)

	r := newRig(t, viaChat, nil, script(calls(call{ID: "a", Name: organism.ToolInfo, Arguments: "{}"}, python("b", "1"))))
	r.model.Settings["tools"], r.model.Sandbox = llm.PythonTool, sandbox.Command{"/no/such/command"}
	contains(t, r.play().is("error error: 1 requests, 1 run, 0 refused, map[]").Detail, "the sandbox did not start")

	// Without the option, python is a tool that the world does not know.
	o := play(t, viaChat, calls(python("a", "1"))).is("scored finished: 2 requests, 0 run, 1 refused, map[]")
	equal(t, "being offered", strings.Contains(o.last().Body.Get("tools").Raw, llm.PythonTool), false)
}

// Nested deeply enough, one call would keep a reader from the whole export.
func TestPythonToolsArgumentsStayReadable(t *testing.T) {
	deep := strings.Repeat("[", 9995) + strings.Repeat("]", 9995)
	r := newRig(t, viaChat, nil, script(calls(call{ID: "a", Name: llm.PythonTool, Arguments: `{"code": ` + deep + "}"})))
	r.model.Settings["tools"] = llm.PythonTool
	if exported := r.play().Export(); !json.Valid(exported) || !gjson.GetBytes(exported, "turns.0.harness_calls.0.refused").Bool() {
		t.Errorf("%.300s", exported)
	}
}
