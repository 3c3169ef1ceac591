package analysis

import (
	"hash/maphash"
	"iter"

	"luca/record"
)

// Standing is one group's result on one score.
type Standing struct {
	*record.Group
	Score Estimate
	// Errors and Skipped count episodes that have no score. CutShort counts
	// scored ones that a crash, a refusal or a limit ended.
	Errors, Skipped, CutShort int
	// Instances is equal, within one process, for standings scored on the same instances.
	Instances uint64
}

// Standings tallies a score in [0, 1] over summaries in the store's order, in
// memory that follows the number of groups alone.
func Standings(summaries iter.Seq2[*record.Summary, error], score string) ([]Standing, error) {
	var tallies []*tally
	for s, err := range summaries {
		if err != nil {
			return nil, err
		}
		if len(tallies) == 0 || tallies[len(tallies)-1].Group != s.Group {
			tallies = append(tallies, newTally(s.Group))
		}
		value, asked := s.Scores[score]
		tallies[len(tallies)-1].add(s.Instance, s.Status, s.Ending, value, asked)
	}
	standings := make([]Standing, len(tallies))
	for i, t := range tallies {
		standings[i] = t.finish()
	}
	return standings, nil
}

// Standing is what Standings gives for the pool's episodes.
func (p *Pool) Standing(score string) Standing {
	t, read := newTally(p.Group), p.Reader(score)
	for _, e := range p.Episodes {
		value, asked := read(e)
		t.add(e.Instance, e.Status, e.Ending, value, asked)
	}
	return t.finish()
}

type tally struct {
	Standing
	repeats averager
	means   moments
}

var instanceHash = maphash.MakeSeed()

func newTally(g *record.Group) *tally {
	t := &tally{Standing: Standing{Group: g}}
	t.repeats.emit = func(instance record.Instance, mean float64) {
		t.means.add(mean)
		t.Instances += maphash.Comparable(instanceHash, instance)
	}
	return t
}

func (t *tally) add(instance record.Instance, status record.Status, ending string, value float64, asked bool) {
	switch {
	case status == record.Failed:
		t.Errors++
	case status == record.Skipped:
		t.Skipped++
	case asked:
		t.repeats.add(instance, value)
		if ending != record.EndingFinished && ending != record.EndingStopped {
			t.CutShort++
		}
	}
}

func (t *tally) finish() Standing {
	t.repeats.flush()
	t.Score = t.means.estimate(false)
	return t.Standing
}

// An averager takes values in the order of their instances, and emits each instance's mean.
type averager struct {
	emit     func(record.Instance, float64)
	instance record.Instance
	sum, n   float64
}

func (a *averager) add(instance record.Instance, value float64) {
	if instance != a.instance {
		a.flush()
	}
	a.instance, a.sum, a.n = instance, a.sum+value, a.n+1
}

func (a *averager) flush() {
	if a.n > 0 {
		a.emit(a.instance, a.sum/a.n)
	}
	a.sum, a.n = 0, 0
}
