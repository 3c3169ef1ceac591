package pool

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"luca/audit"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
	"luca/world/circuit"
	"luca/world/organism"
)

func newPool() *Pool {
	worlds := map[string]world.World{"": organism.World{}, "circuit": circuit.World{}}
	return New(Config{Limits: DefaultLimits, World: func(name string) (world.World, error) { return worlds[name], nil }})
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// The memory limit is only as good as its estimate.
func TestCountedMemoryCoversWhatEpisodesHold(t *testing.T) {
	for _, request := range []Request{
		{World: "circuit"},
		{Settings: world.Settings{"mode": "disease", "tier": "hard"}},
		{Settings: world.Settings{"genes": "640"}},
		{Settings: world.Settings{"genes": "160", "rules": "published", "tier": "easy"}},
	} {
		pool := newPool()
		open := func(n int) {
			for seed := range int64(n) {
				request.Seed = &seed
				session, err := pool.Open(t.Context(), request)
				for i := 0; i < 8 && err == nil; i++ {
					_, err = session.Call("run_experiment", []byte(`{"interventions": []}`))
				}
				if err != nil {
					t.Fatal(err)
				}
			}
		}
		open(1)
		held, counted := -heap(), -pool.Load().Memory
		open(4)
		held, counted = held+heap(), counted+pool.Load().Memory
		if t.Logf("%v: %d held, %d counted", request.Settings, held, counted); counted < held || counted > 8*held {
			t.Fail()
		}
		runtime.KeepAlive(pool)
	}
}

func TestEveryAdmittedEpisodeCanSpendItsBudget(t *testing.T) {
	const limit = 4 << 20
	pool := New(Config{Limits: Limits{Episodes: 1000, Memory: limit}, World: world.Find})
	var sessions []*Session
	for {
		session, err := pool.Open(t.Context(), Request{Seed: new(int64(0))})
		if err != nil {
			break
		}
		sessions = append(sessions, session)
	}
	for range 31 {
		for _, session := range sessions {
			reply, err := session.Call(organism.ToolExperiment, []byte(`{"interventions": []}`))
			if _, measured := reply.Result.(organism.Measurement); !measured || pool.Load().Memory > limit {
				t.Fatalf("one got %s, %v, with %+v", reply.JSON, err, pool.Load())
			}
		}
	}
	if len(sessions) < 100 {
		t.Errorf("only %d were admitted", len(sessions))
	}
}

func TestConcurrentCallsAreAllStoredWhileTheyAreSwapped(t *testing.T) {
	stored := make(chan *record.Record, 1)
	pool := New(Config{Limits: Limits{Episodes: 1, Memory: 32 << 10}, World: world.Find, Store: func(r *record.Record) error {
		if r.Status.Final() {
			stored <- r
		}
		return nil
	}})
	session, err := pool.Open(t.Context(), Request{World: "circuit"})
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for j := range 20 {
				_, _ = session.Call(fmt.Sprint(i, "-", j), []byte(strings.Repeat("1", 1000)))
			}
			if n := len(session.Calls()); n < 20 {
				t.Errorf("it has only %d calls", n)
			}
		})
	}
	group.Wait()
	if _, err := session.End(nil); err != nil {
		t.Fatal(err)
	}
	r, tools := <-stored, map[string]bool{}
	for _, call := range r.Calls {
		tools[call.Tool] = true
	}
	if len(r.Calls) != 160 || len(tools) != 160 || r.Measures[record.RefusedCalls] != 160 || pool.swap.size == 0 {
		t.Errorf("%d calls of %d tools, %v, after %d bytes were swapped", len(r.Calls), len(tools), r.Measures, pool.swap.size)
	}
}

// Once memory is short, what an agent sends neither ends its episode nor stays in memory.
func TestNoToolTakesAnEpisodePastTheMemoryLimit(t *testing.T) {
	const limit = 1 << 20
	long := []byte(`{"text": "` + strings.Repeat("x", 256<<10) + `"}`)
	for _, w := range world.All() {
		pool := New(Config{Limits: Limits{Episodes: 1, Memory: limit}, World: world.Find})
		session, err := pool.Open(t.Context(), Request{World: w.About().Name})
		held := -heap()
		for i := 0; i < 24 && err == nil; i++ {
			tools := w.About().Tools
			_, err = session.Call(tools[i%len(tools)].Name, long)
		}
		if held += heap(); err != nil || session.Ended() || held > limit || pool.Load().Memory > limit {
			t.Errorf("%s: %d bytes are held, and %d counted: %v", w.About().Name, held, pool.Load().Memory, err)
		}
	}
}

func TestSeedsAreUnguessableUnlessGiven(t *testing.T) {
	pool, seen := newPool(), map[string]int{}
	for _, request := range []Request{{}, {}, {Seed: new(int64(0))}, {Seed: new(int64(0))}, {Seed: new(int64(0)), Split: "train"}} {
		session, err := pool.Open(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		info, _ := session.Call(organism.ToolInfo, nil)
		seen[string(info.JSON)]++
	}
	if len(seen) != 4 {
		t.Errorf("five requests gave %d organisms", len(seen))
	}
}

func TestSkippedInstanceIsRefusedWithoutItsSeed(t *testing.T) {
	pool := newPool()
	for seed := int64(770000); seed < 770200; seed++ {
		_, err := pool.Open(t.Context(), Request{Seed: &seed, Settings: world.Settings{"variant": "backwards", "tier": "hard", "mode": "disease", "genes": "10"}})
		if failure, failed := errors.AsType[Error](err); failed {
			if failure.Code != Skipped || strings.Contains(failure.Message, fmt.Sprint(seed)) || pool.Load().Episodes != int(seed-770000) {
				t.Errorf("%+v, with %+v", failure, pool.Load())
			}
			return
		}
	}
	t.Error("no instance was skipped")
}

// counted is a world that counts the instances that it draws.
type counted struct {
	world.World
	world.Condition
	draws *atomic.Int32
}

func (c counted) Configure(settings world.Settings, file []byte) (_ world.Condition, err error) {
	c.Condition, err = c.World.Configure(settings, file)
	return c, err
}

func (c counted) Open(ctx context.Context, key world.Key) (world.Episode, error) {
	c.draws.Add(1)
	return c.Condition.Open(ctx, key)
}

func TestRolloutsOfASeedShareOneInstanceWhileTheyLast(t *testing.T) {
	w := counted{World: organism.World{}, draws: new(atomic.Int32)}
	pool := New(Config{Limits: DefaultLimits, World: func(string) (world.World, error) { return w, nil }})
	var group sync.WaitGroup
	sessions, readings := make([]*Session, 8), make([]string, 8)
	for i := range sessions {
		group.Go(func() {
			sessions[i], _ = pool.Open(t.Context(), Request{Seed: new(int64(i % 2))})
			heap()
			reply, _ := sessions[i].Call(organism.ToolExperiment, []byte(`{"interventions": []}`))
			readings[i] = string(reply.JSON)
		})
	}
	group.Wait()
	if w.draws.Load() != 2 || readings[0] != readings[6] || readings[0] == readings[1] {
		t.Errorf("%d draws gave %q", w.draws.Load(), readings)
	}
	for _, session := range sessions {
		_, _ = session.End(nil)
	}
	heap()
	if _, err := pool.Open(t.Context(), Request{Seed: new(int64(0))}); err != nil || w.draws.Load() != 3 {
		t.Errorf("the instance was kept after its last rollout: %v", err)
	}
}

func TestJournalIsNotPlayedOnAnotherInstance(t *testing.T) {
	db := newDB(t)
	restart := func(secret episode.Secret) (*Pool, error) {
		pool := New(Config{Limits: DefaultLimits, World: world.Find, Secret: secret, Store: db.PutRepeat, Journal: db})
		return pool, pool.Restore(t.Context())
	}
	pool, _ := restart(episode.Secret{})
	request := Request{Journal: true, Opening: organism.ToolInfo}
	played, _ := pool.Open(t.Context(), request)
	untouched, _ := pool.Open(t.Context(), request)
	_, _ = played.Call(organism.ToolExperiment, []byte(`{"interventions": []}`))
	if played.Discard() == nil || untouched.Discard() != nil || pool.Close() != nil {
		t.Error("only an untouched episode can be discarded")
	}

	secret, _ := episode.NewSecret("another")
	if pool, err := restart(secret); err == nil || len(pool.Journaled()) > 0 {
		t.Errorf("under another secret: %v", err)
	}
	pool, err := restart(episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if open := pool.Journaled(); len(open) != 1 || open[0].Key != played.Key || len(open[0].Calls()) != 2 {
		t.Errorf("restored %v", open)
	}
}

// BenchmarkFork copies an episode in which half of the budget is spent, and discards the copy.
func BenchmarkFork(b *testing.B) {
	for _, name := range world.Names() {
		b.Run(name, func(b *testing.B) {
			pool := New(Config{Limits: DefaultLimits, World: world.Find})
			parent, err := pool.Open(b.Context(), Request{World: name, Split: "train", Seed: new(int64(0))})
			for err == nil && parent.live.Spent() < parent.Brief().Budget/2 {
				var advice audit.Advice
				if advice, err = parent.ExpertCall(b.Context()); err == nil {
					_, err = parent.Call(advice.Tool, advice.Arguments)
				}
			}
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				forks, err := parent.Fork(1)
				if err != nil || forks[0].Discard() != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEpisodePlayedOnOneServerIsNotIdleOnAnother(t *testing.T) {
	db := newDB(t)
	config := Config{Limits: DefaultLimits, World: world.Find, Store: db.PutRepeat, Journal: db}
	first, second := New(config), New(config)
	defer first.Close()
	defer second.Close()
	played, err := first.Open(t.Context(), Request{Journal: true})
	if err := errors.Join(err, second.Restore(t.Context())); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if reply, err := played.Call(organism.ToolInfo, nil); err != nil || reply.Done {
			t.Fatal(reply, err)
		}
		second.Journaled()[0].expire()
	}
	if status, _ := db.Status(played.ID); status.Final() {
		t.Error("the other server ended it")
	}
}

func newDB(t *testing.T) *store.DB {
	db, err := store.Create(filepath.Join(t.TempDir(), "luca.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}
