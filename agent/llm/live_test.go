package llm_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"luca/internal/lucatest"
)

// TestLiveLlamaCpp has a real model play through llama.cpp's server. It runs
// only if LUCA_TEST_GGUF names a model, such as testdata/to_gguf.py writes.
func TestLiveLlamaCpp(t *testing.T) {
	weights := os.Getenv("LUCA_TEST_GGUF")
	if weights == "" {
		t.Skip("set LUCA_TEST_GGUF to a model's file, with llama-server on the PATH")
	}
	d := workspace{t, t.TempDir(), []string{"LLAMACPP_BASE_URL=" + startLlama(t, weights), "LLAMACPP_API_KEY=" + llamaKey}}

	// So small a model rambles, and makes no calls unless it must.
	const model = `run --agent llamacpp/live --seeds 0 --temperature 0 --max-turns 3 --max-output-tokens 80 --extra {"tool_choice":"required"} `
	// The cap pauses it after one turn, and the server must then accept the history from the journal.
	contains(t, d.luca(1, model+"--world circuit --max-total-tokens 1"), "reached its cap")
	equal(t, "the paused episode", fmt.Sprint(d.tally("[ending,turns.#,calls.#]")), `map[["paused",1,1]:1]`)
	t.Log(d.luca(0, model+"--world circuit"))
	t.Log(d.luca(0, model+"--tier easy --mode healthy"))
	contains(t, d.luca(0, "verify"), "2 episodes replayed")
	for id, text := range d.records("@this") {
		r := gjson.Parse(text)
		t.Log(id, r.Get("[world,ending,scores.composite,meta,calls.#.[tool,arguments,refused],turns]"))
		equal(t, "the status", r.Get("status").Str, "scored")
		var input, made int64
		for _, turn := range r.Get("turns").Array() {
			input, made = input+turn.Get("usage.input_tokens").Int(), made+turn.Get("calls").Int()
		}
		equal(t, "the calls of its turns", made, r.Get("calls.#").Int())
		equal(t, "the tokens of its turns", input > 0 && input == r.Get("meta.usage.input_tokens").Int(), true)
	}

	d.env = append(d.env, "LLAMACPP_API_KEY=another-key-1")
	contains(t, d.luca(1, model+"--world circuit --seeds 1"), "401", "Set LLAMACPP_API_KEY")
}

const llamaKey = "live-key-1"

func startLlama(t *testing.T, weights string) (url string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	url = "http://" + free.Addr().String()
	host, port, _ := net.SplitHostPort(free.Addr().String())
	_ = free.Close()
	server := exec.CommandContext(t.Context(), lucatest.Program(t, "llama-server"),
		"--model", weights, "--host", host, "--port", port, "--api-key", llamaKey, "--jinja", "--ctx-size", "8192", "--parallel", "1", "--threads", "1")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = server.Wait(); close(exited) }()
	t.Cleanup(func() { <-exited })
	for {
		select {
		case <-exited:
			t.Fatal("llama-server ended: ", server.ProcessState)
		case <-time.After(200 * time.Millisecond):
		}
		if response, err := http.Get(url + "/health"); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return url
			}
		}
	}
}
