package study

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"luca/agent"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/world"
	"luca/world/circuit"
)

// fixture is a catalog of one world, whose draws it counts and can spoil.
type fixture struct {
	circuit.World
	draws  atomic.Int64
	spoil  func(draw int64) error
	agents map[string]Player
}

type fixtureCatalog struct{ *fixture }

func (c fixtureCatalog) World(string) (world.World, error) { return c.fixture, nil }

func (c fixtureCatalog) Players(_ world.World, specs []AgentSpec) (players []Player, _ error) {
	for _, spec := range specs {
		player, known := c.agents[spec.Name]
		if !known {
			player.Agent = agent.Func(func(context.Context, agent.Episode) error { return nil })
		}
		player.Name, player.Settings = spec.Name, map[string]string{}
		players = append(players, player)
	}
	return players, nil
}

type counting struct {
	world.Condition
	*fixture
}

func (f *fixture) Configure(settings world.Settings, file []byte) (world.Condition, error) {
	condition, err := f.World.Configure(settings, file)
	return counting{condition, f}, err
}

func (c counting) Open(ctx context.Context, key world.Key) (world.Episode, error) {
	if draw := c.draws.Add(1); c.spoil != nil && c.spoil(draw) != nil {
		return nil, c.spoil(draw)
	}
	return c.Condition.Open(ctx, key)
}

type failer interface{ Fatal(...any) }

func (f *fixture) study(t failer, plan Plan, agents ...string) *Study {
	for _, name := range agents {
		plan.Agents = append(plan.Agents, AgentSpec{Name: name})
	}
	s, err := New(plan, fixtureCatalog{f}, episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type deaf struct{}

func (deaf) Ended(*record.Summary) {}
func (deaf) Spent(record.Usage)    {}
func (deaf) Warn(_, _, _ string)   {}

// play runs a study into a new database, and lists what it then holds.
func play(ctx context.Context, t *testing.T, s *Study, workers int) (string, error) {
	t.Helper()
	db, err := store.Create(filepath.Join(t.TempDir(), "luca.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := s.Prepare(ctx); err != nil {
		return "", err
	}
	stopped := s.Run(ctx, db, Options{Workers: workers, Observer: deaf{}})
	var endings []string
	for summary, err := range s.Summaries(db) {
		if err != nil {
			t.Fatal(err)
		}
		endings = append(endings, strings.TrimSpace(fmt.Sprintf("%s %s %s", summary.Status, summary.Ending, summary.Detail)))
	}
	return strings.Join(endings, "; "), stopped
}

func TestEachInstanceIsDrawnOnce(t *testing.T) {
	f := new(fixture)
	if _, err := play(t.Context(), t, f.study(t, Plan{Seeds: "5-6", Grids: []world.Grid{{"budget": {"1", "2", "3"}}}}, "a"), 2); err != nil || f.draws.Load() != 6 {
		t.Errorf("6 episodes took %d draws: %v", f.draws.Load(), err)
	}
}

func TestDrawThatFails(t *testing.T) {
	for _, test := range []struct {
		draw          int64
		cause         error
		want, failure string
	}{
		{1, errors.New("impossible"), "", "impossible"},
		{2, errors.New("unlucky"), "scored stopped; error error unlucky; scored stopped", "<nil>"},
		{2, fmt.Errorf("%w: no twin", world.ErrSkipped), "scored stopped; skipped skipped skipped: no twin; scored stopped", "<nil>"},
	} {
		f := &fixture{spoil: func(draw int64) error { return map[int64]error{test.draw: test.cause}[draw] }}
		if got, err := play(t.Context(), t, f.study(t, Plan{Seeds: "0-2"}, "a"), 1); got != test.want || fmt.Sprint(err) != test.failure {
			t.Errorf("%v: got %q and %v", test, got, err)
		}
	}
}

// Ctrl-C reaches a child process too, whose death must not pass for its own crash.
func TestEpisodeThatWeCutOffIsNotScored(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	f := &fixture{agents: map[string]Player{"a": {Agent: agent.Func(func(context.Context, agent.Episode) error {
		interrupt()
		return agent.Stop{Ending: "crashed"}
	})}}}
	if got, err := play(ctx, t, f.study(t, Plan{}, "a"), 1); got != "error interrupted "+episode.ErrInterrupted.Error() || !errors.Is(err, context.Canceled) {
		t.Errorf("got %q and %v", got, err)
	}
}

// Each of the slow lane's episodes waits for two more beside it, and for all of the other lane's.
func TestLanesAreAsWideAsAskedAndDoNotWaitForEachOther(t *testing.T) {
	var quick, together sync.WaitGroup
	var inside, started atomic.Int64
	quick.Add(9)
	together.Add(3)
	f := &fixture{agents: map[string]Player{
		"quick": {Agent: agent.Func(func(context.Context, agent.Episode) error { quick.Done(); return nil })},
		"slow": {Lane: Lane{Name: "slow", Width: 8}, Agent: agent.Func(func(context.Context, agent.Episode) error {
			defer inside.Add(-1)
			if inside.Add(1) > 3 {
				t.Error("more than 3 episodes at once")
			}
			if started.Add(1) <= 3 {
				together.Done()
			}
			together.Wait()
			quick.Wait()
			return nil
		})},
	}}
	if got, err := play(t.Context(), t, f.study(t, Plan{Seeds: "0-8", Shared: AgentSpec{Concurrency: 3}}, "slow", "quick"), 1); err != nil || strings.Count(got, "scored") != 18 {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestShardsAreDisjointCompleteAndStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, count := rapid.Int64Range(0, record.MaxSeed-99).Draw(t, "first"), rapid.Int64Range(1, 7).Draw(t, "shards")
		plan := Plan{
			Seeds:   fmt.Sprintf("%d-%d,%d", first, first+rapid.Int64Range(0, 9).Draw(t, "span"), first+rapid.Int64Range(0, 20).Draw(t, "other")),
			Repeats: rapid.IntRange(1, 3).Draw(t, "repeats"), Grids: []world.Grid{{"budget": {"1", "2"}}},
		}
		deal := func(plan Plan, agents ...string) map[string]int64 {
			shardOf := map[string]int64{}
			for index := range count {
				plan.Shard = Shard{index, count}
				s, before := new(fixture).study(t, plan, agents...), len(shardOf)
				for j := range s.jobs(s.cells) {
					if shardOf[j.id] = index; s.cellOf(j.key, j.env.Instance(j.seed), j.repeat) != j.cell {
						t.Fatalf("shard %d does not know its own episode", index)
					}
				}
				if s.Size() != int64(len(shardOf)-before) {
					t.Fatalf("shard %d counts %d episodes, and has %d of its own", index, s.Size(), len(shardOf)-before)
				}
			}
			return shardOf
		}
		small := deal(plan, "a", "b")
		if whole := new(fixture).study(t, plan, "a", "b").Size(); int64(len(small)) != whole {
			t.Fatalf("the shards hold %d of %d episodes", len(small), whole)
		}
		plan.Seeds, plan.Repeats = plan.Seeds+",0-2", plan.Repeats+1
		grown := deal(plan, "c", "b", "a")
		if maps.DeleteFunc(grown, func(id string, _ int64) bool { _, old := small[id]; return !old }); !maps.Equal(small, grown) {
			t.Fatal("episodes changed shards when the study grew")
		}
	})
}

func TestParseShard(t *testing.T) {
	for _, test := range []struct{ text, array, want string }{ // an array's ID, COUNT, MIN and MAX
		{"0/4", "", "{0 4}"}, {" 3 / 4", "", "{3 4}"},
		{"4/4", "", "not a shard"}, {"-1/4", "", "not a shard"}, {"0/0", "", "not a shard"}, {"2", "", "not a shard"}, {"slurm/0", "0", "not a shard"},
		{"slurm", "", "is not set"}, {"Slurm", "2 4 0 3", "{2 4}"}, {"slurm", "2 4", "{2 4}"}, {"slurm", "4 4 1 4", "{0 4}"},
		{"slurm", "2 1 2 2", "slurm/N"}, {"slurm", "0 1 0 0", "slurm/N"}, {"slurm", "0 2 0 3", "slurm/N"},
		{"slurm/4", "2 1 2 2", "{2 4}"}, {"slurm/4", "5 1 5 5", "not one of 4"},
	} {
		env := map[string]string{}
		for i, value := range strings.Fields(test.array) {
			env["SLURM_ARRAY_TASK_"+[]string{"ID", "COUNT", "MIN", "MAX"}[i]] = value
		}
		if got := fmt.Sprint(ParseShard(test.text, func(name string) string { return env[name] })); !strings.Contains(got, test.want) {
			t.Errorf("%v: got %s", test, got)
		}
	}
}

func TestShardsShareACap(t *testing.T) {
	if got := new(fixture).study(t, Plan{Cap: Cap{1000, 10}, Shard: Shard{1, 4}}, "a").Cap; got != (Cap{250, 2.5}) {
		t.Errorf("got %v", got)
	}
}

func TestOverride(t *testing.T) {
	for override, want := range map[string]string{
		"tier Hard":        "[map[genes:[30] tier:[Hard]]]",
		"tier medium hard": "[map[tier:[medium]] map[genes:[30] tier:[hard]]]",
		"tier easy":        "[map[tier:[easy]] map[genes:[30] tier:[easy]]]",
		"genes 30":         "[map[genes:[30] tier:[medium]] map[genes:[30] tier:[hard]]]",
		"mode disease":     "[map[mode:[disease] tier:[medium]] map[genes:[30] mode:[disease] tier:[hard]]]",
	} {
		plan, words := Plan{Grids: []world.Grid{{"tier": {"medium"}}, {"tier": {"hard"}, "genes": {"30"}}}}, strings.Fields(override)
		if plan.Override(words[0], words[1:]); fmt.Sprint(plan.Grids) != want {
			t.Errorf("%s: got %v", override, plan.Grids)
		}
	}
}
