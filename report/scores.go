package report

import (
	"maps"
	"slices"
	"strings"

	"luca/report/analysis"
	"luca/world"
	"luca/world/circuit"
)

var scores = analyser{"scores", "Sub-scores",
	"What the composite is made of, and finer scores beside it. A task that was asked and not attempted scores 0.",
	func(b *builder) {
		parts := []string{world.Composite, "prediction", "diagnosis", "rescue"}
		prediction := []string{"prediction", "solved", "skill", "rmse"}
		rescue := []string{"rescue_first", "rescue_best", "collateral"}
		b.grid(b.having("diagnosis", "rescue"), means(parts...)...).table("Prediction, diagnosis and rescue").
			draw(plot{name: "sub-scores", caption: "The three parts of the composite score in disease.", axis: "score", columns: []int{1, 2, 3}})
		b.grid(b.having("prediction"), means(prediction...)...).table("Prediction",
			"Solved is the share of tasks with every phenotype right. Skill is the share of the error of predicting rest that is removed. "+
				"RMSE is over the answered tasks alone, so it can favour an agent that leaves hard ones unanswered.")
		b.grid(b.having("rescue"), append([]column{gapOf("rescue minus diagnosis", "rescue", "diagnosis")}, means(rescue...)...)...).
			table("Rescue", "Rescue minus diagnosis is paired by seed. Collateral counts healthy phenotypes that the scored attempt broke.").
			draw(plot{name: "rescue-gap", caption: "How far rescue runs ahead of diagnosis, paired by seed.", axis: "rescue − diagnosis", columns: []int{0}, signed: true})

		// Any other world's scores need no code here.
		shown := slices.Concat(parts, rescue, []string{"network_f1"})
		if len(b.having("prediction")) > 0 {
			shown = append(shown, prediction...)
		}
		if b.Name != circuit.Name {
			b.grid(b.conditions, means(filter(b.ScoreNames(), func(score string) bool { return !slices.Contains(shown, score) })...)...).table("Other scores")
		}
	}}

// having returns the conditions in which any agent has any of the metrics.
func (s *sheet) having(metrics ...string) []*condition {
	return filter(s.conditions, func(c *condition) bool {
		return slices.ContainsFunc(c.entries, func(e *entry) bool {
			return slices.ContainsFunc(e.pool.Metrics(), func(metric string) bool { return slices.Contains(metrics, metric) })
		})
	})
}

// metricsAfter lists, less a prefix, the metrics that start with it.
func (s *sheet) metricsAfter(prefix string) []string {
	found := map[string]bool{}
	for _, e := range s.entries() {
		for _, metric := range e.pool.Metrics() {
			if rest, has := strings.CutPrefix(metric, prefix); has {
				found[rest] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

var diagnosis = analyser{"diagnosis", "Diagnosis",
	"The diagnosis score, by the kind of fault and by how many other faults would look the same at rest.",
	func(b *builder) {
		b.diagnosisBy("fault_type", "fault type", "")
		b.diagnosisBy("alternatives", "number of alternatives", "alternatives=")
		const blind = "blind_diagnosis"
		b.grid(b.having(blind), meanOf("share of episodes", blind, 3), totalOf("episodes", blind, 0),
			column{"their diagnosis score", func(e *entry) Cell {
				read := e.pool.Reader(blind)
				return estimateCell(e.pool.Where(func(episode *analysis.Episode) bool {
					value, _ := read(episode)
					return value == 1
				}).Mean("diagnosis"), 3)
			}}).table("Diagnoses made with no experiment")
	}}

func (b *builder) diagnosisBy(trait, title, prefix string) {
	conditions, parts, values := b.having("diagnosis"), map[*entry]map[string]*analysis.Pool{}, map[string]*analysis.Pool{}
	for _, c := range conditions {
		for _, e := range c.entries {
			parts[e] = e.pool.Split(trait)
			maps.Copy(values, parts[e])
		}
	}
	columns := []column{meanOf("all", "diagnosis", 3)}
	p := plot{name: "diagnosis by " + trait, caption: "Diagnosis by " + title + ".", axis: "diagnosis score"}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		p.columns = append(p.columns, len(columns))
		columns = append(columns, column{prefix + oneLine(value), func(e *entry) Cell {
			if parts[e][value] == nil {
				return blank
			}
			cell := meanCell(parts[e][value], "diagnosis", 3)
			cell.Trait, cell.TraitValue = trait, value
			return cell
		}})
	}
	if len(values) > 0 {
		b.grid(conditions, columns...).table("By " + title).draw(p)
	}
}

// totalOf is a metric's sum over episodes.
func totalOf(title, metric string, digits int) column {
	return column{title, func(e *entry) Cell {
		if sum, episodes := e.pool.Total(metric); episodes > 0 {
			return numberCell(sum, digits)
		}
		return blank
	}}
}
