package audit

import (
	"context"
	"fmt"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// A follower makes an episode's calls again on a copy of its own. Its auditor
// thus gets the world's typed results, and never text from a database.
type follower struct {
	episode world.Episode
	auditor Auditor
	taken   int // calls
}

func newFollower(ctx context.Context, reference Reference, env *episode.Env, seed int64, brief world.Brief) (*follower, error) {
	copied, err := env.Condition.Open(ctx, env.Key(seed))
	if err != nil {
		return nil, err
	}
	return &follower{episode: copied, auditor: reference.NewAuditor(brief, copied)}, nil
}

// follow makes the calls that it has not made yet, and visits the replies to
// those that are carried out. It passes over world.EndTool, so that the copy stays open.
func (f *follower) follow(ctx context.Context, calls []record.Call, visit func(call int, reply world.Reply) error) error {
	for f.taken < len(calls) {
		if err := ctx.Err(); err != nil {
			return err
		}
		i, call := f.taken, calls[f.taken]
		f.taken++
		if call.Refused || call.Tool == world.EndTool {
			continue
		}
		if err := visit(i, f.episode.Call(call.Tool, call.Arguments)); err != nil {
			return fmt.Errorf("the reference cannot read call %d: %w", i+1, err)
		}
	}
	return nil
}
