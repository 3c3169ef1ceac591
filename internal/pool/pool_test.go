package pool

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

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
