// Package audit rereads stored episodes with a world's Bayesian reference, and
// splits the score that an agent lost into its choice of experiments and its
// reading of them.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"luca/agent"
	"luca/agent/bayes"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/circuit"
	"luca/world/circuit/policy"
	"luca/world/organism"
)

// Reference is the name of the agent that audits compare with, in every world.
const Reference = "bayes"

// revision rises with any change here that alters an audit. It is added to the
// reference's version, so that a change to either makes old audits due again.
const revision = 0

// A method is how one world's episodes are audited.
type method struct {
	version   int
	reference agent.Func
	// reread scores the reader on the agent's experiments, and fills in all
	// else that is particular to the world.
	reread func(context.Context, *replay, *record.Audit) (world.Scores, error)
}

var methods = map[string]method{
	organism.Name: {bayes.Version, bayes.Play, rereadOrganism},
	circuit.Name:  {policy.BayesVersion, policy.Bayes, rereadCircuit},
}

// Possible reports whether an episode was scored, in a world that has a reference.
func Possible(s *record.Summary) bool {
	_, known := methods[s.World]
	return known && s.Status == record.Scored
}

// Due reports whether an episode can be audited, and has no audit by the current reference.
func Due(s *record.Summary) bool {
	return Possible(s) && (s.Audit == nil || s.Audit.Version != methods[s.World].version+revision)
}

// An Auditor audits many records, and lets the reference play each instance at
// most once. The zero Auditor is ready, and it is safe for concurrent use.
type Auditor struct {
	// Stored, if set, returns the reference's first episode on an instance, or
	// nil if there is none, which spares playing it.
	Stored func(env *episode.Env, seed int64) (*record.Record, error)

	yardsticks sync.Map // of func() (yardstick, error), by the reference's episode id
}

// A yardstick is what is kept of the reference's own episode.
type yardstick struct {
	scores world.Scores
	// truth is a digest. On one instance, truths differ only in their tasks.
	truth string
}

// Episode audits one record, which it does not modify. It refuses one that does not replay as stored.
func (a *Auditor) Episode(ctx context.Context, env *episode.Env, r *record.Record) (*record.Audit, error) {
	m := methods[r.World]
	if !Possible(&r.Summary) {
		return nil, fmt.Errorf("only a scored episode of a world with a reference can be audited, and this one has status %q in the %s world", r.Status, r.World)
	}
	transcript, err := newReplay(ctx, env, r)
	if err != nil {
		return nil, err
	}
	audit := &record.Audit{Version: m.version + revision, Gaps: map[string]record.Gap{}}
	read, err := m.reread(ctx, transcript, audit)
	if err != nil {
		return nil, err
	}
	reference, err := a.yardstick(ctx, m, env, r.Seed)
	if err != nil {
		return nil, fmt.Errorf("the reference could not play its world: %w", err)
	}
	for score, reader := range read {
		audit.Gaps[score] = record.Gap{Agent: r.Scores[score], Reader: reader, Reference: reference.scores[score]}
	}
	audit.OtherTasks = record.Digest(record.Encode(transcript.truth())) != reference.truth
	summariseSteps(audit)
	if _, err := json.Marshal(audit); err != nil {
		return nil, fmt.Errorf("the reader's arithmetic failed on these experiments: %w", err)
	}
	return audit, nil
}

func (a *Auditor) yardstick(ctx context.Context, m method, env *episode.Env, seed int64) (yardstick, error) {
	id := record.ID(env.Group(Reference, nil).Key(), env.Instance(seed), 0)
	once, _ := a.yardsticks.LoadOrStore(id, sync.OnceValues(func() (y yardstick, err error) {
		r, err := a.referenceEpisode(ctx, m, env, seed)
		if err != nil {
			return y, err
		}
		return yardstick{r.Scores, record.Digest(r.Truth)}, nil
	}))
	y, err := once.(func() (yardstick, error))()
	if err != nil {
		a.yardsticks.Delete(id) // the cause may be one caller's context
	}
	return y, err
}

func (a *Auditor) referenceEpisode(ctx context.Context, m method, env *episode.Env, seed int64) (*record.Record, error) {
	if a.Stored != nil {
		r, err := a.Stored(env, seed)
		if err != nil || r != nil && r.Ending == record.EndingFinished && env.Verify(ctx, r) == nil {
			return r, err
		}
	}
	live, err := env.Start(ctx, "", env.Group(Reference, nil), seed, 0)
	if err != nil {
		return nil, err
	}
	return live.Play(ctx, m.reference)
}

func summariseSteps(audit *record.Audit) {
	var gain, best float64
	for _, step := range audit.Steps {
		gain, best = gain+step.Gain, best+step.Best
	}
	if n := float64(len(audit.Steps)); n > 0 {
		audit.Gain, audit.Best = new(gain/n), new(best/n)
	}
}
