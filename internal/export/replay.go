package export

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"luca/episode"
	"luca/record"
	"luca/reward"
	"luca/world"
)

// A replay is an episode as its conversation has it.
type replay struct {
	*record.Record
	env    *episode.Env
	became map[*record.Call]*record.Call // of each stored call that is kept
	pay    float64
}

func (c *Chat) replay(ctx context.Context, r *record.Record) (*replay, error) {
	env, paid, err := c.rewardedEnv(ctx, r)
	if err != nil {
		return nil, err
	}
	live, err := env.Start(ctx, r.ID, r.Group, r.Seed, r.Repeat)
	if err != nil {
		return nil, err
	}
	tools := env.Brief().Tools
	var sent []*record.Call
	exact := true // until a call is left out that may have had an effect
	for i, call := range r.Calls {
		at := slices.IndexFunc(tools, func(tool world.Tool) bool { return tool.Name == call.Tool })
		if call.Refused || at < 0 {
			exact = exact && call.Refused
			continue
		}
		arguments := world.Spell(env.World, call.Tool, call.Arguments, call.Read)
		if err := c.validate(tools[at], arguments); err != nil {
			return nil, fmt.Errorf("call %d has no spelling that passes the schema of %s: %w", i+1, call.Tool, err)
		}
		reply := live.Call(call.Tool, arguments)
		if exact && string(reply.JSON) != string(call.Result) && record.Differ(reply.JSON, call.Result) {
			return nil, fmt.Errorf("call %d does not replay to its stored result", i+1)
		}
		sent = append(sent, &r.Calls[i])
	}
	played := &replay{Record: live.End(nil), env: env, became: map[*record.Call]*record.Call{}}
	for i, call := range played.Calls {
		if !call.Refused {
			played.became[sent[i]] = &played.Calls[i]
		}
	}
	played.pay = paid.Pay(played.Scores, len(played.became), live.Spent())
	return played, nil
}

func (c *Chat) rewardedEnv(ctx context.Context, r *record.Record) (env *episode.Env, paid reward.Reward, err error) {
	if c.Reward != nil {
		paid = *c.Reward
	} else if paid, err = reward.Parse(r.AgentSettings[reward.Setting]); err != nil {
		return nil, paid, err
	}
	plain, err := c.Envs.Of(r)
	if err != nil || paid.IsZero() {
		return plain, paid, err
	}
	build := sync.OnceValues(func() (*episode.Env, error) { return plain.WithReward(ctx, paid) }) // which draws an instance
	built, _ := c.rewarded.LoadOrStore(r.Key()+r.File, build)
	env, err = built.(func() (*episode.Env, error))()
	return env, paid, err
}

func (c *Chat) validate(tool world.Tool, arguments json.RawMessage) error {
	resolved, known := c.schemas.Load(string(tool.InputSchema))
	if !known {
		var schema jsonschema.Schema
		err := json.Unmarshal(tool.InputSchema, &schema)
		if err == nil {
			resolved, err = schema.Resolve(nil)
		}
		if err != nil {
			return err
		}
		c.schemas.Store(string(tool.InputSchema), resolved)
	}
	var value any
	if err := json.Unmarshal(arguments, &value); err != nil {
		return err
	}
	return resolved.(*jsonschema.Resolved).Validate(value)
}
