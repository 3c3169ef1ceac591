package llm_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"luca/internal/fakemodel"
	"luca/internal/lucatest"
	"luca/world/organism"
)

// A workspace is a folder in which a user runs the real command against a local server.
type workspace struct {
	t   *testing.T
	dir string
	env []string
}

func newWorkspace(t *testing.T, model func(*fakemodel.Request) reply) workspace {
	return workspace{t, t.TempDir(), fakemodel.Start(t, model).Env()}
}

func (d workspace) command(line string) *exec.Cmd {
	cmd := lucatest.Command(d.t, d.dir, strings.Fields(line)...)
	cmd.Env = append(cmd.Env, d.env...)
	return cmd
}

// luca returns all that the command printed.
func (d workspace) luca(exitCode int, line string) string {
	d.t.Helper()
	cmd := d.command(line)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exitCode {
		d.t.Fatalf("luca %s: got %v, want exit code %d\n%s", line, err, exitCode, output)
	}
	return string(output)
}

// records gives one path of each record, by id.
func (d workspace) records(path string) map[string]string {
	d.t.Helper()
	all := map[string]string{}
	gjson.ForEachLine(lucatest.Output(d.t, d.command("export")), func(line gjson.Result) bool {
		all[line.Get("id").Str] = line.Get(path).String()
		return true
	})
	return all
}

func (d workspace) tally(path string) map[string]int {
	d.t.Helper()
	counts := map[string]int{}
	for _, value := range d.records(path) {
		counts[value]++
	}
	return counts
}

const (
	easy      = " --tier easy --mode healthy --retry-wait 0.001 "
	comparing = "[status,ending,scores,calls,turns,meta.usage]"
	turns     = 9 // of a Scientist(2)
)

// counted is a Scientist(2) that counts its replies.
func counted(n *atomic.Int64) func(*fakemodel.Request) reply {
	return func(r *fakemodel.Request) reply {
		n.Add(1)
		return fakemodel.Scientist(2)(r)
	}
}

func TestRunThatIsKilledThreeTimes(t *testing.T) {
	const episodes, width = 200, 8
	line := fmt.Sprintf("run --agent openrouter/m,openai/m --seeds 0-%d --concurrency %d --retries 30"+easy, episodes/2-1, width)
	calm := newWorkspace(t, fakemodel.Scientist(2))
	calm.luca(0, line)

	var mu sync.Mutex
	var running *os.Process
	var key string // of the run that is alive
	var requests, failures, answers, killAt, repeated int
	dice := rand.New(rand.NewPCG(1, 2))
	furthest := map[string]int{} // how many of each episode's turns have been answered
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		mu.Lock()
		defer mu.Unlock()
		if !strings.HasSuffix(r.HTTP.Header.Get("Authorization"), key) {
			return reply{Status: 500} // to a run that is already dead
		}
		answer := fakemodel.Scientist(2)(r)
		requests++
		if dice.Float64() < 0.2 {
			failures++
			answer.Drop = true
			return []reply{{Status: 429}, {Status: 500}, {Status: 529}, {Status: 200}, answer}[dice.IntN(5)]
		}
		episode, turn := string(r.API)+r.Session(), len(r.Results)+1
		if turn < furthest[episode] {
			t.Errorf("turn %d was asked again, after turn %d", turn, furthest[episode])
		} else if turn == furthest[episode] {
			repeated++
		}
		furthest[episode] = turn
		answers++
		if answers == killAt {
			_ = running.Kill()
		}
		return answer
	})
	for _, at := range []int{301, 777, 1400, 0} {
		mu.Lock()
		key = fmt.Sprint("key-of-run-", at)
		cmd := d.command(line)
		cmd.Env = append(cmd.Env, "OPENAI_API_KEY="+key, "OPENROUTER_API_KEY="+key)
		err := cmd.Start()
		running, killAt = cmd.Process, at
		mu.Unlock()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); (err == nil) != (at == 0) {
			t.Fatalf("the run that was to be killed at answer %d ended with %v", at, err)
		}
	}

	want := calm.records(comparing)
	equal(t, "the number of episodes", len(want), episodes)
	equal(t, "agreeing with an undisturbed run", maps.Equal(d.records(comparing), want), true)
	equal(t, "a spread of scores", len(calm.tally("scores.composite")) > 2, true)
	contains(t, d.luca(0, "verify"), "200 episodes replayed")
	mu.Lock()
	defer mu.Unlock()
	t.Logf("%d of %d requests failed, and %d turns were asked again", failures, requests, repeated)
	equal(t, "the answers", answers, episodes*turns+repeated)
	if inFlight := 3 * 2 * width; repeated < 3 || repeated > inFlight {
		t.Errorf("%d turns were asked again, and at most %d were in flight", repeated, inFlight)
	}
}

func TestInterruptedRunGoesOnFromItsLastTurn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	var asked atomic.Int64
	stuck := make(chan bool)
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		if asked.Add(1) == 4 {
			stuck <- true
			<-r.HTTP.Context().Done()
		}
		return fakemodel.Scientist(2)(r)
	})
	const line = "run --agent anthropic/m --seeds 0" + easy
	cmd := d.command(line)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-stuck
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	equal(t, "the exit code", cmd.ProcessState.ExitCode(), 130)
	equal(t, "the record", fmt.Sprint(d.tally("[status,ending,scores,turns.#]")), `map[["error","interrupted",3]:1]`)
	contains(t, d.luca(0, line), "1 played", "9,000 tokens")
	equal(t, "the requests", asked.Load(), turns+1)
}

func TestProviderFailureIsCountedBesideTheScore(t *testing.T) {
	var down atomic.Bool
	var asked atomic.Int64
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		if down.Load() && len(r.Results) == 4 {
			return failure(503, "", "", "down \x1b[2J")
		}
		return counted(&asked)(r)
	})
	d.luca(0, "run --agent together/m --seeds 0-1"+easy)
	down.Store(true)
	output := d.luca(1, "run --agent together/m --seeds 0-4 --retries 1"+easy)
	contains(t, output, "2 already stored, 3 in error", `503 down \x1b[2J`, "3 episodes are in error and unscored")
	equal(t, "the records", fmt.Sprint(d.tally("[status,turns.#]")), `map[["error",4]:3 ["scored",9]:2]`)
	d.luca(0, "verify")

	d.luca(1, "run --agent together/m --seeds 4 --retries 0 --restart"+easy)
	down.Store(false)
	contains(t, d.luca(0, "run --agent together/m --seeds 0-4"+easy), "3 played, 2 already stored, 0 in error")
	equal(t, "the replies, with one episode's four again", asked.Load(), 5*turns+4)
}

func TestBadKeyStopsTheRunAndIsKeptNowhere(t *testing.T) {
	const secret = "a private test set 1"
	var asked atomic.Int64
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		if strings.Contains(fmt.Sprint(r.HTTP.Header, r.Body.Raw), secret) {
			t.Error("the secret was sent")
		}
		if asked.Add(1); len(r.Results) == 0 {
			return with(info("{}"), func(reply *reply) { reply.Text = r.HTTP.Header.Get("Authorization") })
		}
		return failure(401, "", "invalid_api_key", "Incorrect key: "+r.HTTP.Header.Get("Authorization"))
	})
	d.env = append(d.env, "LUCA_SECRET="+secret)
	output := d.luca(1, "run --agent openai/m --seeds 0-999 --concurrency 4"+easy)
	contains(t, output, "openai/m: 401 Incorrect key", "Set OPENAI_API_KEY")
	equal(t, "stopping at once", asked.Load() <= 2*4, true)
	equal(t, "scored episodes", d.tally("status")["scored"], 0)

	database, err := os.ReadFile(filepath.Join(d.dir, "luca.db"))
	if err != nil {
		t.Fatal(err)
	}
	for _, kept := range [][]byte{database, []byte(output), []byte(d.luca(0, "export"))} {
		equal(t, "a key or the secret being kept", bytes.Contains(kept, []byte("test-key")) || bytes.Contains(kept, []byte(secret)), false)
	}
}

func TestCapPausesAndCountsAcrossRuns(t *testing.T) {
	// A turn costs 1,000 tokens, or a tenth of a cent.
	for flag, caps := range map[string][3]string{"--max-total-tokens": {"100000", "150000", "1e9"}, "--max-cost": {"0.0995", "0.1495", "50"}} {
		var asked atomic.Int64
		d := newWorkspace(t, counted(&asked))
		line := "run --agent vllm/a,together/b,random --seeds 0-19 --concurrency 2 --price-input 1 --price-output 1" + easy + flag + " "
		contains(t, d.luca(1, line+caps[0]), "reached its cap", "unfinished", "100,000 tokens, $0.1000")
		equal(t, "the turns", asked.Load(), 100)
		ended := d.tally("[agent,ending]")
		if a, b := ended[`["vllm/a","finished"]`], ended[`["together/b","finished"]`]; min(a, b) < 3 || max(a, b)-min(a, b) > 3 || ended[`["random","finished"]`] > 9 {
			t.Errorf("the agents are not in step: %v", ended)
		}
		equal(t, "some being paused and unscored", d.tally("[status,ending,scores]")[`["error","paused"]`] > 0, true)

		d.luca(1, line+caps[0])
		equal(t, "the turns after a run with nothing left", asked.Load(), 100)
		d.luca(1, line+caps[1])
		equal(t, "the turns under a higher cap", asked.Load(), 150)
		d.luca(0, line+caps[2])
		equal(t, "the turns in all", asked.Load(), 40*turns)
	}
}

func TestCapHoldsWithManyInFlight(t *testing.T) {
	var asked atomic.Int64
	newWorkspace(t, counted(&asked)).luca(1, "run --agent vllm/m --seeds 0-999999999 --concurrency 200 --max-total-tokens 30000"+easy)
	equal(t, "the turns", asked.Load(), 30)
}

func TestCapNeedsAPrice(t *testing.T) {
	var asked atomic.Int64
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		if r.Body.Get("model").Str == "silent" {
			return with(counted(&asked)(r), func(r *reply) { r.Input, r.Output = 0, 0 })
		} else if r.Body.Get("model").Str == "billed" {
			return edited(counted(&asked)(r), `"prompt_tokens":`, `"cost":1,"prompt_tokens":`)
		}
		return counted(&asked)(r)
	})
	contains(t, d.luca(1, "run --agent openai/m --max-cost 5"), "openai/m has no price")
	files, _ := os.ReadDir(d.dir)
	equal(t, "the files and requests", len(files)+int(asked.Load()), 0)

	contains(t, d.luca(1, "run --agent openrouter/billed --max-cost 12 --concurrency 1"+easy), "reached its cap", "$12.00")
	contains(t, d.luca(1, "run --agent openrouter/unbilled --max-cost 12 --concurrency 1"+easy), "without its cost")
	equal(t, "the requests", asked.Load(), 13)

	// Replies without counts are estimated, and stay counted once their episode is scored.
	const silent = "run --agent vllm/silent --max-total-tokens 40000 --concurrency 1" + easy
	contains(t, d.luca(1, silent), "1 played", "reached its cap", "includes estimates")
	before := asked.Load()
	d.luca(1, silent)
	equal(t, "the requests", asked.Load(), before)
}

func TestDryRunProjectsFromStoredEpisodes(t *testing.T) {
	var asked atomic.Int64
	d := newWorkspace(t, counted(&asked))
	const line = "run --agent vllm/m,random --mode healthy --price-input 10 --price-output 10 "
	contains(t, d.luca(0, line+"--dry-run"), "120 episodes to play, 0 already stored", "60 episodes of models have no projection")
	files, _ := os.ReadDir(d.dir)
	equal(t, "the files and requests", len(files)+int(asked.Load()), 0)

	d.luca(0, "run --agent vllm/m --seeds 0,50"+easy) // with no price yet, and one seed that is not the study's
	contains(t, d.luca(0, line+"--dry-run --max-cost 5"), "119 episodes to play, 1 already stored",
		"Used so far: 9,000 tokens, $0.0900", "Projected for the rest: 531,000 tokens, $5.31", "The cap would pause")
	equal(t, "the requests", asked.Load(), 2*turns)
}

func TestStudyFileSetsEachModelApart(t *testing.T) {
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		return says(`<tool_call> ` + r.Body.Get("[reasoning_effort,temperature,top_p]").Raw)
	})
	const file = `{seeds: 0, tier: easy, mode: healthy, nudges: 0, score_text_calls: yes, temperature: 1, agents: [random,
  {name: vllm/m, label: quick, reasoning_effort: low, temperature: 0.2}, {name: vllm/m, reasoning_effort: high, extra: {top_p: 0.9}}]}`
	if err := os.WriteFile(filepath.Join(d.dir, "s.yaml"), []byte(file), 0o644); err != nil {
		t.Fatal(err)
	}
	contains(t, d.luca(0, "run s.yaml"), "warning: quick: wrote a tool call as plain text", "calls_as_text 1", "stopped 1")
	contains(t, d.luca(0, "run s.yaml --agent quick --temperature 0"), "1 played, 0 already stored")
	equal(t, "what each was sent", fmt.Sprint(d.tally("turns.0.text")),
		`map[:1 <tool_call> ["high",1,0.9]:1 <tool_call> ["low",0.2]:1 <tool_call> ["low",0]:1]`)
}

func TestDefaultLimitsLetAModelSpendTheLargestBudget(t *testing.T) {
	const budget = 1280 + 183 + 8
	var asked atomic.Int64
	server := fakemodel.StartTrusting(t, func(r *fakemodel.Request) reply {
		if asked.Add(1) > budget {
			return script()(r)
		}
		return calls(call{ID: fmt.Sprint(asked.Load()), Name: organism.ToolExperiment, Arguments: `{"interventions":[]}`})
	})
	d := workspace{t, t.TempDir(), server.Env()}
	d.luca(0, "run --agent vllm/m --genes 1280 --seeds 0"+easy)
	equal(t, "the record", fmt.Sprint(d.tally("[ending,budget,measures.budget_use]")), `map[["finished",1471,1]:1]`)
}

// These ids are in users' databases. If one changes, they pay for its episode again.
func TestIDsOfTheFirstRelease(t *testing.T) {
	d := newWorkspace(t, script())
	d.luca(0, "run --seeds 0 --agent vllm/m,google/m"+easy)
	d.luca(0, "run --seeds 0 --agent vllm/m --world circuit --budget 8")
	d.luca(0, `run --seeds 0 --agent vllm/m --tier hard --mode disease --reasoning-effort high --temperature 0.5 --extra {"top_p":0.9}`)
	equal(t, "the ids", fmt.Sprint(d.tally("id")), "map[77dd9d644e878ba76cc30848:1 8f97f9152a781a9408f61971:1 e200352079bc9f6354ee04ab:1 fe8484cd06b076443d75c291:1]")
}
