package llm_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"luca/agent"
	"luca/agent/llm"
	"luca/agent/llm/provider"
	"luca/episode"
	"luca/internal/fakemodel"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

type (
	reply = fakemodel.Reply
	call  = fakemodel.Call
)

// A model for each adapter.
const (
	viaChat      = "vllm/m"
	viaMessages  = "anthropic/m"
	viaResponses = "openai/m"
)

var adapters = []string{viaChat, viaMessages, viaResponses}

const block = `{"interventions":[{"target":"G001","type":"BLOCK"}]}`

// calls is an ordinary reply.
func calls(list ...call) reply { return reply{Calls: list, Input: 100, Output: 10} }

func experiment(arguments string) reply {
	return calls(call{ID: "c1", Name: organism.ToolExperiment, Arguments: arguments})
}

func says(text string) reply { return reply{Text: text, Input: 100, Output: 10} }

// with changes a reply.
func with(r reply, change func(*reply)) reply {
	change(&r)
	return r
}

// edited replaces text in the reply as it is sent.
func edited(r reply, pairs ...string) reply {
	r.Edit = func(text string) string {
		for i := 0; i < len(pairs); i += 2 {
			if !strings.Contains(text, pairs[i]) {
				panic(pairs[i] + " is not in " + text)
			}
			text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
		}
		return text
	}
	return r
}

// memory is a journal.
type memory struct {
	entries  [][]byte
	allowed  int // requests, if not zero
	warnings []string
}

var errSpent = errors.New("no more requests")

func (m *memory) Entries() ([][]byte, error) { return slices.Clone(m.entries), nil }
func (m *memory) Warn(kind, _ string)        { m.warnings = append(m.warnings, kind) }

func (m *memory) Reserve(record.Usage) (func(), error) {
	if m.allowed > 0 && len(m.entries) >= m.allowed {
		return nil, errSpent
	}
	return func() {}, nil
}

func (m *memory) Append(entry []byte, _ record.Usage) error {
	m.entries = append(m.entries, entry)
	return nil
}

// A rig is a model behind a local server, on an easy organism.
type rig struct {
	t       *testing.T
	model   provider.Model
	env     *episode.Env
	journal *memory

	mu       sync.Mutex
	requests []*fakemodel.Request
}

func getenv(variables []string) func(string) string {
	return func(name string) (value string) {
		for _, variable := range variables {
			if rest, ok := strings.CutPrefix(variable, name+"="); ok {
				value = rest
			}
		}
		return value
	}
}

func env(t *testing.T, settings world.Settings) *episode.Env {
	t.Helper()
	s, err := episode.NewEnv(organism.World{}, settings, nil, "", episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newRig(t *testing.T, name string, settings llm.Settings, model func(*fakemodel.Request) reply) *rig {
	t.Helper()
	r := &rig{t: t, journal: new(memory), env: env(t, world.Settings{"tier": "easy"})}
	server := fakemodel.Start(t, func(request *fakemodel.Request) reply {
		r.mu.Lock()
		r.requests = append(r.requests, request)
		r.mu.Unlock()
		return model(request)
	})
	quick := llm.Settings{"retry_wait": "0.001", "retries": "2"}
	maps.Copy(quick, settings)
	var err error
	r.model, err = (&provider.Directory{Getenv: getenv(server.Env())}).Find(name, quick)
	if err = cmp.Or(err, r.model.Unready); err != nil {
		t.Fatal(err)
	}
	return r
}

// script gives its replies in turn, and then ends the episode.
func script(replies ...reply) func(*fakemodel.Request) reply {
	var mu sync.Mutex
	return func(*fakemodel.Request) reply {
		mu.Lock()
		defer mu.Unlock()
		if len(replies) == 0 {
			return calls(call{ID: "last", Name: world.EndTool, Arguments: "{}"})
		}
		next := replies[0]
		replies = replies[1:]
		return next
	}
}

// An outcome is an episode that has been played, and whose replay has been confirmed.
type outcome struct {
	*record.Record
	t        *testing.T
	reason   error
	requests []*fakemodel.Request
}

func (r *rig) play() outcome {
	r.t.Helper()
	live, err := r.env.Start(r.t.Context(), "id", r.env.Group(r.model.Name, nil), 0, 0)
	if err != nil {
		r.t.Fatal(err)
	}
	notes, reason := r.model.Resume(r.t.Context(), live, r.journal)
	played := live.End(reason)
	played.Annotate(notes)
	if err := r.env.Verify(r.t.Context(), played); err != nil {
		r.t.Error(err)
	}
	made := 0
	for _, turn := range played.Turns {
		made += turn.Calls
	}
	if made != len(played.Calls) {
		r.t.Errorf("the turns account for %d of %d calls", made, len(played.Calls))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return outcome{played, r.t, reason, slices.Clone(r.requests)}
}

func play(t *testing.T, name string, replies ...reply) outcome {
	t.Helper()
	return newRig(t, name, nil, script(replies...)).play()
}

// across runs a test for each of the models.
func across(t *testing.T, models []string, test func(t *testing.T, model string)) {
	for _, model := range models {
		t.Run(strings.TrimSuffix(model, "/m"), func(t *testing.T) { test(t, model) })
	}
}

// is checks the episode against a line such as "scored finished: 2 requests, 1 run, 0 refused, map[retries:1]".
// A halt takes the place of the ending, and the closing end_episode is not counted as run.
func (o outcome) is(want string) outcome {
	o.t.Helper()
	ending, run, refused := o.Ending, 0, 0
	if _, halted := errors.AsType[agent.Halt](o.reason); halted {
		ending = "halt"
	} else if errors.Is(o.reason, llm.ErrMalformedCalls) {
		ending = record.EndingMalformedCalls
	}
	for _, c := range o.Calls {
		if c.Refused {
			refused++
		} else if c.Tool != world.EndTool {
			run++
		}
	}
	if got := fmt.Sprintf("%s %s: %d requests, %d run, %d refused, %v", o.Status, ending, len(o.requests), run, refused, o.Meta.Incidents); got != want {
		o.t.Fatalf("got  %s\nwant %s\n%s", got, want, o.Detail)
	}
	if (o.Scores != nil) != (o.Status == record.Scored) {
		o.t.Errorf("an episode that is %s has the scores %v", o.Status, o.Scores)
	}
	return o
}

// last is the final request, which holds the whole conversation.
func (o outcome) last() *fakemodel.Request { return o.requests[len(o.requests)-1] }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
}
