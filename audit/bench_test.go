//go:build unix

package audit_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"luca/audit"
	"luca/world"
	circuits "luca/world/circuit/plugin"
	"luca/world/organism/plugin"
	pathways "luca/world/pathway/plugin"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkStepReward reports the CPU time of a step reward on the reference's
// own experiments, with the tracker's start shared among them.
func BenchmarkStepReward(b *testing.B) {
	for name, s := range map[string]subject{
		"circuit":      newSubject(b, circuits.World{}, nil),
		"pathway":      newSubject(b, pathways.World{}, nil),
		"healthy":      newSubject(b, plugin.World{}, nil),
		"disease":      newSubject(b, plugin.World{}, world.Settings{"mode": "disease"}),
		"disease,hard": newSubject(b, plugin.World{}, world.Settings{"mode": "disease", "tier": "hard"}),
	} {
		b.Run(name, func(b *testing.B) {
			var spent time.Duration
			steps := 0.0
			for seed := int64(0); b.Loop(); seed++ {
				r := play(b, s.env, seed, s.reference())
				before := cpuTime()
				if _, err := audit.NewTracker(s.env, seed, s.env.Condition.Brief()).Rewards(b.Context(), r.Calls); err != nil {
					b.Fatal(err)
				}
				spent += cpuTime() - before
				for _, call := range r.Calls {
					if strings.HasPrefix(call.Tool, "run_experiment") || call.Tool == "test_rescue" {
						steps++
					}
				}
			}
			b.ReportMetric(spent.Seconds()*1000/steps, "cpu-ms/step")
			b.ReportMetric(0, "ns/op")
		})
	}
}
