package program

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"

	"luca/agent"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/world"
)

// served is an episode as its program reaches it, and all that its listener serves.
type served struct {
	episode agent.Episode
	key     string
	secrets secrets
	ended   func()
	reached atomic.Bool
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
	reply := s.episode.Call(tool, json.RawMessage(s.secrets.unmistakable().redact(string(arguments))))
	if reply.Done {
		s.ended()
	}
	return reply, nil
}

// End calls the tool that ends an episode, since an agent has no other way to its scores.
func (s *served) End(error) (pool.Result, error) {
	reply, _ := s.Call(world.EndTool, nil) // which cannot fail
	if reply.Scores == nil {
		return pool.Result{}, pool.ErrUnscored
	}
	return pool.Result{Done: true, Ending: reply.Ending, Scores: reply.Scores, Reward: reply.Scores[world.Earned]}, nil
}
