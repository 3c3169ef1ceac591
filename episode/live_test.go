package episode_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
	"luca/world/organism"
)

func begin(t *testing.T, secret episode.Secret) (*episode.Env, *episode.Live) {
	t.Helper()
	env, err := episode.NewEnv(organism.World{}, nil, nil, "", secret)
	if err != nil {
		t.Fatal(err)
	}
	live, err := env.Start(t.Context(), "id", env.Group("agent", nil), 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return env, live
}

func TestWhoseFaultItIsDecidesTheStatus(t *testing.T) {
	for want, reason := range map[string]error{
		"scored stopped": nil,
		"scored crashed": fmt.Errorf("wrapped: %w", agent.Stop{Ending: "crashed"}),
		"error error":    errors.New("the provider is down"),
	} {
		env, live := begin(t, episode.Secret{})
		r, _ := live.Play(t.Context(), agent.Func(func(_ context.Context, e agent.Episode) error {
			if _, exposed := e.(interface{ End(error) *record.Record }); exposed {
				t.Error("an agent can reach the record")
			}
			e.Call(organism.ToolInfo, nil)
			return reason
		}))
		if got := string(r.Status) + " " + r.Ending; got != want || (r.Scores == nil) != (r.Status == record.Failed) || env.Verify(t.Context(), r) != nil {
			t.Errorf("got %s with %v, want %s", got, r.Scores, want)
		}
	}
}

func TestAnEndlessAgentIsStoppedAndScored(t *testing.T) {
	env, live := begin(t, episode.Secret{})
	for !live.Call("nothing", nil).Done {
		continue
	}
	live.Call(organism.ToolInfo, nil)
	r := live.End(errors.New("too late to matter"))
	if r.Status != record.Scored || r.Ending != record.EndingCallLimit || len(r.Calls) != episode.MaxCalls(31) || env.Verify(t.Context(), r) != nil {
		t.Errorf("got %s, %s after %d calls", r.Status, r.Ending, len(r.Calls))
	}
}

func TestOversizedArgumentsAreRefusedAndNotKept(t *testing.T) {
	env, live := begin(t, episode.Secret{})
	reply := live.Call(organism.ToolHypothesis, fmt.Appendf(nil, `{"text":"%s"}`, bytes.Repeat([]byte("a"), episode.MaxArguments)))
	_, size := live.Size()
	if !bytes.Contains(reply.JSON, []byte("over the limit of 4 MiB")) || size > 1000 || env.Verify(t.Context(), live.End(nil)) != nil {
		t.Errorf("got %s, and kept %d bytes", reply.JSON, size)
	}
}

func TestVerifyCatchesTampering(t *testing.T) {
	for part, tamper := range map[string]func(*record.Record){
		"scores": func(r *record.Record) { r.Scores["composite"] = 1 },
		"call 1": func(r *record.Record) {
			r.Calls[0].Result = bytes.Replace(r.Calls[0].Result, []byte("0."), []byte("1."), 1)
		},
		"truth": func(r *record.Record) { r.Truth = []byte("{}") },
	} {
		env, live := begin(t, episode.Secret{})
		live.Call(organism.ToolExperiment, []byte(`{"G001":"BLOCK"}`))
		r := live.End(nil)
		tamper(r)
		if err := env.Verify(t.Context(), r); err == nil || !strings.HasSuffix(err.Error(), part) {
			t.Errorf("tampering with %s gave %v", part, err)
		}
	}
}

func TestAPrivateRecordNeedsItsSecret(t *testing.T) {
	secret, err := episode.NewSecret("one phrase")
	if err != nil {
		t.Fatal(err)
	}
	_, live := begin(t, secret)
	r := live.End(nil)
	if _, err := episode.EnvOf(r, episode.Secret{}); err == nil || !strings.Contains(err.Error(), "set LUCA_SECRET") {
		t.Errorf("without the secret: %v", err)
	}
	if env, err := episode.EnvOf(r, secret); err != nil || env.Verify(t.Context(), r) != nil {
		t.Errorf("with the secret: %v", err)
	}
}

// fragile is a world whose referee panics at a call of the tool "bug".
type fragile struct {
	world.World
	world.Condition
	world.Episode
}

func (f fragile) Configure(settings world.Settings, file []byte) (_ world.Condition, err error) {
	f.Condition, err = f.World.Configure(settings, file)
	return f, err
}

func (f fragile) Open(ctx context.Context, key world.Key) (_ world.Episode, err error) {
	f.Episode, err = f.Condition.Open(ctx, key)
	return f, err
}

func (f fragile) Call(tool string, arguments json.RawMessage) world.Reply {
	if tool == "bug" {
		panic("the referee's bug")
	}
	return f.Episode.Call(tool, arguments)
}

func TestAPanicEndsOneEpisodeAndCountsAgainstItsOwner(t *testing.T) {
	env, err := episode.NewEnv(fragile{World: organism.World{}}, nil, nil, "", episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	for want, player := range map[string]agent.Agent{
		"scored crashed panic: the agent's bug, in luca/episode_test.": agent.Func(func(context.Context, agent.Episode) error { panic("the agent's bug") }),
		"error error panic: the harness's bug": episode.HarnessFunc(func(context.Context, agent.Episode) (record.Notes, error) {
			panic("the harness's bug")
		}),
		"error error panic: the referee's bug": agent.Func(func(_ context.Context, e agent.Episode) error {
			if !e.Call("bug", nil).Done {
				t.Error("the episode went on")
			}
			return nil
		}),
	} {
		live, err := env.Start(t.Context(), "id", env.Group("agent", nil), 0, 0)
		if err != nil {
			t.Fatal(err)
		}
		var stored []string
		err = live.Keep(episode.Storage{Put: func(r *record.Record) error {
			stored = append(stored, fmt.Sprint(r.Status, " ", r.Ending, " ", r.Detail))
			return nil
		}})
		_, _ = live.Play(t.Context(), player)
		if live.End(nil); err != nil || len(stored) != 1 || !strings.HasPrefix(stored[0], want) {
			t.Errorf("stored %q, want %q", stored, want)
		}
	}
}

func TestHalfASurrogatePairExportsAsValidUnicodeAndReplays(t *testing.T) {
	env, live := begin(t, episode.Secret{})
	live.Call(organism.ToolHypothesis, []byte(`{"text":"\ud83e \udd80 \uD83E\uDD80 \\ud83e"}`))
	for _, arguments := range []string{`{"interventions":[["\ud83e"]]}`, `{"\ud83e\u0041":1}`, `["\ud83e"]`, `"\ud83e"`, `{"text":7,"x":"\ud83e`} {
		live.Call(organism.ToolExperiment, []byte(arguments))
	}
	stored := live.End(nil)
	text := stored.Export()
	if !bytes.Contains(text, []byte(`"\ufffd \ufffd \uD83E\uDD80 \\ud83e"`)) || regexp.MustCompile(`[^\\]\\ud83e`).Match(text) {
		t.Errorf("%s", text)
	}
	var exported record.Record
	if err := json.Unmarshal(text, &exported); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(env.Verify(t.Context(), stored), env.Verify(t.Context(), &exported)); err != nil || record.Difference(stored, &exported) != "" {
		t.Errorf("%v: they differ in %q", err, record.Difference(stored, &exported))
	}
}
