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
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/internal/version"
	"luca/record"
	"luca/world"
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
		{"POST /v1/episodes", s.open},
		{"GET /v1/episodes/{id}", s.record},
		{"POST /v1/episodes/{id}/end", s.end},
		{"DELETE /v1/episodes/{id}", s.abandon},
	}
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
	}{version.Version, s.DB != nil, s.Table.Load()})
}

type worldDescription struct {
	Name     string               `json:"name"`
	Summary  string               `json:"summary"`
	Version  int                  `json:"version"`
	Settings []settingDescription `json:"settings"`
	Tools    []world.Tool         `json:"tools"`
	Scores   []string             `json:"scores"`
}

type settingDescription struct {
	Name    string   `json:"name"`
	Help    string   `json:"help"`
	Default string   `json:"default,omitzero"`
	Choices []string `json:"choices,omitzero"`
	Set     bool     `json:"set,omitzero"`
	Min     *float64 `json:"min,omitzero"`
	Max     *float64 `json:"max,omitzero"`
	Whole   bool     `json:"whole,omitzero"`
}

func describe(about world.About) worldDescription {
	settings := make([]settingDescription, len(about.Settings))
	for i, s := range about.Settings {
		settings[i] = settingDescription{Name: s.Name, Help: s.Help, Default: s.Default, Choices: s.Choices, Set: s.Set, Whole: s.Whole}
		if s.Choices == nil {
			settings[i].Min, settings[i].Max = &s.Min, &s.Max
		}
	}
	return worldDescription{about.Name, about.Summary, about.Version, settings, about.Tools, about.ScoreNames()}
}

func (s *server) listWorlds(w http.ResponseWriter, _ *http.Request) {
	var worlds []worldDescription
	for _, each := range s.Worlds {
		worlds = append(worlds, describe(each.About()))
	}
	routes.Reply(w, http.StatusOK, map[string]any{"worlds": worlds})
}

func (s *server) describeWorld(w http.ResponseWriter, r *http.Request) {
	about, err := s.about(r.PathValue("world"))
	routes.Answer(w, describe(about), err)
}

func (s *server) about(name string) (world.About, error) {
	var names []string
	for _, each := range s.Worlds {
		if names = append(names, each.About().Name); each.About().Name == name {
			return each.About(), nil
		}
	}
	return world.About{}, pool.Unknown.Errorf("unknown world %.40q: choose from %s", name, strings.Join(names, ", "))
}

func (s *server) open(w http.ResponseWriter, r *http.Request) {
	seat, err := s.openSeat(w, r)
	if err != nil {
		routes.Fail(w, err)
		return
	}
	url := s.episodeURL(r, seat)
	routes.Reply(w, http.StatusOK, struct {
		ID     string `json:"id"`
		URL    string `json:"url"`
		MCPURL string `json:"mcp_url"`
		routes.Briefing
	}{seat.ID, url, url + "/mcp", routes.Briefing(seat.Brief())})
}

func (s *server) openSeat(w http.ResponseWriter, r *http.Request) (*pool.Session, error) {
	body, err := routes.ReadBody(w, r)
	if err != nil {
		return nil, err
	}
	fields, err := pool.Fields(body)
	if err != nil {
		return nil, err
	}
	request := pool.Request{Via: "http"}
	if err := request.Read(fields); err != nil {
		return nil, err
	}
	return s.Table.Open(r.Context(), request)
}

func (s *server) record(w http.ResponseWriter, r *http.Request) {
	if s.DB == nil {
		routes.Fail(w, pool.Unknown.Errorf("this server stores no episodes: start it without --no-store"))
	} else if stored, err := s.DB.Get(r.PathValue("id")); err != nil {
		routes.Fail(w, pool.Unknown.Errorf("%v; an episode is stored when it ends", err))
	} else {
		routes.Reply(w, http.StatusOK, stored.Export())
	}
}

// end lets the harness say why an episode ended. Its agent may not, or it
// could have a poor episode left out of the mean.
func (s *server) end(w http.ResponseWriter, r *http.Request) {
	seat, err := s.Table.FindID(r.PathValue("id"))
	var why ending
	if err == nil {
		err = why.read(w, r)
	}
	if err != nil {
		routes.Fail(w, err)
		return
	}
	result, err := seat.End(why.reason())
	if why.Error != "" && err != nil && routes.Failure(err).Code == pool.Gone {
		routes.Reply(w, http.StatusOK, map[string]any{"done": true, "ending": record.EndingError})
		return
	}
	routes.Answer(w, result, err)
}

// An ending is a harness's account of why an episode is over.
type ending struct {
	Ending string `json:"ending"`
	Detail string `json:"detail"`
	Error  string `json:"error"` // the fault was not the agent's
}

var endingName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

func (e *ending) read(w http.ResponseWriter, r *http.Request) error {
	body, err := routes.ReadBody(w, r)
	if err != nil || len(bytes.TrimSpace(body)) == 0 {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(e)
	unscored := e.Ending == record.EndingError || e.Ending == record.EndingSkipped
	if err != nil || e.Ending != "" && (e.Error != "" || unscored || !endingName.MatchString(e.Ending)) {
		return pool.Invalid.Errorf(`send {"ending": "a_short_name", "detail": "…"} to score the episode, or {"error": "…"} to leave it unscored`)
	}
	return nil
}

func (e *ending) reason() error {
	const longest = 4000
	clip := func(text string) string {
		return strings.ToValidUTF8(text[:min(len(text), longest)], "")
	}
	if e.Error != "" {
		return errors.New(clip(e.Error))
	}
	return agent.Stop{Ending: cmp.Or(e.Ending, record.EndingStopped), Detail: clip(e.Detail)}
}

func (s *server) abandon(w http.ResponseWriter, r *http.Request) {
	seat, err := s.Table.FindID(r.PathValue("id"))
	if err == nil {
		err = seat.Leave(agent.Stop{Ending: pool.EndingAbandoned})
	}
	routes.Answer(w, map[string]bool{"done": true}, err)
}
