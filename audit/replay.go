package audit

import (
	"context"
	"iter"
	"sync"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// A replay makes a record's calls again on a fresh copy of its world. The
// reader thus gets the world's own typed results, never text from a database,
// and the audit can ask for what the agent did not.
type replay struct {
	world.Episode
	brief  world.Brief
	record *record.Record
	// truth ends the episode, at its first call.
	truth func() any
}

func newReplay(ctx context.Context, env *episode.Env, r *record.Record) (*replay, error) {
	if err := env.Verify(ctx, r); err != nil {
		return nil, err
	}
	referee, err := env.Condition.Open(ctx, env.Key(r.Seed))
	return &replay{referee, env.Condition.Brief(), r, sync.OnceValue(func() any { return referee.End().Truth })}, err
}

// replies yields the index and reply of each call that was carried out, but
// for world.EndTool, so that the episode stays open.
func (p *replay) replies() iter.Seq2[int, world.Reply] {
	return func(yield func(int, world.Reply) bool) {
		for i, call := range p.record.Calls {
			if !call.Refused && call.Tool != world.EndTool && !yield(i, p.Call(call.Tool, call.Arguments)) {
				return
			}
		}
	}
}
