package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"luca/agent"
	"luca/audit"
	"luca/internal/store"
	"luca/record"
	"luca/world"
)

// A baselineJob plays the built-in agents on one episode's world, and then audits
// that episode. Their episodes are not stored: a game must not add a seed to
// the means of a study in the same database.
type baselineJob struct {
	mu    sync.Mutex
	state baselines
}

type baselines struct {
	Played  []*record.Record
	Waiting []string // the agents yet to finish
	Busy    bool
	Err     error
}

func (j *baselineJob) update(change func(*baselines)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.state)
}

// now is nil for a job that was never started.
func (j *baselineJob) now() *baselines {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return new(j.state)
}

// version is empty once there is nothing more to wait for.
func (s *baselines) version() string {
	if s == nil || !s.Busy {
		return ""
	}
	return fmt.Sprint(started, len(s.Played), "+", len(s.Waiting))
}

// startBaselines starts the job for an episode, unless it has been started.
func (l *Lab) startBaselines(id string) {
	l.baselines.get(id, func() *baselineJob {
		j := &baselineJob{state: baselines{Busy: true}}
		l.jobs.run(func(ctx context.Context) {
			l.jobs.heavy.Lock()
			defer l.jobs.heavy.Unlock()
			err := l.playBaselines(ctx, j, id)
			j.update(func(s *baselines) { s.Waiting, s.Busy, s.Err = nil, false, err })
		})
		return j
	})
}

func (l *Lab) playBaselines(ctx context.Context, j *baselineJob, id string) error {
	r, err := l.db.Get(id)
	if err != nil {
		return err
	}
	env, err := l.envOf(r)
	if err != nil {
		return err
	}
	w, _ := world.Find(r.World) // which envOf has found
	players := agent.Builtins(w)
	j.update(func(s *baselines) {
		for _, player := range players {
			s.Waiting = append(s.Waiting, player.Name)
		}
	})
	for _, player := range players {
		played, err := env.Play(ctx, player, r.Seed)
		if err != nil {
			return err
		}
		played.ID = "" // since it is not stored, and so has no page
		j.update(func(s *baselines) { s.Played, s.Waiting = append(s.Played, played), s.Waiting[1:] })
	}
	if !audit.Due(&r.Summary) {
		return nil
	}
	reference, _ := audit.ReferenceOf(r.World)
	auditor := audit.Runner{Stored: func(string) (*record.Record, error) { return j.now().find(reference.Agent.Name), nil }}
	audited, err := auditor.Episode(ctx, env, r)
	if err != nil {
		return err
	} else if err := l.db.QueueAudit(id, audited); err != nil {
		return err
	}
	return l.db.Flush()
}

// find returns a built-in agent's episode, or nil if it has not been played.
func (s *baselines) find(name string) *record.Record {
	if s != nil {
		for _, r := range s.Played {
			if r.Agent == name {
				return r
			}
		}
	}
	return nil
}

func (l *Lab) requestBaselines(w http.ResponseWriter, r *http.Request) error {
	stored, err := l.load(r.PathValue("id"))
	if err == nil {
		l.startBaselines(stored.ID)
		http.Redirect(w, r, "/episodes/"+stored.ID, http.StatusSeeOther)
	}
	return err
}

// A peer is an episode on the same world as the one shown.
type peer struct {
	*record.Summary
	URL, Beside string // its own page, if it is stored, and that of both
	Self        bool
}

const maxPeers = 24

// peers lists the stored episodes of an instance under the same settings, and the job's, best first.
func (l *Lab) peers(r *record.Record, state *baselines) ([]peer, error) {
	self := "/episodes/" + r.ID
	peers, env := []peer{{Summary: &r.Summary, Self: true}}, withoutAgent(r.Group)
	filter := store.Filter{Group: func(g *record.Group) bool { return withoutAgent(g) == env }, Seeds: record.Seeds{{First: r.Seed, Last: r.Seed}}}
	stored := map[string]bool{r.Key(): true}
	for s, err := range l.db.Summaries(filter) {
		if err != nil {
			return nil, err
		}
		// Of many repeats, the first few leave room for the other agents.
		if s.ID != r.ID && s.Instance == r.Instance && s.Status == record.Scored && s.Repeat < 3 && len(peers) < maxPeers {
			peers = append(peers, peer{Summary: s, URL: "/episodes/" + s.ID, Beside: with(self, nil, "beside", s.ID)})
			stored[s.Key()] = true
		}
	}
	if state != nil {
		for _, played := range state.Played {
			if !stored[played.Key()] {
				peers = append(peers, peer{Summary: &played.Summary, Beside: with(self, nil, "builtin", played.Agent)})
			}
		}
	}
	ranking := r.About().Ranking(r.Settings)
	slices.SortStableFunc(peers, func(a, b peer) int { return cmp.Compare(b.Scores[ranking], a.Scores[ranking]) })
	return peers, nil
}

// unplayed reports whether the job would add a built-in agent to the peers, or an audit.
func unplayed(r *record.Record, peers []peer) bool {
	w, err := world.Find(r.World)
	return err == nil && (audit.Due(&r.Summary) || slices.ContainsFunc(agent.Builtins(w), func(player agent.Builtin) bool {
		return !slices.ContainsFunc(peers, func(p peer) bool { return p.Agent == player.Name })
	}))
}

// withoutAgent identifies the environment that a group was played on.
func withoutAgent(g *record.Group) string {
	env := *g
	env.Agent, env.AgentSettings, env.PromptHash = "", nil, ""
	return env.Key()
}
