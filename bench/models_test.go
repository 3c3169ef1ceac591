//go:build linux

package bench

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"luca/internal/fakemodel"
	"luca/internal/lucatest"
	"luca/world"
	"luca/world/organism"
)

// BenchmarkModelsInFlight plays every episode at once, a call a turn, against a
// local server that shares the machine. The ideal time is one episode's waits.
func BenchmarkModelsInFlight(b *testing.B) {
	const latency, turns = 200 * time.Millisecond, 32
	// The stand-in's own garbage should not be charged to its client.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	for _, provider := range []string{"vllm", "anthropic", "openai"} {
		for _, episodes := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", provider, episodes), func(b *testing.B) {
				var asked atomic.Int64
				server := fakemodel.StartTrusting(b, func(r *fakemodel.Request) fakemodel.Reply {
					ready := time.After(latency)
					asked.Add(1)
					turn := turnOf(r.Body.Raw)
					call := fakemodel.Call{ID: fmt.Sprintf("%s%d_", idMark, turn+1), Name: organism.ToolExperiment}
					call.Arguments = fmt.Sprintf(`{"interventions":[{"target":"G%03d","type":"BLOCK"}]}`, turn%20+1)
					switch turn {
					case 0:
						call.Name, call.Arguments = organism.ToolInfo, "{}"
					case turns - 1:
						call.Name, call.Arguments = world.EndTool, "{}"
					}
					<-ready
					return fakemodel.Reply{Text: "I will block the next gene, and see what moves.", Calls: []fakemodel.Call{call}, Input: 3001 + 100*turn, Output: 50}
				})
				lucatest.Binary(b)
				for b.Loop() {
					asked.Store(0)
					cmd := lucatest.Command(b, b.TempDir(), "run", "--agent", provider+"/m", "--tier", "medium", "--mode", "healthy",
						"--seeds", fmt.Sprint("0-", episodes-1), "--concurrency", fmt.Sprint(episodes))
					cmd.Env = append(cmd.Env, server.Env()...)
					start := time.Now()
					lucatest.Output(b, cmd)
					b.ReportMetric(time.Since(start).Seconds()/(turns*latency).Seconds(), "x-ideal")
					b.ReportMetric(peakMB(cmd.ProcessState), "peak-MB")
					b.ReportMetric(cpuSeconds(cmd.ProcessState)*1e6/float64(episodes*turns), "CPU-µs/turn")
					if asked.Load() != int64(episodes*turns) {
						b.Fatalf("%d requests, want %d", asked.Load(), episodes*turns)
					}
				}
			})
		}
	}
}

// BenchmarkPythonTool times the wait between a reply and the next request, for a
// call of the python tool and for a call to the world, after the first of each.
func BenchmarkPythonTool(b *testing.B) {
	lucatest.Program(b, "bwrap")
	lucatest.Python(b, "numpy", "scipy")
	const turns = 100
	calls := [2]fakemodel.Call{
		{Name: organism.ToolInfo, Arguments: "{}"},
		{Name: "python", Arguments: `{"code":"import json, numpy, scipy.stats; numpy.save('x', numpy.random.rand(100)); len(json.load(open('readings.json')))"}`},
	}
	var waits [2][]float64
	var replied time.Time
	server := fakemodel.StartTrusting(b, func(r *fakemodel.Request) fakemodel.Reply {
		turn := turnOf(r.Body.Raw)
		if turn > 2 {
			waits[(turn-1)%2] = append(waits[(turn-1)%2], time.Since(replied).Seconds()*1000)
		}
		call := calls[turn%2]
		if turn == turns {
			call.Name = world.EndTool
		}
		call.ID = fmt.Sprintf("%s%d_", idMark, turn+1)
		time.Sleep(50 * time.Millisecond)
		replied = time.Now()
		return fakemodel.Reply{Calls: []fakemodel.Call{call}, Input: 3001 + 100*turn, Output: 50}
	})
	for b.Loop() {
		cmd := lucatest.Command(b, b.TempDir(), "run", "--agent", "vllm/m", "--tools", "python", "--tier", "medium", "--mode", "healthy", "--seeds", "0")
		cmd.Env = append(cmd.Env, server.Env()...)
		lucatest.Output(b, cmd)
	}
	for i, name := range []string{"world-median-ms", "python-median-ms"} {
		slices.Sort(waits[i])
		b.ReportMetric(waits[i][len(waits[i])/2], name)
	}
}

const idMark = "call_of_turn_"

// turnOf reads the number in the last call's id, to spare the server parsing the conversation.
func turnOf(body string) (turn int) {
	if i := strings.LastIndex(body[max(0, len(body)-4096):], idMark); i >= 0 {
		digits, _, _ := strings.Cut(body[max(0, len(body)-4096)+i+len(idMark):], "_")
		turn, _ = strconv.Atoi(digits)
	}
	return turn
}
