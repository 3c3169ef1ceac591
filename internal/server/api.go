package server

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"

	"luca/agent"
	"luca/episode"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/internal/version"
	"luca/record"
)

type route struct {
	pattern string
	handle  http.HandlerFunc
}

// api lists the operator's routes, each of which openapi.json describes.
func (s *server) api() []route {
	return []route{
		{"GET /v1/openapi.json", serveOpenAPI},
		{"GET /v1/status", s.status},
		{"GET /v1/worlds", s.listWorlds},
		{"GET /v1/worlds/{world}", s.describeWorld},
		{"POST /v1/episodes", answer(s.open)},
		{"GET /v1/episodes/{id}", answer(s.record)},
		{"DELETE /v1/episodes/{id}", s.onEpisode(abandon)},
		{"POST /v1/episodes/{id}/end", s.onEpisode(end)},
		{"POST /v1/episodes/{id}/agent", s.onEpisode(describeAgent)},
		{"POST /v1/episodes/{id}/fork", s.onEpisode(s.fork)},
		{"POST /v1/episodes/{id}/expert_call", s.onEpisode(expertCall)},
		{"GET /v1/episodes/{id}/rewards", s.onEpisode(rewards)},
		{"GET /v1/curriculum", answer(curriculum)},
		{"GET /v1/lease", s.lease},
	}
}

func answer(handle func(http.ResponseWriter, *http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := handle(w, r)
		routes.Answer(w, value, err)
	}
}

func (s *server) onEpisode(handle func(http.ResponseWriter, *http.Request, *pool.Session) (any, error)) http.HandlerFunc {
	return answer(func(w http.ResponseWriter, r *http.Request) (any, error) {
		session, err := s.Pool.FindID(r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		return handle(w, r, session)
	})
}

//go:embed openapi.yaml
var openAPI []byte

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	document, err := yaml.YAMLToJSON(openAPI)
	routes.Answer(w, json.RawMessage(document), err)
}

func (s *server) status(w http.ResponseWriter, _ *http.Request) {
	routes.Reply(w, http.StatusOK, struct {
		Version string `json:"version"`
		Storing bool   `json:"storing"`
		pool.Load
	}{version.Version, s.DB != nil, s.Pool.Load()})
}

// link is how a harness and its agent reach an episode.
type link struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	MCPURL string `json:"mcp_url"`
}

func (s *server) link(r *http.Request, session *pool.Session) link {
	url := s.episodeURL(r, session)
	return link{session.ID, url, url + "/mcp"}
}

func (s *server) open(w http.ResponseWriter, r *http.Request) (any, error) {
	fields, err := readFields(w, r)
	if err != nil {
		return nil, err
	}
	dryRun, err := pool.Flag("dry_run", pool.Take(fields, "dry_run"))
	request := pool.Request{Via: "http"}
	if err := cmp.Or(err, request.Read(fields)); err != nil {
		return nil, err
	}
	if dryRun {
		brief, err := s.Pool.Brief(r.Context(), request)
		return routes.NewBriefing(brief), err
	}
	session, err := s.Pool.Open(r.Context(), request)
	if err != nil {
		return nil, err
	}
	return struct {
		link
		routes.Briefing
	}{s.link(r, session), routes.NewBriefing(session.Brief())}, nil
}

func readFields(w http.ResponseWriter, r *http.Request) (map[string]json.RawMessage, error) {
	body, err := routes.ReadBody(w, r)
	if err != nil {
		return nil, err
	}
	return pool.Fields(body)
}

// readInto decodes a body, if there is one, and refuses any field that into lacks.
func readInto(w http.ResponseWriter, r *http.Request, into any, usage error) error {
	body, err := routes.ReadBody(w, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(into) != nil {
		return usage
	}
	return nil
}

func describeAgent(w http.ResponseWriter, r *http.Request, session *pool.Session) (any, error) {
	var given struct {
		AgentSettings json.RawMessage `json:"agent_settings"`
		SystemPrompt  string          `json:"system_prompt"`
	}
	var request pool.Request
	err := readInto(w, r, &given, pool.Invalid.Errorf(`send {"agent_settings": {…}, "system_prompt": "…"}`))
	if err := cmp.Or(err, request.Read(map[string]json.RawMessage{"agent_settings": given.AgentSettings})); err != nil {
		return nil, err
	}
	return struct{}{}, session.Describe(request.AgentSettings, given.SystemPrompt)
}

func (s *server) record(_ http.ResponseWriter, r *http.Request) (any, error) {
	if s.DB == nil {
		return nil, pool.Unknown.Errorf("this server stores no episodes: start it without --no-store")
	}
	stored, err := s.DB.Get(r.PathValue("id"))
	if err != nil {
		return nil, pool.Unknown.Errorf("%v; an episode is stored when it ends", err)
	}
	return stored.Export(), nil
}

// end lets the harness say why an episode ended. Its agent may not, or it
// could have a poor episode left out of the mean.
func end(w http.ResponseWriter, r *http.Request, session *pool.Session) (any, error) {
	var why ending
	if err := readInto(w, r, &why, errEnding); err != nil {
		return nil, err
	}
	reserved := why.Ending == record.EndingError || why.Ending == record.EndingSkipped
	if why.Ending != "" && (why.Error != "" || reserved || !endingName.MatchString(why.Ending)) {
		return nil, errEnding
	}
	result, err := session.End(why.reason())
	if errors.Is(err, pool.ErrUnscored) && (why.Error != "" || why.Ending == record.EndingUnfinished) {
		return map[string]any{"done": true, "ending": cmp.Or(why.Ending, record.EndingError)}, nil
	}
	return struct {
		pool.Result
		Detail string          `json:"detail,omitempty"`
		Truth  json.RawMessage `json:"truth"`
	}{result, result.Detail, result.Truth}, err
}

// An ending is a harness's account of why an episode is over.
type ending struct {
	Ending string `json:"ending"`
	Detail string `json:"detail"`
	Error  string `json:"error"` // the fault was not the agent's
}

var (
	endingName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	errEnding  = pool.Invalid.Errorf(`send {"ending": "a_short_name", "detail": "…"} to score the episode, or {"error": "…"} to leave it unscored`)
)

func (e *ending) reason() error {
	const longest = 4000
	clip := func(text string) string {
		return strings.Clone(strings.ToValidUTF8(text[:min(len(text), longest)], ""))
	}
	switch {
	case e.Error != "":
		return errors.New(clip(e.Error))
	case e.Ending == record.EndingUnfinished:
		return episode.Unfinished(clip(e.Detail))
	}
	return agent.Stop{Ending: cmp.Or(e.Ending, record.EndingStopped), Detail: clip(e.Detail)}
}

func abandon(_ http.ResponseWriter, _ *http.Request, session *pool.Session) (any, error) {
	return map[string]bool{"done": true}, session.Leave(agent.Stop{Ending: pool.EndingAbandoned})
}
