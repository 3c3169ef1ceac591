package server

import (
	"math"
	"net/http"
	"strings"

	"luca/internal/pool"
	"luca/internal/routes"
	"luca/world"
)

type worldDescription struct {
	Name         string               `json:"name"`
	Summary      string               `json:"summary"`
	Version      int                  `json:"version"`
	Settings     []settingDescription `json:"settings"`
	Tools        []world.Tool         `json:"tools"`
	Scores       []string             `json:"scores"`
	ScoreDetails []scoreDescription   `json:"score_details"`
	Rewards      []string             `json:"rewards"`
}

type scoreDescription struct {
	Name          string   `json:"name"`
	Help          string   `json:"help"`
	Min           *float64 `json:"min"`
	Max           *float64 `json:"max"`
	LowerIsBetter bool     `json:"lower_is_better"`
	Partial       bool     `json:"partial"`
	Rewardable    bool     `json:"rewardable"`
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
			settings[i].Min, settings[i].Max = bound(s.Min), bound(s.Max)
		}
	}
	d := worldDescription{Name: about.Name, Summary: about.Summary, Version: about.Version, Settings: settings, Tools: about.Tools, Scores: about.ScoreNames()}
	for _, s := range about.Scores {
		d.ScoreDetails = append(d.ScoreDetails, scoreDescription{s.Name, s.Help, bound(s.Min), bound(s.Max), s.LowerIsBetter, s.Partial, s.Rewardable()})
		if s.Rewardable() {
			d.Rewards = append(d.Rewards, s.Name)
		}
	}
	return d
}

// bound is nil where there is none, since JSON has no infinity.
func bound(value float64) *float64 {
	if math.IsInf(value, 0) {
		return nil
	}
	return &value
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
		if each.About().Name == name {
			return each.About(), nil
		}
		names = append(names, each.About().Name)
	}
	return world.About{}, pool.Unknown.Errorf("unknown world %.40q: choose from %s", name, strings.Join(names, ", "))
}
