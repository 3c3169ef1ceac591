package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"luca/internal/lucatest"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/record"
	"luca/world"
)

func TestEpisodeIsStoredAsAFurtherRepeat(t *testing.T) {
	f := serve(t)
	for repeat, request := range []string{
		`{"tier": "easy", "mode": "disease", "genes": 20, "tasks": ["rescue", "diagnose"], "seed": 3, "agent": "mine", "budget": null}`,
		"\uFEFF" + `{"settings": {"tier": "Easy", "mode": "disease", "tasks": "diagnose,rescue"}, "seed": "3", "agent": " mine"}`,
	} {
		id, url := f.Open(t, request)
		expect(t, post(t, url+"/tools/run_experiment", atRest), "budget_remaining", "30")
		for range 2 {
			expect(t, post(t, url+"/end", ""), "ending", "stopped", "scores.diagnosis", "0")
		}
		expect(t, post(t, url+"/tools/run_experiment", atRest), "error", "the episode has ended, and takes no more calls")
		_, stored := f.Ask(t, "GET", "/v1/episodes/"+id, "")
		expect(t, stored, "status", "scored", "seed", "3", "split", "test", "repeat", fmt.Sprint(repeat), "agent", "mine", "agent_settings.via", "http", "calls.#", "1")
	}
	f.awaitEmpty(t)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	f := serve(t)
	for request, cause := range map[string]string{
		`{"teir": "easy"}`:                               `no setting "teir": choose from rules, tier`,
		`{"tier": "simple"}`:                             "easy, medium, hard",
		`{"world": "moon"}`:                              "choose from organism",
		`{"seed": -1}`:                                   "whole number",
		`{"seed": 1.5}`:                                  "whole number",
		`{"seed": 9007199254740993}`:                     "whole number",
		`{"split": "dev"}`:                               "test, train",
		`{"reward": "diagnosis"}`:                        "choose a reward from earned, composite",
		`{"reward": "rmse"}`:                             "choose a reward from earned, composite",
		`{"agent": "a\u001b[2J"}`:                        "one line",
		`{"file": "organism.json"}`:                      "not an organism file",
		`{"file": 3}`:                                    "file's content",
		`{"mode": "disease", "reward": "collateral"}`:    "is worse",
		`{"agent_settings": {"builtin": 1}}`:             "cannot name",
		`tier=easy`:                                      "one JSON object",
		`{"tier": "easy", "settings": {"tier": "hard"}}`: "given twice",
	} {
		if status, reply := f.Ask(t, "POST", "/v1/episodes", request); status != 400 || !strings.Contains(gjson.Get(reply, "error").Str, cause) {
			t.Errorf("%s: %d %s", request, status, reply)
		}
	}
	f.awaitEmpty(t)
}

func TestHarnessSaysWhyAnEpisodeEnded(t *testing.T) {
	f := serve(t)
	for _, c := range []struct {
		called               bool
		method, route, body  string
		status, ending, then string // then: the code that the agent's /end gets
	}{
		{false, "POST", "/end", "", "scored", "stopped", ""},
		{true, "POST", "/end", `{"ending": "turn_limit"}`, "scored", "turn_limit", ""},
		{true, "POST", "/end", `{"error": "the provider is down"}`, "error", "error", "gone"},
		{true, "DELETE", "", "", "scored", "abandoned", "not_found"},
		{false, "DELETE", "", "", "", "", "not_found"},
	} {
		id, url := f.Open(t, "")
		if c.called {
			post(t, url+"/tools/get_organism_info", "")
		}
		_, reply := f.Ask(t, c.method, "/v1/episodes/"+id+c.route, c.body)
		expect(t, reply, "done", "true")
		_, stored := f.Ask(t, "GET", "/v1/episodes/"+id, "")
		expect(t, stored, "status", c.status, "ending", c.ending)
		expect(t, post(t, url+"/end", ""), "code", c.then)
	}
	id, url := f.Open(t, "")
	expect(t, post(t, url+"/end", `{"error": "leave me out of the mean"}`), "ending", "stopped")
	_, reply := f.Ask(t, "POST", "/v1/episodes/"+id+"/end", `{"eror": "x"}`)
	expect(t, reply, "code", "invalid")
}

func TestOnlyAnEpisodesURLNeedsNoToken(t *testing.T) {
	f := serve(t)
	id, episode := f.Open(t, "")
	key := episode[strings.LastIndex(episode, "/")+1:]
	patterns := []string{"GET /", "GET /any/page", "GET /?token=", "GET /openenv/wrong/organism/health", "POST /openenv/" + key + "/organism/mcp", "GET /openenv//organism/ws"}
	for _, route := range new(server).api() {
		patterns = append(patterns, strings.Replace(route.pattern, "{id}", id, 1))
	}
	for _, pattern := range patterns {
		method, path, _ := strings.Cut(pattern, " ")
		for _, token := range []string{"", key} {
			if status, reply := lucatest.Request(t, method, f.URL+path, "", "Authorization", "Bearer "+token); status != 401 {
				t.Errorf("%s: %d %s", pattern, status, reply)
			}
		}
	}
	for url, wanted := range map[string]int{episode: 200, episode + "/": 200, f.URL + routes.Prefix + id: 404, episode + "/../../v1/status": 404} {
		if status, reply := lucatest.Request(t, "GET", url, ""); status != wanted {
			t.Errorf("%s: %d %s", url, status, reply)
		}
	}
}

func TestLinkSignsABrowserIn(t *testing.T) {
	f := serve(t)
	jar, err := cookiejar.New(nil)
	check(t, err)
	response, err := (&http.Client{Jar: jar}).Get(Link(f.URL, f.Token))
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != 200 || response.Request.URL.String() != f.URL+"/" {
		t.Errorf("the link led to %s with %s", response.Request.URL, response.Status)
	}
}

func TestOtherOriginsAndNamesAreRefused(t *testing.T) {
	f := serve(t, func(c *Config, _ *pool.Config) {
		c.Hosts, c.PublicURL = []string{"Allowed.test"}, &url.URL{Scheme: "http", Host: "luca.test:8000"}
	})
	_, public := f.Open(t, "")
	path, isPublic := strings.CutPrefix(public, "http://luca.test:8000")
	if !isPublic {
		t.Fatal(public)
	}
	for _, c := range []struct {
		status  int
		headers []string
	}{
		{200, []string{"Host", "localhost:1"}},
		{200, []string{"Host", "[::1]:1"}},
		{200, []string{"Host", "allowed.test"}},
		{200, []string{"Host", "luca.test:8000"}},
		{200, []string{"Origin", f.URL}},
		{403, []string{"Host", "other.test", "Origin", "http://other.test", "Sec-Fetch-Site", "same-origin"}},
		{403, []string{"Host", "localhost.other.test"}},
		{403, []string{"Origin", "http://other.test"}},
		{403, []string{"Origin", "http://127.0.0.1:1"}},
		{403, []string{"Origin", "null"}},
		{403, []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "script"}},
	} {
		for _, url := range []string{f.URL + path, f.URL + "/", OpenEnvURL(f.URL, f.Token, "organism") + "/health"} {
			if status, _ := lucatest.Request(t, "GET", url, "", append(c.headers, "Authorization", "Bearer "+f.Token)...); status != c.status {
				t.Errorf("%s with %q: %d", url, c.headers, status)
			}
		}
	}
}

func TestAgentsSeeNoSeedTruthOrEarlyScore(t *testing.T) {
	const seed = "8675309123"
	f := serve(t)
	request := `{"mode": "disease", "seed": ` + seed + `}`
	_, opened := f.Ask(t, "POST", "/v1/episodes", request)
	url := gjson.Get(opened, "url").Str
	_, briefing := lucatest.Request(t, "GET", url, "")
	c := f.dial(t, "organism", "")
	seen := []string{
		opened, briefing, post(t, url+"/tools/get_organism_info", ""), post(t, url+"/tools/nothing", ""), post(t, url+"/record", ""),
		c.send("reset", `{"seed": `+seed+`.5}`), c.send("reset", `{"seed": `+seed+`, "tier": "x"}`),
		c.send("reset", request), c.call("get_next_prediction_task", "{}"), c.send("state", "null"),
	}
	for _, text := range seen {
		for _, secret := range []string{seed, `"truth"`, `"fault"`, `"scores"`} {
			if strings.Contains(text, secret) {
				t.Errorf("%s is in %.300s", secret, text)
			}
		}
	}
	if ended := post(t, url+"/end", ""); strings.Contains(ended, seed) || strings.Contains(ended, "fault") {
		t.Error(ended)
	}
}

func TestLimits(t *testing.T) {
	f := serve(t, func(_ *Config, c *pool.Config) { c.Episodes, c.Memory = 2, 12<<20 })
	refused := func(request string, wanted int, cause string) {
		t.Helper()
		if status, reply := f.Ask(t, "POST", "/v1/episodes", request); status != wanted || !strings.Contains(reply, cause) {
			t.Errorf("%s: %d %s", request, status, reply)
		}
	}
	refused(`{"genes": 20000}`, 400, "--max-memory")
	_, first := f.Open(t, "")
	_, second := f.Open(t, "")
	refused("", 429, "--max-episodes")
	expect(t, post(t, first+"/tools/submit_hypothesis", strings.Repeat(" ", routes.MaxBody+1)), "code", "too_large")
	post(t, first+"/end", "")
	post(t, second+"/end", "")
	f.awaitEmpty(t)
}

func TestAgentThatOnlyReadsItsPromptIsScored(t *testing.T) {
	f := serve(t)
	id, url := f.Open(t, "")
	lucatest.Request(t, "GET", url, "")
	f.Ask(t, "DELETE", "/v1/episodes/"+id, "")
	_, stored := f.Ask(t, "GET", "/v1/episodes/"+id, "")
	expect(t, stored, "status", "scored", "ending", "abandoned", "scores.composite", "0")
}

func TestCallWithNoNameIsARefusal(t *testing.T) {
	_, url := serve(t).Open(t, "")
	if status, reply := lucatest.Request(t, "POST", url+"/tools/", ""); status != http.StatusOK || !strings.Contains(reply, "there is no tool") {
		t.Error(status, reply)
	}
}

func TestIdleEpisodeEnds(t *testing.T) {
	f := serve(t, func(_ *Config, c *pool.Config) { c.Idle = 200 * time.Millisecond })
	untouchedID, untouched := f.Open(t, "")
	var id, called string
	eventually(t, "a call came in time", func() bool {
		id, called = f.Open(t, "")
		return gjson.Get(post(t, called+"/tools/run_experiment", atRest), "phenotypes").Exists()
	})
	f.dial(t, "organism", "")
	f.rpc(t, "organism", "openenv/session/create", "{}")
	f.awaitEmpty(t)
	expect(t, post(t, called+"/tools/run_experiment", atRest), "code", "gone")
	expect(t, post(t, called+"/end", ""), "ending", "idle")
	expect(t, post(t, untouched+"/end", ""), "code", "gone")
	expect(t, f.stored(t, `id=="`+id+`"`), "status", "scored")
	expect(t, f.stored(t, `id=="`+untouchedID+`"`), "status", "")
}

func TestShutdownScoresNothingThatItCutsShort(t *testing.T) {
	f := serve(t)
	_, finished := f.Open(t, `{"agent": "finished"}`)
	post(t, finished+"/tools/end_episode", "")
	_, playing := f.Open(t, `{"agent": "playing"}`)
	post(t, playing+"/tools/run_experiment", atRest)
	f.Open(t, `{"agent": "untouched"}`)
	c := f.dial(t, "organism", "")
	c.send("reset", `{"agent": "socket"}`)
	c.call("run_experiment", atRest)
	check(t, f.stop())
	if _, reply, err := c.Read(t.Context()); err == nil {
		t.Errorf("the socket stayed open, and said %s", reply)
	}
	statuses := map[string]record.Status{}
	for _, r := range f.records(t) {
		statuses[r.Agent] = r.Status
	}
	if got := fmt.Sprint(statuses); got != "map[finished:scored playing:error socket:error]" {
		t.Error(got)
	}
}

func TestEpisodeThatCannotBeStoredIsKept(t *testing.T) {
	var mended atomic.Bool
	f := serve(t, func(_ *Config, c *pool.Config) {
		put := c.Store
		c.Store = func(r *record.Record) error {
			if !mended.Load() {
				return errors.New("the disk is full")
			}
			return put(r)
		}
	})
	_, url := f.Open(t, "")
	expect(t, post(t, url+"/tools/end_episode", ""), "code", "unavailable", "scores", "")
	mended.Store(true)
	expect(t, post(t, url+"/end", ""), "ending", "finished")
	if n := len(f.records(t)); n != 1 {
		t.Errorf("%d are stored", n)
	}
}

func TestConcurrentCallsShareOneBudget(t *testing.T) {
	f := serve(t)
	_, url := f.Open(t, `{"budget": 10}`)
	var measured atomic.Int32
	var group sync.WaitGroup
	for range 30 {
		group.Go(func() {
			if gjson.Get(post(t, url+"/tools/run_experiment", atRest), "phenotypes").Exists() {
				measured.Add(1)
			}
		})
	}
	group.Wait()
	for range 5 {
		group.Go(func() { expect(t, post(t, url+"/end", ""), "done", "true") })
	}
	group.Wait()
	if stored := f.records(t); measured.Load() != 10 || len(stored) != 1 || len(stored[0].Calls) != 30 {
		t.Errorf("%d measured, %d stored", measured.Load(), len(stored))
	}
}

func TestOpenAPIDescribesEachRouteAndReply(t *testing.T) {
	f := serve(t)
	_, document := f.Ask(t, "GET", "/v1/openapi.json", "")
	paths := gjson.Get(document, "paths").Map()
	for _, route := range new(server).api() {
		if method, path, _ := strings.Cut(route.pattern, " "); !paths[path].Get(strings.ToLower(method)).Exists() {
			t.Errorf("%s is not described", route.pattern)
		}
	}
	_, opened := f.Ask(t, "POST", "/v1/episodes", "")
	_, status := f.Ask(t, "GET", "/v1/status", "")
	_, about := f.Ask(t, "GET", "/v1/worlds/organism", "")
	url := gjson.Get(opened, "url").Str
	_, briefing := lucatest.Request(t, "GET", url, "")
	for name, reply := range map[string]string{
		"Briefing": briefing, "Status": status, "World": about, "Result": post(t, url+"/end", ""),
		"Loop": gjson.Get(briefing, "loop").Raw, "Score": gjson.Get(about, `score_details.#(name=="rmse")`).Raw,
		"Tool": gjson.Get(about, "tools.0").Raw, "Setting": gjson.Get(about, `settings.#(name=="genes")`).Raw,
	} {
		schema := gjson.Get(document, "components.schemas."+name)
		for field := range gjson.Parse(reply).Map() {
			if !schema.Get("properties." + field).Exists() {
				t.Errorf("%s.%s is not described", name, field)
			}
		}
		for _, field := range schema.Get("required").Array() {
			if !gjson.Get(reply, field.Str).Exists() {
				t.Errorf("%s lacks %s", name, field)
			}
		}
	}
}

func TestEarnedIsTheDefaultReward(t *testing.T) {
	f := serve(t)
	const request = `{"mode": "disease", "tasks": "diagnose,rescue", "seed": 5, "split": "train"}`
	id, _ := f.Open(t, request)
	_, ended := f.Ask(t, "POST", "/v1/episodes/"+id+"/end", "")
	// A rescue with no diagnosis adds to the composite, and earns nothing.
	fault := gjson.Get(ended, "truth.fault")
	verb := map[string]string{"LOCK_HI": "BLOCK", "LOCK_LO": "BOOST", "PERSIST": "DEACTIVATE"}[fault.Get("type").Str]
	_, url := f.Open(t, request)
	c := f.dial(t, "organism", "")
	c.send("reset", request)
	innocent := gjson.Get(post(t, url+"/tools/get_organism_info", ""), fmt.Sprintf("gene_names.#(!=%s)", fault.Get("target").Raw))
	for _, call := range [][2]string{
		{"submit_malfunction_hypothesis", `{"target_name": ` + innocent.Raw + `, "malfunction_type": "LOCK_HI"}`},
		{"test_rescue", fmt.Sprintf(`{%s: %q}`, fault.Get("target").Raw, verb)},
	} {
		post(t, url+"/tools/"+call[0], call[1])
		c.call(call[0], call[1])
	}
	ended = post(t, url+"/end", "")
	if expect(t, ended, "reward", "0", "scores.earned", "0"); gjson.Get(ended, "scores.composite").Num == 0 {
		t.Errorf("the two do not differ: %s", ended)
	}
	expect(t, c.call("end_episode", "{}"), "data.reward", "0", "data.observation.scores", gjson.Get(ended, "scores").Raw)
}

func TestTreatmentsAreNeverPooled(t *testing.T) {
	f := serve(t)
	play := func(request, later string) string {
		id, url := f.Open(t, request)
		if later != "" {
			f.Ask(t, "POST", "/v1/episodes/"+id+"/agent", later)
		}
		post(t, url+"/tools/end_episode", "")
		_, late := f.Ask(t, "POST", "/v1/episodes/"+id+"/agent", `{"agent_settings": {"too": "late"}}`)
		expect(t, late, "code", "gone")
		_, stored := f.Ask(t, "GET", "/v1/episodes/"+id, "")
		return stored
	}
	play(`{"agent_settings": {"effort": "high", "extra": {"a": 1, "b": 2}, "unset": null}}`, "")
	play(`{"agent_settings": {"extra": {"b": 2, "a": 1}, "effort": "high"}}`, "")
	play(`{"agent_settings": {"effort": "low"}}`, "")
	play(`{"agent_settings": {"effort": "high"}}`, `{"agent_settings": {"effort": "low"}}`)
	play(`{"agent_settings": {"notes": "two\nlines"}}`, "")
	expect(t, play(`{"system_prompt": "Be brief."}`, ""), "system_prompt", "Be brief.")
	play("", `{"system_prompt": "Be brief."}`)
	play("", "")
	_, both := f.Ask(t, "POST", "/v1/episodes", `{"system_prompt": "Be brief.", "agent_settings": {"system_prompt": "v1"}}`)
	expect(t, both, "code", "invalid")
	groups := map[string]int{}
	for _, r := range f.records(t) {
		groups[r.Key()]++
	}
	if got := fmt.Sprint(slices.Sorted(maps.Values(groups))); got != "[1 1 2 2 2]" {
		t.Errorf("the groups have %s episodes", got)
	}
}

func TestEpisodeThatIsDescribedLateLeavesItsFirstGroup(t *testing.T) {
	f := serve(t)
	const settings = `"agent_settings": {"effort": "high"}`
	_, first := f.Open(t, `{"seed": 1, `+settings+`}`)
	post(t, first+"/end", "")
	id, second := f.Open(t, `{"seed": 1, "resumable": true}`)
	post(t, second+"/tools/run_experiment", atRest)
	f.Ask(t, "POST", "/v1/episodes/"+id+"/agent", "{"+settings+"}")
	post(t, second+"/end", "")
	groups, err := f.db.Groups()
	check(t, err)
	if r := f.records(t); len(groups) != 1 || r[0].Repeat != 0 || r[1].Repeat != 1 {
		t.Errorf("%d groups, and the repeats %d and %d", len(groups), r[0].Repeat, r[1].Repeat)
	}
}

func TestFileComesAsTextOrJSON(t *testing.T) {
	f := serve(t)
	for seed := range 2 {
		id, url := f.Open(t, fmt.Sprintf(`{"world": "pathway", "seed": %d, "file": "\ufefftargets, factors\r\nB, A\r\nC, A & !D\r\nE, B | C\r\n"}`, seed))
		post(t, url+"/end", "")
		_, stored := f.Ask(t, "GET", "/v1/episodes/"+id, "")
		expect(t, stored, "from_file", "true", "seed", fmt.Sprint(seed), "repeat", "0")
	}
	file := lucatest.Run(t, t.TempDir(), "organism", "export")
	_, asJSON := f.Open(t, `{"file": `+file+`}`)
	_, asText := f.Open(t, `{"file": `+string(record.Encode(file))+`}`)
	expect(t, post(t, asText+"/tools/get_organism_info", ""), "@this", post(t, asJSON+"/tools/get_organism_info", ""), "error", "")
}

func TestWorldsDescribeTheirScores(t *testing.T) {
	_, about := serve(t).Ask(t, "GET", "/v1/worlds/organism", "")
	expect(t, about, "scores.0", "earned", `score_details.#(name=="collateral").{max,lower_is_better,rewardable}`, `{"max":3,"lower_is_better":true,"rewardable":false}`,
		`score_details.#(name=="rmse").{max,partial}`, `{"max":null,"partial":true}`, `rewards.#(=="collateral")`, "", `rewards.#(=="skill")`, "skill")
}

// stalled is a world that never finishes drawing, and says when it starts and gives up.
type stalled struct {
	world.World
	world.Condition
	events chan string
}

func (s stalled) Configure(settings world.Settings, file []byte) (_ world.Condition, err error) {
	s.Condition, err = s.World.Configure(settings, file)
	return s, err
}

func (s stalled) Open(ctx context.Context, _ world.Key) (world.Episode, error) {
	s.events <- "started"
	<-ctx.Done()
	s.events <- "gave up"
	return nil, ctx.Err()
}

func TestGenerationEndsWhenItsClientGoes(t *testing.T) {
	w := stalled{World: world.All()[0], events: make(chan string, 2)}
	f := serve(t, func(_ *Config, c *pool.Config) { c.World = func(string) (world.World, error) { return w, nil } })
	abandon := func(leave func()) {
		<-w.events
		leave()
		eventually(t, "the generator gave up", func() bool { return len(w.events) > 0 })
		<-w.events
		f.awaitEmpty(t)
	}
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.URL, "http://"))
	check(t, err)
	fmt.Fprintf(conn, "POST /v1/episodes HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: 2\r\n\r\n{}", f.Token)
	abandon(func() { conn.Close() })
	c := f.dial(t, "organism", "")
	check(t, c.Write(t.Context(), websocket.MessageText, []byte(`{"type":"reset"}`)))
	abandon(func() { _ = c.CloseNow() })
}
