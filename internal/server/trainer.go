package server

import (
	"fmt"
	"net/http"

	"luca/internal/pool"
	"luca/record"
	"luca/world"
)

func curriculum(http.ResponseWriter, *http.Request) (any, error) {
	return map[string]any{"levels": append([]world.Level{}, world.Curriculum()...)}, nil
}

func (s *server) fork(w http.ResponseWriter, r *http.Request, session *pool.Session) (any, error) {
	asked := struct{ N int }{N: 1}
	if err := readInto(w, r, &asked, pool.Invalid.Errorf(`send the number of copies, as {"n": 4}`)); err != nil {
		return nil, err
	}
	forks, err := session.Fork(asked.N)
	links := make([]link, len(forks))
	for i, fork := range forks {
		links[i] = s.link(r, fork)
	}
	return map[string]any{"episodes": links}, err
}

func expertCall(_ http.ResponseWriter, r *http.Request, session *pool.Session) (any, error) {
	return session.ExpertCall(r.Context())
}

func rewards(_ http.ResponseWriter, r *http.Request, session *pool.Session) (any, error) {
	var reward *float64
	if result := session.Result(); result != nil { // first, so that with a reward come all the steps
		reward = &result.Reward
	}
	steps, err := session.StepRewards(r.Context())
	return map[string]any{"step_rewards": steps, "reward": reward}, err
}

// lease answers with one line, and holds the connection open for as long as its client does.
func (s *server) lease(w http.ResponseWriter, r *http.Request) {
	id, end := s.Pool.Lease()
	defer end()
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "%s\n", record.Encode(map[string]string{"lease": id}))
	if http.NewResponseController(w).Flush() == nil {
		<-r.Context().Done()
	}
}
