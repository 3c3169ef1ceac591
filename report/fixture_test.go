package report_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
	"luca/report/render"
	"luca/world"
	_ "luca/world/all"
)

// group is an agent on medium healthy organisms, but for changes such as "tier=hard" or "world=pathway".
func group(agent string, changes ...string) *record.Group {
	settings := world.Settings{}
	for _, change := range changes {
		name, value, _ := strings.Cut(change, "=")
		settings[name] = value
	}
	w, _ := world.Find(settings["world"])
	delete(settings, "world")
	c, err := w.Configure(settings, nil)
	if err != nil {
		panic(err)
	}
	brief := c.Brief()
	return &record.Group{
		World: brief.World, WorldVersion: 1, Settings: w.About().Recorded(brief.Settings), Budget: brief.Budget, Split: "test",
		PromptHash: record.Digest([]byte(brief.Prompt)), Agent: agent,
	}
}

// episodes are summaries with scores that a test chooses.
type episodes []*record.Summary

// add gives a group one score, as both earned and composite, on seeds from 0, and returns those summaries.
func (e *episodes) add(g *record.Group, scores ...float64) episodes {
	for seed, score := range scores {
		*e = append(*e, &record.Summary{
			ID: fmt.Sprint("episode", len(*e)), Group: g, Instance: record.Instance{Seed: int64(seed)},
			Status: record.Scored, Ending: record.EndingFinished, Scores: map[string]float64{world.Earned: score, world.Composite: score},
		})
	}
	return (*e)[len(*e)-len(scores):]
}

func unscore(s *record.Summary, status record.Status) { s.Status, s.Scores = status, nil }

func (e episodes) report() *report.Report { return report.New(e.pools()) }

func (e episodes) pools() []*analysis.Pool {
	var d analysis.Dataset
	for _, s := range e {
		d.Add(s)
	}
	var groups []*record.Group
	for _, p := range d.Pools {
		groups = append(groups, p.Group)
	}
	record.LabelAgents(groups)
	return d.Pools
}

// lines are a document as a terminal shows it, with runs of spaces closed up.
func lines(t *testing.T, d document.Document, err error) (all []string) {
	t.Helper()
	var text strings.Builder
	if err == nil {
		err = render.Text(&text, d)
	}
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(text.String()) {
		all = append(all, strings.Join(strings.Fields(line), " "))
	}
	return all
}

func (e episodes) section(t *testing.T, id string) []string {
	t.Helper()
	d, err := e.report().Document(id)
	return lines(t, d, err)
}

// expect finds lines in order. In each, "…" stands for anything.
func expect(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	rest := got
	for _, want := range wanted {
		at := slices.IndexFunc(rest, func(line string) bool { return matches(line, want) })
		if at < 0 {
			t.Fatalf("no line %q, in its place, in:\n%s", want, strings.Join(got, "\n"))
		}
		rest = rest[at+1:]
	}
}

func matches(line, pattern string) bool {
	pieces := strings.Split(pattern, "…")
	line, found := strings.CutPrefix(line, pieces[0])
	for _, piece := range pieces[1:] {
		if !found {
			return false
		}
		_, line, found = strings.Cut(line, piece)
	}
	return found && (line == "" || strings.HasSuffix(pattern, "…"))
}

func withSettings(g *record.Group, settings map[string]string) *record.Group {
	changed := *g
	changed.AgentSettings = maps.Clone(settings)
	return &changed
}
