package web_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"luca/episode"
	"luca/record"
	"luca/report"
)

// A listing is what a page of episodes shows.
type listing struct {
	episodes, seeds int
	values          []float64
	sums            map[string]float64 // of those, by agent and condition
}

func (l *lab) list(url string) (found listing) {
	seeds := map[string]bool{}
	found.sums = map[string]float64{}
	for url != "" {
		page := l.expect(ok, url)
		for _, row := range matches(`(?s)<tr id="row-.*?>([^<]*)</a>.*?<td>(.*?)</td>(.*?)seed </span>(.*?)<`, page) {
			found.episodes++
			seeds[row[3]] = true
			for _, value := range matches(`class="number">(.*?)<`, row[1]) {
				found.values = append(found.values, parse(value[0]))
				found.sums[row[0]+row[2]] += parse(value[0])
			}
		}
		url = ""
		for _, next := range matches(`href="([^"]*)" rel="next"`, page) {
			url = next[0]
		}
	}
	found.seeds = len(seeds)
	return found
}

func parse(number string) float64 {
	value, err := strconv.ParseFloat(strings.NewReplacer("−", "-", ",", "", "$", "").Replace(number), 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// This reads only what a reader sees: each linked number of each section is worked out again from the list behind it.
func TestEachNumberLeadsToItsEpisodes(t *testing.T) {
	l := newLab(t)
	l.luca("run --tier hard --mode disease --genes 10 --agent random,causal-sweep --seeds 0-3")
	l.luca("run --world circuit --agent classical,random --seeds 0-2")
	l.luca("run --world pathway --genes 4,6 --agent bayes,random --seeds 0-1")
	l.luca("audit")
	l.luca("run --world pathway --genes 6 --rounds 1,8 --feedback 0,0.25 --agent random --seeds 0-1")
	l.store(l.begin("failed", "model", episode.Secret{}).End(errors.New("the provider is away")))
	for i, name := range []string{"model", "other"} {
		r := l.begin("priced"+name, name, episode.Secret{}).End(nil)
		r.Repeat, r.Meta.Usage, r.Meta.Incidents = 1, &record.Usage{Input: 12073, Output: 7, Cost: new(0.5 + float64(i))}, map[string]int{"nudged": 2}
		l.store(r)
	}

	checked, lists := map[string]int{}, map[string]listing{}
	for _, id := range report.SectionIDs() {
		for _, filter := range []string{"", "&tier=hard&agent=causal-sweep&seeds=1-3"} {
			page := l.expect(ok, "/?section="+id+filter)
			// Each begins with fixed text, which is many times quicker to search for than one pattern of them all.
			for _, slip := range []string{" 1 episodes", "Rmse", `12,?073\.0`, `>-0\.0+<`, `>−0\.0+<`, "`"} {
				if matches(slip, page) != nil {
					t.Errorf("%s reads badly: %q", id, slip)
				}
			}
			for _, link := range matches(`<a href="(/episodes\?[^"]*)">([^<]*)</a>( <small>)?`, page) {
				url, shown := link[0], parse(link[1])
				if _, known := lists[url]; !known {
					lists[url] = l.list(url)
				}
				found, sum := lists[url], 0.0
				for _, value := range found.values {
					sum += value
				}
				_, decimals, _ := strings.Cut(link[1], ".")
				near := func(x float64) bool {
					return math.Abs(x-shown) <= 0.5*math.Pow10(-len(decimals))+0.001
				}
				kind := "wrong"
				switch {
				case found.episodes == 0:
				case math.IsNaN(shown):
					kind = "name"
				case len(found.sums) == 2 && decimals != "" && strings.Contains(url, "order=seed"):
					sums := slices.Collect(maps.Values(found.sums))
					if gap := (sums[0] - sums[1]) / float64(found.seeds); found.episodes == 2*found.seeds && (near(gap) || near(-gap)) {
						kind = "difference"
					}
				case link[2] != "" && strings.Count(url, "=any") == 2: // between two scores, of which a list shows one
					kind = "difference"
				case link[2] == "" && decimals == "" && (shown == float64(found.episodes) || shown == float64(found.seeds)):
					kind = "count"
				case link[2] == "" && near(sum):
					kind = "total"
				case len(found.values) == found.episodes && near(sum/float64(found.episodes)):
					kind = "mean"
				}
				checked[kind]++
				if kind == "wrong" {
					t.Errorf("in %s, %s leads to %+v at %s", id, link[1], found, url)
				}
				if worstFirst := strings.Contains(url, "value=rmse") || strings.Contains(url, "value=cost"); worstFirst && kind == "mean" && found.values[0] != slices.Max(found.values) {
					t.Errorf("%s begins with the best: %v", url, found.values)
				}
			}
		}
	}
	if checked["count"] < 30 || checked["mean"] < 100 || checked["total"] == 0 {
		t.Errorf("too few links were found: %v", checked)
	}
}

func TestFiltersAreThoseOfTheCommands(t *testing.T) {
	l := newLab(t)
	l.luca("run --tier easy,hard --mode disease --agent random,heuristic --seeds 0-12")
	l.luca("run --world circuit --agent classical --budget 4,8 --seeds 0-1")
	for query, flags := range map[string]string{
		"noise=0.03": "--noise 0.03", "budget=4": "--budget 4", "world=circuit": "--world circuit", "only.seed=3&tier=easy": "--seeds 3 --tier easy",
		"min_score=0.4": "--min-score 0.4", "value=rescue&max_score=0": "--max-score rescue=0", "ending=finished": "--ending finished",
	} {
		if got, want := l.list("/episodes?"+query).episodes, len(l.records(flags)); got != want || got == 0 {
			t.Errorf("%s finds %d episodes, and %s finds %d", query, got, flags, want)
		}
	}
	l.expect(ok, "/episodes?page=999", "51 to 56 of 56", `id="filter-budget"`, `id="filter-verdict"`)
	l.expect(ok, "/episodes?agent=nobody", "No episode matches the filter", "agent nobody")
	l.expect(http.StatusBadRequest, "/?tier=middling", "choose from easy")
	l.expect(http.StatusNotFound, "/?section=x", "choose from", "leaderboard")
}

func TestEveryHeadingSortsBothWays(t *testing.T) {
	l := newLab(t)
	l.luca("run --world circuit --agent random,classical --budget 2,4 --seeds 8-10")
	l.store(l.begin("failed", "model", episode.Secret{}).End(errors.New("the provider is away")))
	column := func(order string, i int) (cells []string) {
		for _, row := range matches(`(?s)<tr id="row-.*?>(.*?)</tr>`, l.expect(ok, "/episodes?order="+order)) {
			cell := matches(`(?s)<t[hd].*?>(.*?)</t[hd]>`, row[0])[i][0]
			cells = append(cells, fmt.Sprintf("%30s", strings.TrimPrefix(regexp.MustCompile(`<.*?>`).ReplaceAllString(cell, ""), "seed ")))
		}
		return slices.Compact(cells)
	}
	for i, orders := range [][2]string{{"agent", "-agent"}, {"lowest", "highest"}, {"condition", "-condition"}, {"seed", "-seed"}, {"ending", "-ending"}} {
		up, down := column(orders[0], i), column(orders[1], i)
		if i == 1 { // an episode with no score is last either way
			holds(t, up[len(up)-1]+down[len(down)-1], "none"+strings.Repeat(" ", 26)+"none")
			up, down = up[:len(up)-1], down[:len(down)-1]
		}
		slices.Reverse(down)
		if numeric := i%2 == 1; len(up) < 2 || !slices.Equal(up, down) || numeric && !slices.IsSorted(up) {
			t.Errorf("%s gives %q, and the reverse of %s is %q", orders[0], up, orders[1], down)
		}
	}
}
