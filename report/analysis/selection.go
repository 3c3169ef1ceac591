package analysis

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"luca/record"
	"luca/world"
)

// A Selection names exactly the episodes behind a number, in a form that a link can carry.
type Selection struct {
	Groups []string // their keys; none stands for all
	// Only holds what each episode must have, as Pool.Only takes it.
	Only map[string]string
	// Paired holds the keys of groups. An instance counts only if each of them has such an episode on it.
	Paired []string
}

// Selection names the pool's episodes.
func (p *Pool) Selection() Selection { return Selection{Groups: []string{p.key}, Only: p.only} }

// Join names the episodes of both selections' groups that meet the terms of both.
func (s Selection) Join(other Selection) Selection {
	return Selection{union(s.Groups, other.Groups), merged(s.Only, other.Only), union(s.Paired, other.Paired)}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func merged(a, b map[string]string) map[string]string {
	both := make(map[string]string, len(a)+len(b))
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

// Pick returns the selected part of each pool that is named. Give it every pool, since those in Paired count too.
func (s Selection) Pick(pools []*Pool) (picked []*Pool) {
	pairedOn := map[record.Instance]int{}
	for _, p := range pools {
		named, paired := len(s.Groups) == 0 || slices.Contains(s.Groups, p.key), slices.Contains(s.Paired, p.key)
		if !named && !paired {
			continue
		}
		for name, value := range s.Only {
			p = p.Only(name, value)
		}
		if named {
			picked = append(picked, p)
		}
		for i, e := range p.Episodes {
			if paired && (i == 0 || p.Episodes[i-1].Instance != e.Instance) {
				pairedOn[e.Instance]++
			}
		}
	}
	for i, p := range picked {
		picked[i] = p.Where(func(e *Episode) bool { return pairedOn[e.Instance] == len(s.Paired) })
	}
	return picked
}

// Query spells the selection as group=KEY, only.NAME=VALUE and paired=KEY.
func (s Selection) Query() url.Values {
	query := url.Values{"group": slices.Clone(s.Groups), "paired": slices.Clone(s.Paired)}
	for name, value := range s.Only {
		query.Set("only."+name, value)
	}
	return query
}

// ParseSelection reads what Query wrote, and passes over the rest of a query.
func ParseSelection(query url.Values) Selection {
	s := Selection{union(query["group"], nil), map[string]string{}, union(query["paired"], nil)}
	for key := range query {
		if name, is := strings.CutPrefix(key, "only."); is && query.Get(key) != "" {
			s.Only[name] = query.Get(key)
		}
	}
	return s
}

// Words describes each of the selection's terms, its groups aside.
func (s Selection) Words() (terms []string) {
	for _, name := range slices.Sorted(maps.Keys(s.Only)) {
		switch words := world.Words(name); s.Only[name] {
		case Any:
			terms = append(terms, "has "+words)
		case Nonzero:
			terms = append(terms, words+" above 0")
		default:
			terms = append(terms, words+" is "+s.Only[name])
		}
	}
	if len(s.Paired) > 0 {
		terms = append(terms, "on the seeds that all sides share")
	}
	return terms
}
