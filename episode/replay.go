package episode

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"luca/agent"
	"luca/record"
	"luca/reward"
	"luca/world"
)

// EnvOf rebuilds the environment that a record was played on.
func EnvOf(r *record.Record, secret Secret) (*Env, error) {
	w, err := world.Find(r.World)
	if err != nil {
		return nil, err
	}
	if now := w.About().Version; now != r.WorldVersion {
		return nil, fmt.Errorf("it was played in version %d of the %s world, and this program has version %d", r.WorldVersion, r.World, now)
	}
	if r.FromFile && r.FileContent == nil {
		return nil, errors.New("it came from an export that lacks its file: export it again from its database")
	}
	if r.Secret == "" {
		secret = Secret{}
	} else if r.Secret != secret.fingerprint {
		return nil, fmt.Errorf("it was played under the secret with fingerprint %s: set LUCA_SECRET to that secret", r.Secret)
	}
	return NewEnv(w, r.Settings, r.FileContent, r.Split, secret)
}

// Verify plays a record's calls again on its environment, and fails unless every
// result, score and truth comes out as stored.
func (e *Env) Verify(ctx context.Context, r *record.Record) error {
	if r.Status == record.Failed && len(r.Calls) == 0 && r.Scores == nil {
		return nil // it claims nothing, and its instance may be what failed
	}
	paid, err := reward.Parse(r.AgentSettings[reward.Setting])
	if err != nil {
		return err
	}
	l, err := e.Start(ctx, r.ID, e.Group(r.Agent, r.AgentSettings), r.Seed, r.Repeat)
	if err != nil {
		return err
	}
	l.withheld = paid.Withheld(e.Condition)
	for _, call := range r.Calls {
		l.play(record.Call{Tool: call.Tool, Arguments: call.Arguments}) // as the world saw them, whatever cleaning has become
	}
	var reason error = agent.Stop{Ending: r.Ending}
	if !r.Status.Final() {
		reason = Fault{r.Ending, errors.New(r.Detail)}
	}
	replayed := l.End(reason)
	// No result depends on the model's text, nor on how the prompt was worded then.
	replayed.Turns, replayed.PromptHash = r.Turns, r.PromptHash
	// The world may have gained scores since.
	pinned := e.World.About().Pinned
	replayed.KeepOnly(func(name string) bool { return r.Has(name) || slices.Contains(pinned, name) })
	if part := record.Difference(r, replayed); part != "" {
		return fmt.Errorf("the replay differs in its %s", part)
	}
	return nil
}
