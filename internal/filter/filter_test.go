package filter_test

import (
	"net/url"
	"strings"
	"testing"

	"luca/internal/filter"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
)

// rival shares two settings' names with the organism, with other choices and another range.
type rival struct{ world.World }

func (rival) About() world.About {
	return world.About{Name: "rival", Version: 1, Scores: []world.Score{world.EarnedIsComposite, {Name: world.Composite}}, Settings: []world.Setting{
		{Name: "tier", Choices: []string{"tiny", "easy"}, Default: "tiny"}, {Name: "genes", Min: 1, Max: 3, Whole: true},
	}}
}

func init() { world.Register(rival{}) }

func TestFilters(t *testing.T) {
	group := func(w, agent string, settings, agentSettings map[string]string) *record.Group {
		return &record.Group{World: w, WorldVersion: 1, Split: "test", Budget: 8, Agent: agent, Settings: settings, AgentSettings: agentSettings}
	}
	episodes := []*record.Summary{
		{
			ID: "a", Group: group("organism", "vllm/m", map[string]string{"tier": "medium"}, map[string]string{"reasoning_effort": "high", "temperature": "0.5"}),
			Status: record.Scored, Scores: map[string]float64{"earned": 0.8, "rescue": 0.1}, Traits: map[string]string{"fault_type": "x"},
			Audit: &record.Audit{Verdicts: map[string]record.Verdict{"diagnosis": {Name: record.Lucky}}},
		},
		{
			ID: "b", Group: group("organism", "vllm/m", map[string]string{"tier": "easy", "noise": "0.2", "tasks": "diagnose,rescue"}, map[string]string{"version": "2"}),
			Instance: record.Instance{Seed: 5}, Status: record.Failed, Ending: record.EndingPaused,
		},
		{ID: "c", Group: group("rival", "one,two", map[string]string{"genes": "2"}, nil), Status: record.Scored, Scores: map[string]float64{"earned": 0.2}},
	}
	episodes[2].GivenLabel = "mine"
	record.LabelAgents([]*record.Group{episodes[0].Group, episodes[1].Group, episodes[2].Group})
	pick := func(query url.Values) (ids string) {
		f, err := filter.Parse(query)
		if err != nil {
			return err.Error()
		}
		picks := f.Store()
		for _, s := range episodes {
			if picks.Group(s.Group) && (picks.Seeds == nil || picks.Seeds.Contains(s.Seed)) && (picks.Episode == nil || picks.Episode(s)) {
				ids += s.ID
			}
		}
		return ids
	}
	for text, want := range map[string]string{
		"page=2&tier=": "abc", "noise=0.01": "a", "noise=.20": "b", "budget=8.0": "abc", "tasks=rescue,diagnose": "b",
		"tier=TINY": "c", "tier=easy,medium": "ab", "tier=tiny&tier=easy": "bc", "genes=2": "c", "genes=20": "ab",
		"agent=vllm/m": "ab", "agent=mine": "c", "agent=one,two": "c", "agent=mine,vllm/m": "abc", "agent=nobody": "",
		"reasoning_effort=HIGH": "a", "reasoning_effort=default": "bc", "temperature=0.50,1": "a", "allow_truncation=false": "abc", "agent.version=2": "b",
		"python_seconds=60": "", "python_seconds=30": "abc", "tools=none": "abc", "tools=python": "",
		"seeds=1-9": "b", "seed=0": "ac", "status=error": "b", "ending=paused": "b", "verdict=lucky": "a", "trait.fault_type=x": "a",
		"min_score=0.2": "ac", "max_score=0.2": "c", "min_score=0.5&max_score=rescue%3D0.1": "a", "min_score=rescue%3D0": "a",

		"tier=vast": "!unknown tier", "world=organism&tier=tiny": "!unknown tier", "world=rival&genes=20": "!from 1 to 3", "world=x": "!unknown world",
		"status=fine": "!unknown status", "min_score=nan": "!no bound", "min_score=luck%3D1": "!unknown score", "seeds=3-1": "!rising", "temperature=9": "!from 0 to 2",
	} {
		query, _ := url.ParseQuery(text)
		got := pick(query)
		if words, fails := strings.CutPrefix(want, "!"); fails && !strings.Contains(got, words) || !fails && got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
	for _, s := range episodes {
		for name, value := range filter.Values(s.Group) {
			if got := pick(url.Values{name: {value}}); len(got) > len(episodes) || !strings.Contains(got, s.ID) {
				t.Errorf("%s=%s, which %s has, gave %q", name, value, s.ID, got)
			}
		}
	}
}
