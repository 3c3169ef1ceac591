//go:build linux

package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"luca/internal/lucatest"
)

// A rollout is one client of an OpenEnv server.
type rollout struct {
	conn  *websocket.Conn
	genes []gjson.Result
	reply bytes.Buffer
}

func (r *rollout) dial(ctx context.Context, base string) (err error) {
	r.conn, _, err = websocket.Dial(ctx, base+"/ws", nil) //nolint:bodyclose // the connection owns it
	return err
}

// send fails unless the reply holds what is wanted.
func (r *rollout) send(message, wanted string) ([]byte, error) {
	if err := r.conn.Write(context.Background(), websocket.MessageText, []byte(message)); err != nil {
		return nil, err
	}
	_, reader, err := r.conn.Reader(context.Background())
	if r.reply.Reset(); err == nil {
		_, err = r.reply.ReadFrom(reader)
	}
	reply := r.reply.Bytes()
	if err == nil && !bytes.Contains(reply, []byte(wanted)) {
		err = fmt.Errorf("%s got %s", message, reply)
	}
	return reply, err
}

func (r *rollout) call(tool, arguments, wanted string) ([]byte, error) {
	return r.send(`{"type":"step","data":{"type":"call_tool","tool_name":"`+tool+`","arguments":`+arguments+`}}`, wanted)
}

func (r *rollout) reset(seed int) error {
	if _, err := r.send(fmt.Sprintf(`{"type":"reset","data":{"seed":%d}}`, seed), `"prompt"`); err != nil {
		return err
	}
	info, err := r.call("get_organism_info", "{}", `"gene_names"`)
	r.genes = gjson.GetBytes(info, "data.observation.result.data.gene_names").Array()
	return err
}

func nthExperiment(genes []gjson.Result, n int) string {
	return `{"interventions":[{"target":` + genes[n%len(genes)].Raw + `,"type":"` + []string{"BLOCK", "BOOST"}[n/len(genes)%2] + `"}]}`
}

func (r *rollout) experiment(n int) error {
	_, err := r.call("run_experiment", nthExperiment(r.genes, n), `"phenotypes"`)
	return err
}

func (r *rollout) end() error {
	_, err := r.call("end_episode", "{}", `"scores"`)
	return err
}

// eachRollout runs a step for n rollouts, at most width at once.
func eachRollout(b *testing.B, n, width int, step func(i int) error) {
	var group errgroup.Group
	group.SetLimit(width)
	for i := range n {
		group.Go(func() error { return step(i) })
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
}

// defaultBudget is that of an organism of 20 genes.
const defaultBudget = 31

// BenchmarkServeSockets holds every episode open at once, spends each one's
// whole budget, and stores them all. Any failure fails it.
func BenchmarkServeSockets(b *testing.B) {
	for _, n := range []int{256, 16384} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			server, rollouts := lucatest.Serve(b, b.TempDir()), make([]rollout, n)
			b.ResetTimer()
			eachRollout(b, n, 256, func(i int) error {
				if err := rollouts[i].dial(b.Context(), server.OpenEnv["organism"]); err != nil {
					return err
				}
				return rollouts[i].reset(i)
			})
			eachRollout(b, n, n, func(i int) (err error) {
				for step := 0; step < defaultBudget && err == nil; step++ {
					err = rollouts[i].experiment(step)
				}
				return err
			})
			_, status := server.Ask(b, "GET", "/v1/status", "")
			b.ReportMetric(gjson.Get(status, "episodes").Float(), "open-at-once")
			b.ReportMetric(gjson.Get(status, "memory_bytes").Float()/(1<<20), "counted-MB")
			eachRollout(b, n, n, func(i int) error {
				defer rollouts[i].conn.CloseNow()
				return rollouts[i].end()
			})
			state := server.Stop()
			b.ReportMetric(peakMB(state), "peak-MB")
			b.ReportMetric(cpuSeconds(state), "cpu-s")
		})
	}
}

// stepsPerSecond lets 256 clients play rounds for a while, each of which makes some steps.
func stepsPerSecond(b *testing.B, base string, round func(r *rollout, n int) (steps int, err error)) (rate, total float64) {
	rollouts := make([]rollout, 256)
	eachRollout(b, len(rollouts), len(rollouts), func(i int) error { return rollouts[i].dial(b.Context(), base) })
	var rounds, steps atomic.Int64
	start := time.Now()
	eachRollout(b, len(rollouts), len(rollouts), func(i int) error {
		defer rollouts[i].conn.CloseNow()
		for time.Since(start) < 6*time.Second {
			made, err := round(&rollouts[i], int(rounds.Add(1)))
			if steps.Add(int64(made)); err != nil {
				return err
			}
		}
		return nil
	})
	return float64(steps.Load()) / time.Since(start).Seconds(), float64(steps.Load())
}

// BenchmarkServeAgainstOpenEnv gives both servers the same clients. The stock
// one only steps an environment that does nothing. Ours also generates and scores
// an organism for every 33 steps, of which 31 are experiments.
func BenchmarkServeAgainstOpenEnv(b *testing.B) {
	stock := exec.CommandContext(b.Context(), lucatest.Python(b, "openenv"), "testdata/idle_openenv.py")
	stdout, err := stock.StdoutPipe()
	if err == nil {
		err = stock.Start()
	}
	var url string
	if err == nil {
		_, err = fmt.Fscanln(stdout, &url)
	}
	if err != nil {
		b.Fatal(err)
	}
	theirs, stockSteps := stepsPerSecond(b, url, func(r *rollout, _ int) (int, error) {
		_, err := r.send(`{"type":"step","data":{}}`, `"observation"`)
		return 1, err
	})
	_ = stock.Process.Kill()
	_ = stock.Wait()

	b.ReportMetric(theirs, "stock-steps/s")
	b.ReportMetric(cpuSeconds(stock.ProcessState)/stockSteps*1e6, "stock-cpu-µs/step") // its start included
	for name, flag := range map[string]string{"storing": "--db=luca.db", "no-store": "--no-store"} {
		server := lucatest.Serve(b, b.TempDir(), flag)
		ours, steps := stepsPerSecond(b, server.OpenEnv["organism"], playRound)
		b.ReportMetric(ours, name+"-steps/s")
		b.ReportMetric(ours/theirs, name+"-times")
		b.ReportMetric(cpuSeconds(server.Stop())/steps*1e6, name+"-cpu-µs/step")
	}
}

func playRound(r *rollout, seed int) (steps int, err error) {
	err = r.reset(seed)
	for step := 0; step < defaultBudget && err == nil; step++ {
		err = r.experiment(step)
	}
	if err == nil {
		err = r.end()
	}
	return defaultBudget + 2, err
}

// BenchmarkServeCall times experiments made one after another by one client.
func BenchmarkServeCall(b *testing.B) {
	const calls = 1000
	for _, route := range []string{"http", "mcp"} {
		for _, genes := range []int{20, 1280} {
			b.Run(fmt.Sprintf("%s/genes=%d", route, genes), func(b *testing.B) {
				server := lucatest.Serve(b, b.TempDir())
				_, url := server.Open(b, fmt.Sprintf(`{"seed": 0, "genes": %d, "budget": %d}`, genes, calls))
				call := func(tool, arguments string) string {
					_, reply := lucatest.Request(b, "POST", url+"/tools/"+tool, arguments)
					return reply
				}
				if route == "mcp" {
					call = mcpCaller(b, url+"/mcp")
				}
				names := gjson.Get(call("get_organism_info", "{}"), "gene_names").Array()
				b.ResetTimer()
				for n := range calls {
					if reply := call("run_experiment", nthExperiment(names, n)); !strings.Contains(reply, `"phenotypes"`) {
						b.Fatal(reply)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/calls, "µs/call")
				b.ReportMetric(cpuSeconds(server.Stop())/calls*1e6, "server-cpu-µs/call")
			})
		}
	}
}

func mcpCaller(b *testing.B, url string) func(tool, arguments string) string {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), &mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { session.Close() })
	return func(tool, arguments string) string {
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			b.Fatal(err)
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
}
