package server

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"luca/episode"
	"luca/internal/pool"
)

func shortOfMemory(_ *Config, c *pool.Config) { c.Memory = 128 << 10 }

var longHypothesis = `{"text":"<` + strings.Repeat("é", 30<<10) + `>"}`

// callers opens an episode by each route that the server's limits apply to.
var callers = map[string]func(t *testing.T, f *fixture) (call func(tool, arguments string)){
	"http": func(t *testing.T, f *fixture) func(string, string) {
		_, url := f.Open(t, `{"seed": 1}`)
		return func(tool, arguments string) { post(t, url+"/tools/"+tool, arguments) }
	},
	"socket": func(t *testing.T, f *fixture) func(string, string) {
		c := f.dial(t, "organism", "")
		c.send("reset", `{"seed": 1}`)
		return func(tool, arguments string) { c.call(tool, arguments) }
	},
	"rpc": func(t *testing.T, f *fixture) func(string, string) {
		id := gjson.Get(f.rpc(t, "organism", "openenv/session/create", "{}"), "result.session_id").Str
		f.dial(t, "organism", "?session_id="+id).send("reset", `{"seed": 1}`)
		return func(tool, arguments string) {
			f.rpc(t, "organism", "tools/call", fmt.Sprintf(`{"session_id":%q,"name":%q,"arguments":%s}`, id, tool, arguments))
		}
	},
}

func TestFloodIsNoWayOutOfAScore(t *testing.T) {
	for route, open := range callers {
		play := func(t *testing.T, adjust ...func(*Config, *pool.Config)) string {
			f := serve(t, adjust...)
			call := open(t, f)
			for range 3 {
				call("run_experiment", atRest)
				call("submit_hypothesis", longHypothesis)
				call("nothing", "null")
			}
			call("end_episode", "{}")
			return f.stored(t, `seed==1`)
		}
		t.Run(route, func(t *testing.T) {
			const outcome = "[status,ending,scores,measures,calls]"
			expect(t, play(t, shortOfMemory), "calls.#", "10", outcome, gjson.Get(play(t), outcome).Raw)
		})
		t.Run(route+" with no disk either", func(t *testing.T) {
			missing := filepath.Join(t.TempDir(), "missing")
			t.Setenv("TMPDIR", missing)
			t.Setenv("TMP", missing)
			expect(t, play(t, shortOfMemory), "status", "error")
		})
	}
}

func TestSwappedCallsReachForksAndStepRewards(t *testing.T) {
	play := func(short bool) (shown string) {
		f := serve(t)
		id, url := f.Open(t, `{`+trainable["circuit"]+`, "step_reward": true, "call_cost": 0.01}`)
		post(t, url+"/tools/run_experiment", `{"action": "clamp-u-3"}`)
		var room int64
		if load := f.pool.Load(); short {
			room = load.MaxMemory/4*3 - load.Memory
		}
		release, err := f.pool.Hold(room)
		check(t, err)
		before := f.pool.Load().Memory
		post(t, url+"/tools/nothing", `"`+strings.Repeat("x", 8<<10)+`"`)
		if swapped := f.pool.Load().Memory == before; swapped != short {
			t.Errorf("memory is short: %v; the calls were swapped: %v", short, swapped)
		}
		release()
		_, forks := f.Ask(t, "POST", "/v1/episodes/"+id+"/fork", "")
		for _, each := range [][2]string{{id, url}, {gjson.Get(forks, "episodes.0.id").Str, gjson.Get(forks, "episodes.0.url").Str}} {
			_, played := f.imitate(t, each[0], each[1])
			_, paid := f.Ask(t, "GET", "/v1/episodes/"+each[0]+"/rewards", "")
			shown += played + paid
		}
		for _, r := range f.records(t) {
			env, err := episode.EnvOf(r, episode.Secret{})
			check(t, err)
			check(t, env.Verify(t.Context(), r))
			shown += fmt.Sprint(" calls ", len(r.Calls))
		}
		f.awaitEmpty(t)
		return shown
	}
	if short, ample := play(true), play(false); short != ample {
		t.Errorf("short of memory: %s\nwith ample: %s", short, ample)
	}
}

func TestStalledRequestsAreNoWayOutOfAScore(t *testing.T) {
	f := serve(t, shortOfMemory)
	_, url := f.Open(t, "")
	var stalled sync.WaitGroup
	for range 8 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(f.URL, "http://"))
		check(t, err)
		stalled.Go(func() {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(200 * time.Millisecond))
			fmt.Fprintf(conn, "POST %s/tools/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 200000\r\n\r\n%100000s", strings.TrimPrefix(url, f.URL), "")
			_, _ = conn.Read(make([]byte, 1))
		})
	}
	stalled.Wait()
	expect(t, post(t, url+"/end", ""), "ending", "stopped")
	f.awaitEmpty(t)
}
