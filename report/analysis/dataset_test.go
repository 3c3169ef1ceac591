package analysis_test

import (
	"fmt"
	"iter"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"luca/record"
	"luca/report/analysis"
)

func scored(g *record.Group, seed, repeat int, score float64) *record.Summary {
	return &record.Summary{
		ID: fmt.Sprint(g.Agent, seed, "/", repeat), Group: g, Instance: record.Instance{Seed: int64(seed)}, Repeat: repeat,
		Status: record.Scored, Ending: record.EndingFinished, Scores: map[string]float64{"composite": score},
	}
}

func unscored(g *record.Group, seed, repeat int, status record.Status) *record.Summary {
	s := scored(g, seed, repeat, 0)
	s.Status, s.Scores = status, nil
	return s
}

func stream(summaries []*record.Summary) iter.Seq2[*record.Summary, error] {
	return func(yield func(*record.Summary, error) bool) {
		for _, s := range summaries {
			if !yield(s, nil) {
				return
			}
		}
	}
}

func TestRepeatsAreAveragedFirstAndErrorsNever(t *testing.T) {
	g := &record.Group{Agent: "a"}
	crashed := scored(g, 1, 1, 0)
	crashed.Ending = "crash"
	summaries := []*record.Summary{
		scored(g, 0, 0, 1), scored(g, 0, 1, 1), scored(g, 0, 2, 1), unscored(g, 1, 0, record.Failed), crashed,
		unscored(g, 2, 0, record.Skipped), unscored(g, 3, 0, record.Failed),
	}
	// However summaries come, and whatever they replace.
	rapid.Check(t, func(t *rapid.T) {
		var d analysis.Dataset
		d.Add(unscored(&record.Group{Agent: "a"}, 0, 1, record.Failed))
		for _, s := range rapid.Permutation(slices.Concat(summaries, summaries[:2])).Draw(t, "order") {
			d.Add(s)
		}
		if s := d.Pools[0].Sample("composite"); len(d.Pools) != 1 || !slices.Equal(s.Values, []float64{1, 0}) || len(d.Pools[0].Only("status", "error").Episodes) != 2 {
			t.Fatalf("the sample is %+v", s)
		}
	})
}

func TestAnAbsentMetricIsNotZero(t *testing.T) {
	g := &record.Group{Agent: "a"}
	with := scored(g, 1, 0, 0.5)
	with.Scores["rmse"], with.Traits = 0.02, map[string]string{"fault_type": "PERSIST"}
	d, _ := analysis.Collect(stream([]*record.Summary{scored(g, 0, 0, 0.9), with, scored(g, 2, 0, 0.1), scored(g, 3, 0, 0.7)}))
	p := d.Pools[0]
	if e := p.Sample("rmse").Mean(); e.N != 1 || e.Value != 0.02 || p.Sample("cost").Mean().N != 0 {
		t.Errorf("rmse is %v", e)
	}
	if part := p.Only("fault_type", "PERSIST"); len(part.Episodes) != 1 || part.Sample("composite").Mean().Value != 0.5 {
		t.Errorf("the part is %v", part)
	}
	if median := p.Median("composite"); median.Seed != 3 {
		t.Errorf("the upper median is %+v", median)
	}
}

func TestPairsAreMatchedByInstance(t *testing.T) {
	a := analysis.Sample{Instances: []record.Instance{{File: "x"}, {File: "y"}, {Seed: 2}, {Seed: 5}}, Values: []float64{0.1, 0.2, 0.3, 0.4}}
	b := analysis.Sample{Instances: []record.Instance{{}, {File: "y"}, {Seed: 3}, {Seed: 5}, {Seed: 6}}, Values: []float64{9, 0.5, 9, 0.1, 9}}
	if d := a.Minus(b); !slices.Equal(d.Values, []float64{-0.3, 0.3}) || !slices.Equal(d.Instances, []record.Instance{{File: "y"}, {Seed: 5}}) {
		t.Errorf("the differences are %v", d)
	}
}
