// Package analysis computes statistics from records and audits alone.
package analysis

import (
	"iter"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"luca/record"
)

// Estimate is a mean with its 95% interval, over N instances.
type Estimate struct {
	Mean, Low, High float64
	N               int
}

// Standing is one group's result.
type Standing struct {
	*record.Group
	Score           Estimate
	Errors, Skipped int
}

// Standings tallies a score in [0, 1] over summaries in the store's order, in
// memory that follows the groups alone. Repeats are averaged within an instance first.
func Standings(summaries iter.Seq2[*record.Summary, error], score string) ([]Standing, error) {
	var standings []Standing
	var instance record.Instance
	var instances, repeats moments
	endInstance := func() {
		if repeats.n > 0 {
			instances.add(repeats.mean)
		}
		repeats = moments{}
	}
	endGroup := func() {
		if endInstance(); len(standings) > 0 {
			standings[len(standings)-1].Score = instances.estimate()
		}
		instances = moments{}
	}
	for s, err := range summaries {
		if err != nil {
			return nil, err
		}
		if len(standings) == 0 || standings[len(standings)-1].Group != s.Group {
			endGroup()
			standings = append(standings, Standing{Group: s.Group})
		} else if s.Instance != instance {
			endInstance()
		}
		instance = s.Instance
		switch standing := &standings[len(standings)-1]; s.Status {
		case record.Scored:
			repeats.add(s.Scores[score])
		case record.Failed:
			standing.Errors++
		case record.Skipped:
			standing.Skipped++
		}
	}
	endGroup()
	return standings, nil
}

// moments accumulates a mean and variance by Welford's method.
type moments struct{ n, mean, squares float64 }

func (m *moments) add(x float64) {
	m.n++
	delta := x - m.mean
	m.mean += delta / m.n
	m.squares += delta * (x - m.mean)
}

// estimate gives a t interval after adding one score at each bound, as Agresti
// and Coull do for proportions. Equal scores then still leave room for doubt.
func (m moments) estimate() Estimate {
	e := Estimate{Mean: m.mean, N: int(m.n)}
	m.add(0)
	m.add(1)
	half := distuv.StudentsT{Sigma: 1, Nu: m.n - 1}.Quantile(0.975) * math.Sqrt(m.squares/(m.n-1)/m.n)
	e.Low, e.High = max(0, m.mean-half), min(1, m.mean+half)
	return e
}
