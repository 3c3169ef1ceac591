package episode

import (
	"errors"
	"fmt"

	"luca/agent"
	"luca/record"
	"luca/world"
)

// Restage rebuilds the stage that a record was played on.
func Restage(w world.World, r *record.Record, secret Secret) (*Stage, error) {
	if now := w.About().Version; now != r.WorldVersion {
		return nil, fmt.Errorf("it was played in version %d of the %s world, and this program has version %d", r.WorldVersion, r.World, now)
	}
	if r.Secret == "" {
		secret = Secret{}
	} else if r.Secret != secret.fingerprint {
		return nil, fmt.Errorf("it was played under the secret with fingerprint %s: set LUCA_SECRET to that secret", r.Secret)
	}
	return NewStage(w, r.Settings, r.FileContent, r.Split, secret)
}

// Verify plays a record's calls again on its stage, and fails unless every
// result, score and truth comes out as stored.
func (s *Stage) Verify(r *record.Record) error {
	if r.Status == record.Failed && len(r.Calls) == 0 && r.Scores == nil {
		return nil // it claims nothing, and its instance may be what failed
	}
	l, err := s.Start(r.ID, s.Group(r.Agent, r.AgentSettings), r.Seed, r.Repeat)
	if err != nil {
		return err
	}
	for _, call := range r.Calls {
		l.Call(call.Tool, call.Arguments)
	}
	var reason error = agent.Stop{Ending: r.Ending}
	if r.Status == record.Failed {
		reason = errors.New(r.Detail)
	}
	replayed := l.End(reason)
	if r.Status == record.Failed {
		replayed.Ending = r.Ending // which the calls do not decide
	}
	// No result depends on the model's text, nor on how the prompt was worded then.
	replayed.Turns, replayed.PromptHash = r.Turns, r.PromptHash
	if part := record.Difference(r, replayed); part != "" {
		return fmt.Errorf("the replay differs in its %s", part)
	}
	return nil
}
