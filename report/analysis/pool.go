package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"luca/record"
)

// A Pool is the episodes of one group, which alone may share a mean.
type Pool struct {
	*record.Group
	Episodes        []*Episode // by instance, then repeat
	metrics, traits map[string]int
}

// Episode is what a pool keeps of a summary.
type Episode struct {
	ID string
	record.Instance
	Repeat int
	Status record.Status
	Ending string
	values []float64 // NaN where absent
	traits []string
}

// openEnded lists the metrics that can be below 1 without being shares of anything.
var openEnded = []string{"rmse", Cost, GainedBits, BestBits}

// Metrics names every score, measure and added metric that any episode has.
func (p *Pool) Metrics() []string { return slices.Sorted(maps.Keys(p.metrics)) }

// Reader returns a function that gives an episode's value of a metric, if it has one.
func (p *Pool) Reader(metric string) func(*Episode) (float64, bool) {
	column, known := p.metrics[metric]
	return func(e *Episode) (float64, bool) {
		if !known || column >= len(e.values) {
			return 0, false
		}
		return e.values[column], !math.IsNaN(e.values[column])
	}
}

// Where returns a pool of some of the episodes, good until the dataset's next Add.
func (p *Pool) Where(keep func(*Episode) bool) *Pool {
	part := *p
	part.Episodes = slices.DeleteFunc(slices.Clone(p.Episodes), func(e *Episode) bool { return !keep(e) })
	return &part
}

// Split divides the episodes that have a trait by its value.
func (p *Pool) Split(trait string) map[string]*Pool {
	parts := map[string]*Pool{}
	column, known := p.traits[trait]
	for _, e := range p.Episodes {
		if !known || column >= len(e.traits) || e.traits[column] == "" {
			continue
		}
		value := e.traits[column]
		if parts[value] == nil {
			parts[value] = &Pool{Group: p.Group, metrics: p.metrics, traits: p.traits}
		}
		parts[value].Episodes = append(parts[value].Episodes, e)
	}
	return parts
}

// each visits a metric's mean on every instance that has it in a scored episode.
func (p *Pool) each(metric string, visit func(record.Instance, float64)) {
	if _, known := p.metrics[metric]; !known {
		return
	}
	repeats, read := averager{emit: visit}, p.Reader(metric)
	for _, e := range p.Episodes {
		if value, has := read(e); has && e.Status == record.Scored {
			repeats.add(e.Instance, value)
		}
	}
	repeats.flush()
}

// Mean estimates a metric's mean over instances.
func (p *Pool) Mean(metric string) Estimate {
	var m moments
	p.each(metric, func(_ record.Instance, value float64) { m.add(value) })
	return m.estimate(slices.Contains(openEnded, metric))
}

// Sample returns a metric's value on each instance.
func (p *Pool) Sample(metric string) (s Sample) {
	p.each(metric, func(instance record.Instance, value float64) {
		s.Instances, s.Values = append(s.Instances, instance), append(s.Values, value)
	})
	s.open = slices.Contains(openEnded, metric)
	return s
}

// Total sums a metric over all the episodes that have it, scored or not, and counts them.
func (p *Pool) Total(metric string) (sum float64, episodes int) {
	read := p.Reader(metric)
	for _, e := range p.Episodes {
		if value, has := read(e); has {
			sum, episodes = sum+value, episodes+1
		}
	}
	return sum, episodes
}

// Median returns the scored episode with the upper median of a metric, or nil.
func (p *Pool) Median(metric string) *Episode {
	read := p.Reader(metric)
	episodes := p.Where(func(e *Episode) bool {
		_, has := read(e)
		return has && e.Status == record.Scored
	}).Episodes
	if len(episodes) == 0 {
		return nil
	}
	slices.SortFunc(episodes, func(a, b *Episode) int {
		x, _ := read(a)
		y, _ := read(b)
		if x == y {
			return compareEpisodes(a, b)
		}
		return cmp.Compare(x, y)
	})
	return episodes[len(episodes)/2]
}
