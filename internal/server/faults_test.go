//go:build linux

package server

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"luca/internal/lucatest"
	"luca/internal/routes"
)

// started is luca serve as a process of its own.
func started(t *testing.T, dir string, args ...string) *fixture {
	return &fixture{Server: *lucatest.Serve(t, dir, args...)}
}

func (f *fixture) peakMiB(t *testing.T) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", f.Process.Pid))
	check(t, err)
	kilobytes, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1])
	check(t, err)
	t.Logf("the peak was %d MiB", kilobytes>>10)
	return kilobytes >> 10
}

// overhead is what the docs allow the process beside its limit, in MiB.
const overhead = 130

// The other tests of processes run while this one sleeps.
func TestSuspendedTimeIsNotHeldAgainstAProgram(t *testing.T) {
	t.Parallel()
	runs := make([]*exec.Cmd, 2)
	for code := range runs {
		runs[code], _ = runProgram(t, t.TempDir(), fmt.Sprint("until [ -d awake ]; do sleep 0.1; done; exit ", code), "--time-limit", "6s")
		check(t, runs[code].Process.Signal(syscall.SIGSTOP))
	}
	time.Sleep(6500 * time.Millisecond)
	for code, want := range [][2]string{{"scored", "stopped"}, {"error", "error"}} {
		run := runs[code]
		check(t, run.Process.Signal(syscall.SIGCONT))
		time.Sleep(200 * time.Millisecond)
		check(t, os.Mkdir(filepath.Join(run.Dir, "awake"), 0o755))
		_ = run.Wait()
		expect(t, lucatest.Run(t, run.Dir, "export"), "status", want[0], "ending", want[1])
	}
}

func TestStalledMessagesStayWithinTheLimit(t *testing.T) {
	t.Parallel()
	f := started(t, t.TempDir(), "--max-memory", "16")
	c := f.dial(t, "circuit", "")
	c.send("reset", "{}")
	_, url := f.Open(t, `{"world": "circuit"}`)
	var stalled []client
	for range 50 {
		stalled = append(stalled, f.dial(t, "circuit", ""))
	}
	bulk := []byte(strings.Repeat(" ", routes.MaxBody-100))
	for _, each := range stalled {
		message, err := each.Writer(t.Context(), websocket.MessageText)
		check(t, err)
		_, err = message.Write(bulk)
		check(t, err)
	}
	expect(t, c.call("end_episode", "{}"+string(bulk[100:])), "data.done", "true")
	expect(t, post(t, url+"/tools/end_episode", string(bulk)+"{}"), "done", "true")
	if f.peakMiB(t) > 16+overhead {
		t.Fail()
	}
}

func TestFloodedEpisodesAreScoredWithinTheLimit(t *testing.T) {
	t.Parallel()
	f := started(t, t.TempDir(), "--max-memory", "16")
	urls := make([]string, 3)
	for i := range urls {
		_, urls[i] = f.Open(t, "")
	}
	long := `{"text": "` + strings.Repeat("x", 1<<20) + `"}`
	for range 8 {
		for _, url := range urls {
			expect(t, post(t, url+"/tools/submit_hypothesis", long), "stored", "true")
		}
	}
	for _, url := range urls {
		expect(t, post(t, url+"/end", ""), "ending", "call_limit", "scores.earned", "0")
	}
	if f.peakMiB(t) > 16+overhead {
		t.Fail()
	}
}

func TestResumableEpisodeOutlivesItsServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	f := started(t, dir)
	id, url := f.Open(t, `{"resumable": true, "budget": 5, "measurement_cost": 0.25}`)
	path := strings.TrimPrefix(url, f.URL)
	info := post(t, url+"/tools/get_organism_info", "")
	f.Ask(t, "POST", "/v1/episodes/"+id+"/agent", `{"agent_settings": {"effort": "high"}}`)
	expect(t, post(t, url+"/tools/run_experiment", atRest), "budget_remaining", "4")
	f.Kill()
	expect(t, lucatest.Run(t, dir, "export"), "id", id, "status", "unfinished", "truth", "")

	f = started(t, dir)
	expect(t, post(t, f.URL+path+"/tools/get_organism_info", ""), "baseline_phenotypes", gjson.Get(info, "baseline_phenotypes").Raw)
	expect(t, post(t, f.URL+path+"/tools/run_experiment", atRest), "budget_remaining", "3")
	f.Stop()
	expect(t, lucatest.Run(t, dir, "export"), "status", "unfinished", "calls.#", "4")
	lucatest.Run(t, dir, "verify")

	f = started(t, dir)
	expect(t, post(t, f.URL+path+"/end", ""), "reward", "-0.5")
	f.Kill()
	expect(t, post(t, started(t, dir).URL+path+"/tools/run_experiment", atRest), "code", "not_found")
	expect(t, lucatest.Run(t, dir, "export"), "..#", "1", "id", id, "status", "scored", "repeat", "0", "agent_settings.effort", "high")
}

func TestKilledServersEpisodesAreCountedAndNotScored(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	f := started(t, dir)
	f.Open(t, `{"agent": "untouched"}`)
	_, url := f.Open(t, `{"agent": "http"}`)
	post(t, url+"/tools/run_experiment", atRest)
	c := f.dial(t, "organism", "")
	c.send("reset", `{"agent": "socket"}`)
	c.call("run_experiment", atRest)
	awaitExport(t, dir, 2)
	f.Kill()
	expect(t, lucatest.Run(t, dir, "export"), "..#.status", `["unfinished","unfinished"]`, `..#(agent=="socket").ending`, "unfinished", `..#(agent=="http").ending`, "unfinished")
	lucatest.Run(t, dir, "verify")
}

func awaitExport(t *testing.T, dir string, records int) {
	t.Helper()
	eventually(t, "the records were stored", func() bool {
		output, _ := lucatest.Command(t, dir, "export").Output() // which may refuse an empty database
		return strings.Count(string(output), "\n") == records
	})
}

func TestKilledRunsProgramIsCountedAndPlayedAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run, pid := runProgram(t, dir, "[ -d again ] || exec sleep 60")
	defer syscall.Kill(pid, syscall.SIGKILL) //nolint:errcheck // it may have gone
	awaitExport(t, dir, 1)
	check(t, run.Process.Kill())
	_ = run.Wait()
	expect(t, lucatest.Run(t, dir, "export"), "status", "unfinished")
	lucatest.Run(t, dir, "verify")
	check(t, errors.Join(os.Mkdir(filepath.Join(dir, "again"), 0o755), os.Remove(filepath.Join(dir, "pid"))))
	lucatest.Run(t, dir, run.Args[1:]...)
	expect(t, lucatest.Run(t, dir, "export"), "..#", "1", "status", "scored")
}

func TestQuittersAreCounted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	play := func(seed string, tools ...string) {
		cmd := lucatest.Command(t, dir, "mcp", "--world", "circuit", "--seed", seed, "--agent", "quitter")
		session := connect(t, &mcp.CommandTransport{Command: cmd})
		for _, tool := range tools {
			overMCP(t, session)(tool, "{}")
		}
		if seed == "3" {
			check(t, cmd.Process.Kill())
		}
		session.Close()
	}
	play("0", "end_episode")
	play("1", "observe_initial")
	play("2")
	play("3", "observe_initial")
	lucatest.Run(t, dir, "merge", "luca.db", "--db", "merged.db")
	expect(t, lucatest.Run(t, dir, "export", "--db", "merged.db"),
		"..#.status", `["scored","unfinished","unfinished","unfinished"]`, "..1.calls.#", "1", "..3.agent_settings.client", "test")
	if report := lucatest.Run(t, dir, "report"); !strings.Contains(report, "unfinished") {
		t.Error(report)
	}
	lucatest.Run(t, dir, "verify")
	lucatest.Run(t, dir, "mcp", "--world", "circuit", "--seed", "2", "--agent", "quitter", "--end")
	expect(t, lucatest.Run(t, dir, "export"), "..#", "4", "..2.status", "scored", "..2.agent_settings.client", "test")
}

func TestStdioEndsOnOneSignalDuringCalls(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for attempt := range 8 {
		cmd := lucatest.Command(t, dir, "mcp", "--world", "circuit", "--repeat", fmt.Sprint(attempt))
		in, err := cmd.StdinPipe()
		check(t, err)
		out, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":"first","method":"initialize","params":{"protocolVersion":"2025-06-18"}}`)
		for id := range 300 {
			fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"observe_initial"}}`+"\n", id)
		}
		replies := bufio.NewReader(out)
		for range 2 + attempt {
			_, err := replies.ReadString('\n')
			check(t, err)
		}
		check(t, cmd.Process.Signal(syscall.SIGTERM))
		hung := time.AfterFunc(20*time.Second, func() { _ = cmd.Process.Kill() })
		_, _ = io.Copy(io.Discard, replies)
		check(t, cmd.Wait())
		hung.Stop()
	}
}

// runProgram starts a run of a shell script, and returns when that has begun, with its process id.
func runProgram(t *testing.T, dir, script string, args ...string) (run *exec.Cmd, pid int) {
	run = lucatest.Command(t, dir, append([]string{"run", "--world", "circuit", "--seeds", "0", "--agent", "exec:echo $$ > pid; " + script}, args...)...)
	check(t, run.Start())
	eventually(t, "the program started", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return run, pid
}

func TestHangUpStopsARunsPrograms(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("under nohup, which luca inherits and honours")
	}
	dir := t.TempDir()
	run, pid := runProgram(t, dir, "exec sleep 60")
	check(t, run.Process.Signal(syscall.SIGHUP))
	_ = run.Process.Signal(syscall.SIGHUP)
	_ = run.Wait()
	if syscall.Kill(pid, syscall.SIGKILL) == nil {
		t.Fatal("the program outlived the run")
	}
	expect(t, lucatest.Run(t, dir, "export"), "status", "error", "ending", "interrupted")
}

func TestFirstFormatsOpenEpisodeIsCounted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sample, err := os.ReadFile(filepath.Join(lucatest.Root(), "cmd/luca/testdata/format-1-in-progress.db"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "luca.db"), sample, 0o644))
	noted := func(args ...string) bool {
		output, err := lucatest.Command(t, dir, args...).CombinedOutput()
		check(t, err)
		return strings.Contains(string(output), "Unfinished episodes of an earlier `luca mcp`: 1.")
	}
	if !noted("report") || !noted("export") || !noted("merge", "luca.db", "--db", "merged.db") {
		t.Error("it went unmentioned")
	}
	lucatest.Run(t, dir, "mcp", "--agent", "desktop", "--world", "circuit")
	if expect(t, lucatest.Run(t, dir, "export", "--status", "unfinished"), "agent", "desktop", "calls.0.tool", "run_experiment"); noted("report") {
		t.Error("it is counted twice")
	}
}
