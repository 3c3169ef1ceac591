package pool

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// RandomSeed is a seed that nobody can guess.
func RandomSeed() int64 {
	var bytes [8]byte
	rand.Read(bytes[:])
	return int64(binary.LittleEndian.Uint64(bytes[:]) & record.MaxSeed)
}

// Brief checks a request, and returns what its episode's agent would be told. It opens nothing.
func (p *Pool) Brief(ctx context.Context, r Request) (world.Brief, error) {
	env, _, err := p.check(ctx, &r)
	if err != nil {
		return world.Brief{}, err
	}
	return env.Brief(), nil
}

func (p *Pool) check(ctx context.Context, r *Request) (*env, *record.Group, error) {
	agent, agentSettings, err := r.Identity()
	switch {
	case err != nil:
		return nil, nil, err
	case r.Seed != nil && (*r.Seed < 0 || *r.Seed > record.MaxSeed):
		return nil, nil, Invalid.Errorf("%v", errSeed)
	case r.Journal && p.config.Journal == nil:
		return nil, nil, Invalid.Errorf("this server stores no episodes, so none is resumable: start it without --no-store")
	case r.Journal && r.Lease != "":
		return nil, nil, Invalid.Errorf("an episode cannot both be resumable and end with a lease")
	}
	env, err := p.env(ctx, r)
	if err != nil {
		return nil, nil, invalid(ctx, err)
	}
	return env, env.Group(agent, agentSettings), nil
}

// Open starts an episode. It fails with an Error, or with ctx's.
func (p *Pool) Open(ctx context.Context, r Request) (*Session, error) {
	s := p.newSession(r)
	s.seed = RandomSeed()
	if r.Seed != nil {
		s.seed = *r.Seed
	}
	return s.open(ctx)
}

func (p *Pool) newSession(r Request) *Session {
	return &Session{ID: record.Digest([]byte(rand.Text())), Key: rand.Text(), pool: p, lease: r.Lease, request: r}
}

func (s *Session) open(ctx context.Context) (_ *Session, err error) {
	var group *record.Group
	if s.env, group, err = s.pool.check(ctx, &s.request); err != nil {
		return nil, err
	}
	s.Agent, s.split = group.Agent, group.Split
	if err := s.admit(); err != nil {
		return nil, err
	}
	if err := s.start(ctx, group); err != nil {
		s.share.release()
		return nil, err
	}
	return s.enter()
}

func (s *Session) admit() (err error) {
	bytes := s.env.footprint + int64(len(s.request.SystemPrompt))
	if s.request.StepReward {
		bytes += trackerFootprint(s.env)
	}
	s.share, err = s.pool.admit(bytes)
	return err
}

func (s *Session) start(ctx context.Context, group *record.Group) (err error) {
	if s.unplayed, err = s.pool.unplayed(ctx, s.env, s.seed); err != nil {
		return invalid(ctx, err)
	}
	s.live = (*s.unplayed).Fork(s.ID, group)
	if !s.live.Describe(group.AgentSettings, s.request.SystemPrompt) {
		skipped := s.live.End(nil)
		return cmp.Or(s.pool.store(skipped), Skipped.Errorf("%s; try another seed", skipped.Detail))
	}
	if s.request.Opening != "" {
		s.live.Call(s.request.Opening, nil)
	}
	if s.request.StepReward {
		_, err = s.StepRewards(ctx) // which fails if the world has none
	}
	if err := cmp.Or(err, ctx.Err()); err != nil || !s.request.Journal { // a client that has gone gets no place
		return err
	}
	return s.beginJournal(group)
}

// enter gives an admitted episode its storage, and its place in the pool.
func (s *Session) enter() (*Session, error) {
	storage := episode.Storage{Capacity: s.pool.capacity(s.env)}
	if s.pool.config.Store != nil {
		storage.Put, storage.Provisional = s.put, true
	}
	if s.request.Journal {
		storage.Journal = journal{s.pool}
	}
	err := s.live.Keep(storage)
	if err == nil {
		err = s.pool.add(s)
	}
	if err != nil {
		s.share.release()
		return nil, err
	}
	s.settle()
	_ = s.makeRoom() // if that matters, it fails again at the next call
	return s, nil
}

func (s *Session) put(r *record.Record) error {
	return s.withCalls(r.Calls, func(all []record.Call) error {
		r.Calls = all
		return s.pool.store(r)
	})
}
