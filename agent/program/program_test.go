//go:build unix

package program

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"luca/agent"
	"luca/episode"
	"luca/internal/lucatest"
	"luca/record"
	"luca/world/organism"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func play(ctx context.Context, t *testing.T, p Program) *record.Record {
	t.Helper()
	env, err := episode.NewEnv(organism.World{}, nil, nil, "", episode.Secret{})
	check(t, err)
	live, err := env.Start(t.Context(), "id", env.Group("program", nil), 0, 0)
	check(t, err)
	var notes record.Notes
	r, _ := live.Play(ctx, agent.Func(func(ctx context.Context, e agent.Episode) (err error) {
		notes, err = p.PlayAndReport(ctx, e)
		return err
	}))
	r.Annotate(notes)
	return r
}

func TestWhoseFaultAnEndingIs(t *testing.T) {
	for _, c := range []struct {
		program      Program
		ending, says string
	}{
		{Program{Command: "true"}, "stopped", ""},
		{Program{Command: "echo first; echo oops >&2; exit 3"}, "crashed", "exit status 3: oops"},
		{Program{Command: "kill -9 $$"}, "crashed", "killed"},
		{Program{Command: "sleep 600", TimeLimit: 2 * time.Second}, "time_limit", "after 2s"},
		{Program{Command: "./no-such-program --flag"}, "error", "no-such-program"},
		{Program{Command: "./program_test.go"}, "error", "cannot start"},
		{Program{Command: "cat no-such-script.py"}, "error", "no-such-script.py"},
		{Program{Command: "cd .. && X=1 cat -u no-such-script.py"}, "error", "no-such-script.py"},
		{Program{Command: "cd ../../examples && sh -c 'false sweep.py' out.py"}, "crashed", "exit status 1"},
		{Program{Command: `echo "ModuleNotFoundError: No module named 'numpy'"; exit 1`}, "error", "numpy"},
		{Program{Argv: []string{"./no-such-program"}}, "error", "no-such-program"},
	} {
		r := play(t.Context(), t, c.program)
		if r.Ending != c.ending || !strings.Contains(r.Detail, c.says) || (r.Status == record.Scored) == (c.ending == "error") {
			t.Errorf("%+v: %s, %s: %s", c.program, r.Status, r.Ending, r.Detail)
		}
	}
}

// A child holds a named pipe open, whose reader sees the end only when the child has died.
func TestNoChildSurvives(t *testing.T) {
	for name, rest := range map[string]string{"shutdown": "wait", "exit": "exit"} {
		t.Run(name, func(t *testing.T) {
			pipe := filepath.Join(t.TempDir(), "pipe")
			check(t, syscall.Mkfifo(pipe, 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			died := make(chan error)
			go func() {
				file, err := os.Open(pipe)
				if name == "shutdown" {
					cancel()
				}
				if err == nil {
					_, err = io.ReadAll(file)
					err = errors.Join(err, file.Close())
				}
				died <- err
			}()
			r := play(ctx, t, Program{Command: "exec 3>'" + pipe + "'; sleep 3600 >/dev/null 2>&1 & " + rest})
			check(t, <-died)
			if (r.Status == record.Failed) != (name == "shutdown") {
				t.Errorf("it is %s", r.Status)
			}
		})
	}
}

func TestSecretsStayOut(t *testing.T) {
	const key = "sk-0123456789abcdefghijklmnop"
	t.Setenv("LUCA_SECRET", "private phrase")
	t.Setenv("LUCA_TOKEN", "the token")
	t.Setenv("SOME_API_KEY", key)
	r := play(t.Context(), t, Program{Command: `echo "${LUCA_SECRET-unset} ${LUCA_TOKEN-unset} $SOME_API_KEY private phrase"; exit 1`})
	if r.Output != "unset unset [redacted] [redacted]\n" || strings.Contains(r.Detail, key) {
		t.Errorf("%q, %q", r.Output, r.Detail)
	}
	r = play(t.Context(), t, Program{Argv: []string{lucatest.Python(t), "-c", `
import os, urllib.request as web
url = os.environ["LUCA_EPISODE_URL"]
web.urlopen(url + "/tools/submit_hypothesis", ('{"text": "%s"}' % os.environ["SOME_API_KEY"]).encode())
print(web.urlopen(url + "/end", b"").read().decode(), os.environ["LUCA_MCP_URL"] == url + "/mcp")
web.urlopen(url + "x")`}})
	if string(r.Calls[0].Arguments) != `{"text":"[redacted]"}` || r.Ending != "finished" ||
		!strings.Contains(r.Output, `"reward":0} True`) || !strings.Contains(r.Output, "404") {
		t.Errorf("%s", r.Export())
	}
}

func TestOutputIsBoundedAndHoldsNoPieceOfASecret(t *testing.T) {
	const secret = "SECRET-SECRET-XYZ"
	rapid.Check(t, func(t *rapid.T) {
		near := func(name string) string { return strings.Repeat(".", kept+rapid.IntRange(-40, 40).Draw(t, name)) }
		middle := strings.Repeat(".", rapid.SampledFrom([]int{0, 10, 6 * kept}).Draw(t, "middle"))
		text := "a" + near("head") + secret + middle + secret + near("tail") + "z"
		o, size := newOutput(secrets{secret}), rapid.IntRange(1000, 70000).Draw(t, "size")
		for piece := range slices.Chunk([]byte(text), size) {
			_, _ = o.Write(piece)
		}
		got := o.String()
		if strings.ContainsAny(got, secret) || len(got) > 2*kept+200 || got[0] != 'a' || got[len(got)-1] != 'z' {
			t.Fatalf("%d bytes: %s", len(got), strings.ReplaceAll(got, ".", ""))
		}
	})
}

func TestIdentityFollowsTheFilesThatAreRead(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FOLDER", "my agents")
	check(t, os.Mkdir("my agents", 0o755))
	for command, follows := range map[string]bool{
		`python3 "my agents/a.py" --fast`:       true,
		`python3 my\ agents/a.py;`:              true,
		`run --config='my agents/a.py'`:         true,
		`cd "my agents" && python3 a.py`:        true,
		`cd "my agents"; python3 -m a`:          true,
		`sh -c 'python3 "my agents/a.py" | wc'`: true,
		`python3 <"$FOLDER/a.py"`:               true,
		`run >> "my agents/a.py"`:               false,
		`python3 a.py`:                          false,
	} {
		var identities [2]string
		for i, content := range []string{"one", "two"} {
			err := os.WriteFile("my agents/a.py", []byte(content), 0o644)
			check(t, err)
			sources, err := ReadSources(Paths(command))
			check(t, err)
			identities[i] = sources.Identity()
		}
		if (identities[0] != identities[1]) != follows {
			t.Errorf("%s: %q", command, identities)
		}
	}
}

func TestExample(t *testing.T) {
	dir := t.TempDir()
	command := "exec:" + lucatest.Python(t) + " " + filepath.Join(lucatest.Root(), "examples", "sweep.py")
	lucatest.Run(t, dir, "run", "--agent", command, "--tier", "easy", "--mode", "healthy", "--seeds", "0")
	stored := gjson.Parse(lucatest.Run(t, dir, "export"))
	if stored.Get("ending").Str != "finished" || stored.Get("measures.refused_calls").Num != 0 || stored.Get("scores.prediction").Num == 0 ||
		!strings.Contains(stored.Get("output").Str, "composite") || stored.Get("agent_settings.files").Str == "" {
		t.Error(stored)
	}
}
