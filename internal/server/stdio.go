package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"luca/agent"
	"luca/episode"
	"luca/internal/pool"
	"luca/internal/store"
	"luca/record"
	"luca/world"
)

// Stdio is the episode of `luca mcp`. Its command line names its journal, so
// the same command resumes it.
type Stdio struct {
	ID   string // the record's
	Live *episode.Live

	settings map[string]string // the agent's
}

// Resume opens the episode that the environment, the request's agent and seed, and
// the repeat name, where it was left. Without a seed, the first to open it
// draws an unguessable one.
func Resume(ctx context.Context, db *store.DB, env *episode.Env, request pool.Request, repeat int) (*Stdio, error) {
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
	begun, err := db.Get(id)
	if err == nil {
		group = env.Group(label, begun.AgentSettings) // which name its client
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	live, err := env.Start(ctx, id, group, seed, 0)
	if err != nil {
		return nil, err
	}
	if live.Ended() {
		return nil, fmt.Errorf("%s; try another seed", live.End(nil).Detail)
	}
	if err = live.Keep(episode.Storage{Put: db.PutRepeat, Journal: db}); err == nil && begun != nil {
		err = live.Advance(episode.Briefed)
	}
	return &Stdio{id, live, settings}, err
}

// Brief is what the agent is told.
func (s *Stdio) Brief() world.Brief { return s.Live.Brief() }

// Greet counts the episode from when a client first has its prompt. Clients
// differ in their own prompts and loops, so the name of the one that makes the
// first call joins the agent's identity.
func (s *Stdio) Greet(client string) error {
	if s.Live.Contact() < episode.Started && client != "" {
		settings := maps.Clone(s.settings)
		settings["client"] = pool.Label(client)
		s.Live.Describe(settings, "")
	}
	return unavailable(s.Live.Advance(episode.Briefed))
}

// Call plays one call, after any that another process has made.
func (s *Stdio) Call(tool string, arguments json.RawMessage) (agent.Reply, error) {
	reply, err := s.Live.Step(tool, arguments)
	return reply, unavailable(err)
}

// unavailable shows the client a fault of its own database.
func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return pool.Unavailable.Errorf("%v", err)
}
