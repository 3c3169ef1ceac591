package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"luca/record"
	"luca/world"
)

// A Pool is the episodes of one group, which alone may share a mean.
type Pool struct {
	*record.Group
	Episodes        []*Episode // by instance, then repeat
	metrics, traits map[string]int
	key             string
	only            map[string]string // what Only has asked of the episodes
	measures        map[string]bool
}

// Episode is what a pool keeps of a summary.
type Episode struct {
	ID string
	record.Instance
	Repeat  int
	Status  record.Status
	Ending  string
	Started time.Time
	values  []float64 // NaN where absent
	traits  []string
}

// LowerIsBetter reports whether less of a metric is better, as of an error, a cost or a gap.
func (p *Pool) LowerIsBetter(metric string) bool {
	if score, is := p.About().Score(metric); is {
		return score.LowerIsBetter
	}
	return metric == Cost || IsGap(metric) || strings.HasSuffix(metric, Tokens) || strings.HasPrefix(metric, Incident) || strings.HasPrefix(metric, Failure)
}

// IsGap reports whether a metric is one of the audit's gaps.
func IsGap(metric string) bool {
	return strings.HasSuffix(metric, DesignGap) || strings.HasSuffix(metric, InferenceGap)
}

// A Limiter is a world whose measures include counts that its rules limit.
type Limiter interface {
	// Limits gives the most that each such count can be in a group's episodes. No interval goes beyond it.
	Limits(*record.Group) map[string]int
}

// limit is the range of a metric's values, or nil for a measure that is taken for a share until a value says otherwise.
func (p *Pool) limit(metric string) *[2]float64 {
	if score, is := p.About().Score(metric); is && score.Min < score.Max {
		return &[2]float64{score.Min, score.Max}
	}
	w, _ := world.Find(p.World)
	if limiter, ok := w.(Limiter); ok && p.measures[metric] {
		if most, is := limiter.Limits(p.Group)[metric]; is {
			return &[2]float64{0, float64(most)}
		}
	}
	switch {
	case IsGap(metric):
		return &[2]float64{-1, 1}
	case slices.Contains([]string{Cost, GainedBits, BestBits}, metric):
		return &[2]float64{0, math.Inf(1)}
	}
	return nil
}

// blank is a metric's sample before it has values.
func (p *Pool) blank(metric string) Sample {
	s := Sample{Metric: metric, Episodes: p.Selection(), Signed: IsGap(metric), limit: p.limit(metric)}
	s.Episodes.Only = merged(map[string]string{"status": string(record.Scored), metric: Any}, p.only)
	return s
}

// Metrics names every score, measure and added metric that any episode has.
func (p *Pool) Metrics() []string { return slices.Sorted(maps.Keys(p.metrics)) }

// Measures names the metrics that are the world's measures.
func (p *Pool) Measures() []string { return slices.Sorted(maps.Keys(p.measures)) }

// Has reports whether any episode of the group has a metric.
func (p *Pool) Has(metric string) bool {
	_, has := p.metrics[metric]
	return has
}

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
// Its Selection knows nothing of keep, so a report uses Only.
func (p *Pool) Where(keep func(*Episode) bool) *Pool {
	part := *p
	part.Episodes = slices.DeleteFunc(slices.Clone(p.Episodes), func(e *Episode) bool { return !keep(e) })
	return &part
}

// Besides a number, Only takes these as the value of a metric.
const (
	Any     = "any"
	Nonzero = "nonzero"
)

// Only returns the episodes with some value of "status", "ending", "seed", a trait or a metric.
func (p *Pool) Only(name, value string) *Pool {
	read := p.Reader(name)
	_, isTrait := p.traits[name]
	number, err := strconv.ParseFloat(value, 64)
	part := p.Where(func(e *Episode) bool {
		switch {
		case name == "status":
			return string(e.Status) == value
		case name == "ending":
			return e.Ending == value
		case name == "seed":
			return strconv.FormatInt(e.Seed, 10) == value
		case isTrait:
			return p.Trait(e, name) == value
		}
		x, has := read(e)
		return has && (value == Any || value == Nonzero && x != 0 || err == nil && x == number)
	})
	part.only = merged(p.only, map[string]string{name: value})
	return part
}

// Scored returns the episodes that have a score.
func (p *Pool) Scored() *Pool { return p.Only("status", string(record.Scored)) }

// Values lists, with repeats, the values that the episodes have of a trait.
func (p *Pool) Values(trait string) (values []string) {
	for _, e := range p.Episodes {
		if value := p.Trait(e, trait); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// Sample returns a metric's mean on every instance that has it in a scored episode.
func (p *Pool) Sample(metric string) Sample {
	s, read, repeats := p.blank(metric), p.Reader(metric), 0.0
	if !p.Has(metric) {
		return s
	}
	s.Instances, s.Values = make([]record.Instance, 0, len(p.Episodes)), make([]float64, 0, len(p.Episodes))
	for _, e := range p.Episodes {
		value, has := read(e)
		if !has || e.Status != record.Scored {
			continue
		}
		if n := len(s.Values); n == 0 || s.Instances[n-1] != e.Instance {
			s.Instances, s.Values, repeats = append(s.Instances, e.Instance), append(s.Values, 0), 0
		}
		mean := &s.Values[len(s.Values)-1]
		repeats++
		*mean += (value - *mean) / repeats
	}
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
	episodes := p.Scored().Only(metric, Any).Episodes
	if len(episodes) == 0 {
		return nil
	}
	slices.SortFunc(episodes, func(a, b *Episode) int {
		x, _ := read(a)
		y, _ := read(b)
		return cmp.Or(cmp.Compare(x, y), compareEpisodes(a, b))
	})
	return episodes[len(episodes)/2]
}

// Trait returns an episode's value of a trait, or "" if it has none.
func (p *Pool) Trait(e *Episode, name string) string {
	if column, known := p.traits[name]; known && column < len(e.traits) {
		return e.traits[column]
	}
	return ""
}
