package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"sync"

	"luca/agent"
	"luca/episode"
	"luca/internal/pool"
	"luca/internal/store"
	"luca/record"
	"luca/world"
)

// A Resumable is an episode that outlives its process. Each call is on disk
// before it is answered, and processes that open the same one share its budget.
// It is safe for concurrent use.
type Resumable struct {
	ID string // the record's

	db     *store.DB
	mu     sync.Mutex
	live   *episode.Live
	played int // of the stored calls
}

// Resume opens the episode that the environment, the request's agent and seed, and
// the repeat name, where it was left. Without a seed, the first to open it
// draws an unguessable one.
func Resume(db *store.DB, env *episode.Env, request pool.Request, repeat int) (*Resumable, error) {
	label, settings, err := request.Identity()
	if err != nil {
		return nil, err
	}
	group := env.Group(label, settings)
	named, seed := env.Instance(-1), pool.RandomSeed()
	if request.Seed != nil {
		named, seed = env.Instance(*request.Seed), *request.Seed
	}
	id, seed, err := db.Resumable(record.ID(group.Key(), named, repeat), record.Digest([]byte(rand.Text())), seed)
	if err != nil {
		return nil, err
	}
	r := &Resumable{ID: id, db: db}
	if r.live, err = env.Start(context.Background(), id, group, seed, 0); err != nil {
		return nil, err
	}
	if r.Ended() {
		return nil, fmt.Errorf("%s; try another seed", r.live.End(nil).Detail)
	}
	if err := r.catchUp(nil); err != nil {
		return nil, err
	}
	return r, r.storeIfEnded() // in case the last process died just before it could
}

// Brief is what the agent is told.
func (r *Resumable) Brief() world.Brief { return r.live.Brief() }

// Called reports whether anyone has played the episode.
func (r *Resumable) Called() bool { return len(r.live.Calls()) > 0 }

// Ended reports whether the episode has ended.
func (r *Resumable) Ended() bool {
	select {
	case <-r.live.Done():
		return true
	default:
		return false
	}
}

// Call plays one call, after any that another process has made.
func (r *Resumable) Call(tool string, arguments json.RawMessage) (reply agent.Reply, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.Ended() {
		err = r.catchUp(&record.Call{Tool: tool, Arguments: arguments})
	}
	if err == nil {
		reply, r.played = r.live.Call(tool, arguments), r.played+1
		err = r.storeIfEnded()
	}
	if err != nil {
		return agent.Reply{}, pool.Unavailable.Errorf("%v", err)
	}
	return reply, nil
}

// catchUp plays the stored calls that this process has not, and stores next after them.
func (r *Resumable) catchUp(next *record.Call) error {
	missed, err := r.db.AppendCall(r.ID, r.played, next)
	if err != nil {
		return err
	}
	for _, call := range missed {
		r.live.Call(call.Tool, call.Arguments)
	}
	r.played += len(missed)
	return nil
}

func (r *Resumable) storeIfEnded() error {
	if !r.Ended() {
		return nil
	}
	return r.db.PutRepeat(r.live.End(nil))
}
