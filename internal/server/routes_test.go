//go:build unix

package server

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"luca/agent"
	"luca/agent/program"
	"luca/episode"
	"luca/internal/lucatest"
	"luca/record"
	"luca/world"
)

type caller func(tool, arguments string) (result string)

func overHTTP(t *testing.T, url string) caller {
	return func(tool, arguments string) string { return post(t, url+"/tools/"+tool, arguments) }
}

func connect(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func overMCP(t *testing.T, session *mcp.ClientSession) caller {
	return func(tool, arguments string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		check(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != gjson.Get(text, "error").Exists() {
			t.Errorf("isError is %v for %s", result.IsError, text)
		}
		return text
	}
}

func overStdio(t *testing.T, dir string, args ...string) *mcp.ClientSession {
	return connect(t, &mcp.CommandTransport{Command: lucatest.Command(t, dir, append([]string{"mcp"}, args...)...)})
}

// TestEveryRouteGivesTheSameResults plays a built-in agent directly, with some
// mistakes, and then makes the same calls by each route.
func TestEveryRouteGivesTheSameResults(t *testing.T) {
	for name, settings := range map[string]world.Settings{"organism": {"mode": "disease"}, "circuit": {}} {
		w, err := world.Find(name)
		check(t, err)
		env, err := episode.NewEnv(w, settings, nil, "test", episode.Secret{})
		check(t, err)
		start := func() *episode.Live {
			live, err := env.Start(t.Context(), "id", env.Group("script", nil), 4, 0)
			check(t, err)
			return live
		}
		live := start()
		live.Call("no_such_tool", nil)
		live.Call("run_experiment", []byte(`{"surplus":"<é>"}`))
		check(t, agent.Builtins(w)[2].Agent.Play(t.Context(), live))
		live.Call(world.EndTool, nil)
		direct := live.End(nil)
		if direct.Scores[world.Composite] == 0 {
			t.Fatal("a script that scores nothing proves little")
		}
		request := string(record.Encode(map[string]any{"world": name, "settings": settings, "seed": 4, "split": "test"}))

		// Each route plays the script, and returns the record that it left.
		type script func(caller)
		served := func(reach func(*testing.T, *fixture) caller) func(*testing.T, script) string {
			return func(t *testing.T, play script) string {
				f := serve(t)
				play(reach(t, f))
				return string(f.records(t)[0].Export())
			}
		}
		for route, run := range map[string]func(*testing.T, script) string{
			"http": served(func(t *testing.T, f *fixture) caller {
				_, url := f.Open(t, request)
				return overHTTP(t, url)
			}),
			"mcp": served(func(t *testing.T, f *fixture) caller {
				_, url := f.Open(t, request)
				return overMCP(t, connect(t, &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}))
			}),
			"openenv-step": served(func(t *testing.T, f *fixture) caller {
				c := f.dial(t, name, "")
				c.send("reset", request)
				return func(tool, arguments string) string {
					return gjson.Get(c.call(tool, arguments), "data.observation.result.data").Raw
				}
			}),
			"openenv-rpc": served(func(t *testing.T, f *fixture) caller {
				id := gjson.Get(f.rpc(t, name, "openenv/session/create", "{}"), "result.session_id").Str
				f.dial(t, name, "?session_id="+id).send("reset", request)
				return func(tool, arguments string) string {
					return gjson.Get(f.rpc(t, name, "tools/call", fmt.Sprintf(`{"session_id":%q,"name":%q,"arguments":%s}`, id, tool, arguments)), "result.data").Raw
				}
			}),
			"stdio": func(t *testing.T, play script) string {
				dir, args := t.TempDir(), []string{"--world", name, "--seed", "4"}
				for setting, value := range settings {
					args = append(args, "--"+setting, value)
				}
				play(overMCP(t, overStdio(t, dir, args...)))
				return lucatest.Run(t, dir, "export")
			},
			"exec": func(t *testing.T, play script) string {
				return string(playAsProgram(t, start(), func(url string) { play(overHTTP(t, url)) }).Export())
			},
		} {
			t.Run(name+"/"+route, func(t *testing.T) {
				stored := run(t, func(call caller) {
					for i, c := range direct.Calls {
						if result := call(c.Tool, string(c.Arguments)); result != string(c.Result) {
							t.Fatalf("call %d gave %s, not %s", i+1, result, c.Result)
						}
					}
				})
				for _, part := range []string{"scores", "truth", "measures", "status", "ending", "calls.#.result"} {
					expect(t, stored, part, gjson.GetBytes(direct.Export(), part).String())
				}
			})
		}
	}
}

// playAsProgram plays at the URL that an outside program is given.
func playAsProgram(t *testing.T, live *episode.Live, play func(url string)) *record.Record {
	path := filepath.Join(t.TempDir(), "url")
	p := program.Program{Command: `echo "$LUCA_EPISODE_URL" > '` + path + `'; sleep 600`}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	played := make(chan *record.Record, 1)
	go func() {
		r, _ := live.Play(ctx, p)
		played <- r
	}()
	var url []byte
	eventually(t, "the program started", func() bool { url, _ = os.ReadFile(path); return len(url) > 0 })
	play(strings.TrimSpace(string(url)))
	cancel()
	return <-played
}

func TestMCPGivesEachEpisodeItsOwnPrompt(t *testing.T) {
	f := serve(t)
	for _, request := range []string{`{"mode": "healthy"}`, `{"mode": "disease"}`, `{"world": "circuit"}`} {
		_, opened := f.Ask(t, "POST", "/v1/episodes", request)
		prompt, url := gjson.Get(opened, "prompt").Str, gjson.Get(opened, "mcp_url").Str
		session := connect(t, &mcp.StreamableClientTransport{Endpoint: url})
		if session.InitializeResult().Instructions != prompt || overMCP(t, session)("get_instructions", "{}") != prompt {
			t.Errorf("%s has another's prompt", request)
		}
		tools, err := session.ListTools(t.Context(), nil)
		check(t, err)
		expect(t, opened, "tools.#", fmt.Sprint(len(tools.Tools)-1))
		_, older := lucatest.Request(t, "POST", url, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}`,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		expect(t, older, "result.instructions", prompt)
	}
}

// Clients of this revision reject a result that does not say that it is complete.
func TestMCPResultsAreComplete(t *testing.T) {
	_, url := serve(t).Open(t, "")
	for _, tool := range []string{"get_instructions", "get_organism_info", "no_such_tool"} {
		_, reply := lucatest.Request(t, "POST", url+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","_meta":{
			"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream",
			"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", tool)
		expect(t, reply, "result.resultType", "complete")
	}
}

func TestStdioAnswersEveryCallInOrder(t *testing.T) {
	input := `{"jsonrpc":"2.0","id":"first","method":"initialize","params":{"protocolVersion":"2025-06-18"}}` + "\n"
	for id := range 20 {
		input += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"run_experiment","arguments":%s}}`+"\n", id, atRest)
	}
	cmd := lucatest.Command(t, t.TempDir(), "mcp")
	cmd.Stdin = strings.NewReader(input)
	replies := lucatest.Output(t, cmd)
	for id := range 20 {
		expect(t, replies, fmt.Sprintf("..%d.id", id+1), fmt.Sprint(id), fmt.Sprintf("..%d.result.structuredContent.budget_remaining", id+1), fmt.Sprint(30-id))
	}
}

func TestRestartOverStdioGrantsNoBudget(t *testing.T) {
	dir := t.TempDir()
	killed := lucatest.Command(t, dir, "mcp", "--budget", "3")
	first := overMCP(t, connect(t, &mcp.CommandTransport{Command: killed}))
	info := first("get_organism_info", "{}")
	expect(t, first("run_experiment", atRest), "budget_remaining", "2")
	check(t, killed.Process.Kill())

	second, third := overMCP(t, overStdio(t, dir, "--budget", "3")), overMCP(t, overStdio(t, dir, "--budget", "3"))
	expect(t, second("get_organism_info", "{}"), "baseline_phenotypes", gjson.Get(info, "baseline_phenotypes").Raw)
	expect(t, second("run_experiment", atRest), "budget_remaining", "1")
	expect(t, third("run_experiment", atRest), "budget_remaining", "0")
	expect(t, second("run_experiment", atRest), "phenotypes", "")

	lucatest.Run(t, dir, "mcp", "--budget", "3", "--end")
	expect(t, third("get_organism_info", "{}"), "error", "the episode has ended, and takes no more calls")
	expect(t, overMCP(t, overStdio(t, dir, "--budget", "3"))("get_organism_info", "{}"), "error", "the episode has ended, and takes no more calls")
	expect(t, overMCP(t, overStdio(t, dir, "--budget", "3", "--repeat", "1"))("run_experiment", atRest), "budget_remaining", "2")
	expect(t, lucatest.Run(t, dir, "export"), "..#", "2", `..#(status=="scored").calls.#`, "7", `..#(status=="unfinished").agent_settings.client`, "test")
	lucatest.Run(t, dir, "verify")
}

// TestServeSharesADatabaseWithARun holds a run at its second episode, until the
// server has read the first and stored one of its own.
func TestServeSharesADatabaseWithARun(t *testing.T) {
	dir := t.TempDir()
	server := lucatest.Serve(t, dir)
	run := lucatest.Command(t, dir, "run", "--tier", "easy", "--mode", "healthy", "--seeds", "0-1", "--workers", "1", "--agent",
		`exec:mkdir first || until [ -d proceed ] || [ ! -d first ]; do sleep 0.05; done`)
	check(t, run.Start())
	var stored string
	eventually(t, "the run stored an episode", func() bool {
		output, _ := lucatest.Command(t, dir, "export", "--status", "scored").Output() // which may refuse an empty database
		stored = string(output)
		return stored != ""
	})
	_, read := server.Ask(t, "GET", "/v1/episodes/"+gjson.Get(stored, "id").Str, "")
	expect(t, read, "status", "scored", "tier", "easy")
	_, url := server.Open(t, "")
	expect(t, post(t, url+"/end", ""), "done", "true")
	expect(t, lucatest.Run(t, dir, "export", "--status", "scored"), "..#", "2")

	check(t, os.Mkdir(filepath.Join(dir, "proceed"), 0o755))
	check(t, run.Wait())
	expect(t, lucatest.Run(t, dir, "export"), "..#", "3")
}

func TestEveryRouteEndsAlikeAtTheCallLimit(t *testing.T) {
	w, err := world.Find("circuit")
	check(t, err)
	env, err := episode.NewEnv(w, world.Settings{"budget": "0"}, nil, "", episode.Secret{})
	check(t, err)
	flood := func(url string) {
		for range episode.MaxCalls(0) {
			post(t, url+"/tools/x", "")
		}
		expect(t, post(t, url+"/end", ""), "ending", "call_limit", "scores.earned", "0", "reward", "0")
	}
	_, url := serve(t).Open(t, `{"world": "circuit", "budget": 0}`)
	flood(url)
	live, err := env.Start(t.Context(), "id", env.Group("program", nil), 0, 0)
	check(t, err)
	expect(t, string(playAsProgram(t, live, flood).Export()), "status", "scored", "ending", "call_limit")
}

func TestMCPPassesOverWhatAClientAdds(t *testing.T) {
	_, url := serve(t).Open(t, `{"world": "circuit"}`)
	call := overMCP(t, connect(t, &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}))
	expect(t, call("run_experiment", `{"action": "clamp-u-3", "toolCallId": "call_1"}`), "budget_remaining", "7")
	expect(t, call("run_experiment", `{"action_id": "clamp-u-3", "toolCallId": "call_2", "repeats": 2}`), "budget_remaining", "")
	expect(t, call("end_episode", `{"sessionId": "s", "action": "sendMessage", "chatInput": "Play.", "toolCallId": "call_3"}`), "done", "true")
}
