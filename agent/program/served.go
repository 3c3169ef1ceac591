package program

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"luca/agent"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/record"
	"luca/world"
)

// served is an episode as its program reaches it, and all that its listener serves.
type served struct {
	episode agent.Episode
	key     string
	secrets secrets
	ended   func()
	reached atomic.Bool

	mu     sync.Mutex
	done   bool
	scores world.Scores
}

func (s *served) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key, route := routes.Split(r.URL.Path)
	if key != s.key || !strings.HasPrefix(r.URL.Path, routes.Prefix) {
		routes.Fail(w, pool.Unknown.Errorf("there is nothing here but LUCA_EPISODE_URL and LUCA_MCP_URL"))
		return
	}
	s.reached.Store(true)
	routes.Serve(w, r, s, route)
}

func (s *served) Brief() world.Brief { return s.episode.Brief() }

func (s *served) Call(tool string, arguments json.RawMessage) (agent.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := s.episode.Call(tool, json.RawMessage(s.secrets.unmistakable().redact(string(arguments))))
	if reply.Done && !s.done {
		ended, _ := reply.Result.(world.Ended)
		s.done, s.scores = true, ended.Scores
		s.ended()
	}
	return reply, nil
}

// End calls the tool that ends an episode, since an agent has no other way to its scores.
func (s *served) End(error) (pool.Result, error) {
	_, _ = s.Call(world.EndTool, nil) // which cannot fail
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scores == nil {
		return pool.Result{}, pool.Gone.Errorf("the episode ended at its limit of calls, and its scores are in its record")
	}
	return pool.Result{Done: true, Ending: record.EndingFinished, Scores: s.scores, Reward: s.scores[world.Composite]}, nil
}
