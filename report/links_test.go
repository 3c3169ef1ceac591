package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
)

// Whatever a cell counts or averages, its selection gives that number again after a trip through a URL.
func TestEveryCellSelectsExactlyItsEpisodes(t *testing.T) {
	var e episodes
	random := rand.New(rand.NewPCG(1, 1))
	for _, agent := range []string{"heuristic", "a", "b"} {
		for _, change := range []string{"tier=easy", "tier=medium", "variant=backwards", "genes=40"} {
			for _, s := range e.add(group(agent, "mode=disease", change), make([]float64, 12)...) {
				for _, score := range []string{"earned", "composite", "diagnosis", "rescue", "rmse"}[:4+random.IntN(2)] {
					s.Scores[score] = random.Float64()
				}
				s.Ending = []string{"finished", "stopped", "timeout"}[random.IntN(3)]
				s.Traits = map[string]string{"fault_type": []string{"LOCK_HI", "PERSIST"}[random.IntN(2)]}
				s.Measures = map[string]float64{"blind_diagnosis": float64(random.IntN(2)), "refused_calls": float64(random.IntN(3))}
				s.Meta.Usage = &record.Usage{Input: random.Int64N(1000), Cost: new(random.Float64())}
				s.Audit = &record.Audit{
					Version: 1 + random.IntN(2), Gaps: map[string]record.Gap{"diagnosis": {Reader: random.Float64()}},
					Verdicts: map[string]record.Verdict{"diagnosis": {Name: record.VerdictNames()[random.IntN(4)]}},
				}
				if fate := random.IntN(20); fate < 3 {
					unscore(s, []record.Status{record.Failed, record.Skipped, record.Unfinished}[fate])
					s.Audit, s.Measures = nil, nil
				}
			}
		}
	}
	pools := e.pools()
	d, err := report.New(pools).Document()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, section := range d.Sections {
		for _, table := range section.Tables {
			for _, part := range table.Parts {
				for i, c := range slices.Concat(part.Rows...) {
					if c.Episodes == nil || c.Label {
						continue
					}
					query, _ := url.ParseQuery(c.Episodes.Query().Encode())
					column := table.Columns[i%len(table.Columns)]
					if problem := recount(c, column, analysis.ParseSelection(query).Pick(pools)); problem != "" {
						t.Errorf("%s, %s, %s: %s, but %v gives %s", section.ID, table.Title, column, c, query, problem)
					}
					checked++
				}
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d cells are links", checked)
	}
}

func recount(c document.Cell, column string, picked []*analysis.Pool) string {
	seeds, episodes, sum := map[int64]bool{}, 0, 0.0
	for _, p := range picked {
		for _, episode := range p.Episodes {
			value, _ := p.Reader(c.Metric)(episode)
			seeds[episode.Seed], episodes, sum = true, episodes+1, sum+value
		}
	}
	var got, want float64
	switch {
	case c.Estimate != nil && episodes != c.Estimate.N*len(picked), episodes == 0:
		return fmt.Sprint(episodes, " episodes")
	case c.Estimate != nil && len(picked) == 1 && c.Metric != "":
		got, want = sum/float64(episodes), c.Estimate.Value
	case c.Estimate != nil:
		got, want = float64(len(seeds)), float64(c.Estimate.N)
	case column == "n":
		got, want = float64(len(seeds)), *c.Number
	case c.Metric == "" || strings.HasPrefix(c.Metric, analysis.Verdict):
		got, want = float64(episodes), *c.Number
	default:
		got, want = sum, *c.Number
	}
	if math.Abs(got-want) > 1e-6 {
		return fmt.Sprint(got)
	}
	return ""
}
