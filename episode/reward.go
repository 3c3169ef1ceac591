package episode

import (
	"context"
	"errors"

	"luca/record"
	"luca/reward"
)

// maxProbes bounds the search for a seed that is not skipped.
const maxProbes = 200

// WithReward returns the environment as a trainer who names a reward has it.
// Its instances and readings are the same; its Brief describes the reward, and
// its groups name it. To check the reward, it draws an instance.
func (e *Env) WithReward(ctx context.Context, r reward.Reward) (*Env, error) {
	if r.IsZero() {
		return e, nil
	}
	untouched := new(record.Record)
	for seed := int64(0); untouched.Status != record.Scored; seed++ {
		if seed == maxProbes || seed > 0 && e.Instance(seed) == e.Instance(0) {
			return nil, errors.New(untouched.Detail)
		}
		probe, err := e.Start(ctx, "", nil, seed, 0)
		if err != nil {
			return nil, err
		}
		untouched = probe.End(nil)
	}
	about := e.World.About()
	if err := r.Check(about, untouched.Scores); err != nil {
		return nil, err
	}
	paid := *e
	paid.brief = new(r.Brief(about, e.Condition, untouched.Scores))
	paid.group.PromptHash = record.Digest([]byte(paid.brief.Prompt))
	paid.reward, paid.withheld = r.String(), r.Withheld(e.Condition)
	return &paid, nil
}
