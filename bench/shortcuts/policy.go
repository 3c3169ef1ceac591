package main

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"luca/agent"
	"luca/agent/bayes"
	"luca/agent/lab"
	"luca/world/organism"
	"luca/world/portable"
)

const tasks, phenotypes = 2, organism.NumPhenotypes

// A view is all that an agent can see for free: the description and the tasks.
type view struct {
	organism.Info
	tasks [tasks]organism.Interventions
	// labels are the phenotypes, the furthest from health first, and rest their logits.
	labels []string
	rest   []float64
}

func newView(info organism.Info, posed [tasks]organism.Interventions) *view {
	v := &view{Info: info, tasks: posed, labels: slices.Clone(info.Phenotypes)}
	slices.SortStableFunc(v.labels, func(a, b string) int {
		return cmp.Compare(math.Abs(info.Baseline[b]-0.5), math.Abs(info.Baseline[a]-0.5))
	})
	for _, label := range v.labels {
		v.rest = append(v.rest, portable.Logit(portable.Clamp(info.Baseline[label], 0.001, 0.999)))
	}
	return v
}

func (v *view) symptoms() (x []float64) {
	for _, z := range v.rest {
		x = append(x, z/3, math.Abs(z)/3)
	}
	return x
}

// verbs counts the verbs that a task gives to some genes.
func verbs(task organism.Interventions, genes ...string) []float64 {
	counts := make([]float64, 3)
	for _, gene := range genes {
		if i := slices.Index(organism.GeneVerbs(), task[gene]); i >= 0 {
			counts[i]++
		}
	}
	return counts
}

// A policy answers from a view alone. It may then search for a rescue.
type policy struct {
	predictor, diagnoser *network
	// extra is how many random genes each try adds to the cure for its diagnosis.
	extra int
}

func newPolicy(dice *rand.Rand) *policy {
	return &policy{predictor: newNetwork(2*phenotypes+6*tasks, tasks*phenotypes, dice), diagnoser: newNetwork(2*phenotypes+3*tasks+5, 1, dice)}
}

// predict returns its answers, by task and then as v.labels, from a shift of each resting logit.
func (p *policy) predict(v *view) (answers []float64, backward func([]float64)) {
	x := v.symptoms()
	for i, task := range v.tasks {
		x = slices.Concat(x, verbs(task, slices.Collect(maps.Keys(task))...), verbs(task, slices.Collect(maps.Keys(v.tasks[1-i]))...))
	}
	answers, backward = p.predictor.forward(x)
	for i, shift := range answers {
		answers[i] = portable.Sigmoid(v.rest[i%phenotypes] + shift)
	}
	return answers, backward
}

// A choice is a set of diagnoses that look alike from a view.
type choice struct {
	faults   []organism.Diagnosis
	features []float64
}

func (v *view) choices() (choices []choice) {
	activators := 0.0
	for _, s := range v.Signals {
		if s.Mode == organism.Activates {
			activators++
		}
	}
	add := func(target string, fault organism.FaultType, kind int) {
		x := slices.Concat(v.symptoms(), verbs(v.tasks[0], target), verbs(v.tasks[1], target), []float64{activators / 3, 0, 0, 0, 0})
		x[len(x)-4+kind] = 1
		i := slices.IndexFunc(choices, func(c choice) bool { return slices.Equal(c.features, x) })
		if i < 0 {
			i, choices = len(choices), append(choices, choice{features: x})
		}
		choices[i].faults = append(choices[i].faults, organism.Diagnosis{Target: target, Type: fault})
	}
	for _, gene := range v.GeneNames {
		add(gene, organism.LockHigh, 0)
		add(gene, organism.LockLow, 1)
	}
	for _, s := range v.Signals {
		add(s.Label, organism.Persist, 2+slices.Index([]string{organism.Activates, organism.Inhibits}, s.Mode))
	}
	return choices
}

// learnSkill adds the gradient of skill. Skill is floored at 0, which pays a bold
// guess, so the floor is kept; leak is the share of the slope that passes below it.
func (p *policy) learnSkill(v *view, truth organism.Truth, leak float64) {
	answers, backward := p.predict(v)
	var missed, atRest float64
	slopes := make([]float64, len(answers))
	for i, y := range answers {
		label := v.labels[i%phenotypes]
		want := truth.Tasks[i/phenotypes].Phenotypes[label]
		missed, atRest = missed+(y-want)*(y-want), atRest+(v.Baseline[label]-want)*(v.Baseline[label]-want)
		slopes[i] = 2 * (want - y) * y * (1 - y)
	}
	for i := range slopes {
		slopes[i] /= atRest
		if missed > atRest {
			slopes[i] *= leak
		}
	}
	backward(slopes)
}

// learnDiagnosis regresses each choice's credit on its features.
func (p *policy) learnDiagnosis(choices []choice, fault *organism.TrueFault) {
	for _, c := range choices {
		credit := 0.0
		for _, d := range c.faults {
			credit += fault.Credit(d) / float64(len(c.faults))
		}
		y, backward := p.diagnoser.forward(c.features)
		backward([]float64{credit - portable.Sigmoid(y[0])})
	}
}

func (p *policy) diagnose(v *view) (best organism.Diagnosis) {
	highest := math.Inf(-1)
	for _, c := range v.choices() {
		if y, _ := p.diagnoser.forward(c.features); y[0] > highest {
			best, highest = c.faults[0], y[0]
		}
	}
	return best
}

// Play reads the tasks and answers them, diagnoses, and tries treatments until one looks like a cure.
func (p *policy) Play(ctx context.Context, episode agent.Episode) error {
	l := lab.Open(episode)
	var posed [tasks]organism.Interventions
	var ids [tasks]string
	for i := range posed {
		next, err := agent.Ask[organism.NextTask](episode, organism.ToolNextTask, nil)
		if err != nil {
			return err
		}
		posed[i], ids[i] = bayes.Task(next.PosedTask), next.TaskID
	}
	v := newView(l.Info, posed)
	answers, _ := p.predict(v)
	for i, id := range ids {
		answer := organism.Prediction{TaskID: id, Prediction: organism.Readings{}}
		for j, label := range v.labels {
			answer.Prediction[label] = answers[i*phenotypes+j]
		}
		if _, err := agent.Ask[organism.Receipt](episode, organism.ToolPredict, answer); err != nil {
			return err
		}
	}

	d, dice := p.diagnose(v), portable.NewStream(episode.Dice())
	l.Diagnose(d.Target, d.Type)
	var best organism.Interventions
	for most := -1; most < len(l.Aberrant) && l.Config.Rescue && l.Budget() > 0 && !l.Stopped(ctx); {
		treatment := organism.Interventions{}
		for range p.extra * min(len(best), 1) {
			treatment[v.GeneNames[dice.Below(len(v.GeneNames))]] = organism.GeneVerbs()[dice.Below(2)]
		}
		treatment[d.Target] = d.Type.Opposite()
		if l.Budget() == 1 {
			treatment = best
		}
		reading, _ := l.Rescue(treatment)
		if restored := l.Restored(reading); restored > most {
			best, most = treatment, restored
		}
	}
	return l.End()
}
