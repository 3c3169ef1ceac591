package views

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"luca/view"
	"luca/world/organism"
)

// maxPicked is the most genes that are offered one by one. More are typed.
const maxPicked = 60

type moves struct {
	Open              *view.Prediction // the task that awaits an answer
	TasksLeft         int
	Typed             bool
	Sealed, CanRescue bool
	Targets           []targets
	Undone            string // what would score 0 if the episode ended now
}

// targets are genes or signals, with the verbs that apply to them.
type targets struct {
	Kind  string
	Names []string
	Verbs []organism.Verb
	Modes map[string]string
}

// Moves is what may be done next.
func (p *page) Moves() moves {
	d := moves{Typed: len(p.Info.GeneNames) > maxPicked}
	d.Targets = []targets{{"Genes", p.Info.GeneNames, organism.GeneVerbs(), nil}, {"Signals", nil, organism.SignalVerbs(), map[string]string{}}}
	for _, signal := range p.Info.Signals {
		d.Targets[1].Names, d.Targets[1].Modes[signal.Label] = append(d.Targets[1].Names, signal.Label), signal.Mode
	}
	if i := slices.IndexFunc(p.Predictions, func(task view.Prediction) bool { return task.Answer == nil }); i >= 0 {
		d.Open, d.Sealed = &p.Predictions[i], p.Rules.Sealed
	}
	if p.Predict {
		d.TasksLeft = p.NumTasks - len(p.Predictions)
	}
	d.CanRescue = p.Rescue && (!p.Diagnose || p.Diagnosis != nil)
	var undone []string
	for what, left := range map[string]bool{
		"the diagnosis": p.Diagnose && p.Diagnosis == nil, "the rescue": p.Rescue && p.LastRescue() == nil, "each unanswered task": d.TasksLeft > 0 || d.Open != nil,
	} {
		if left {
			undone = append(undone, what)
		}
	}
	d.Undone = strings.Join(slices.Sorted(slices.Values(undone)), " and ")
	return d
}

func (p *page) arguments(tool string, form url.Values) (any, error) {
	type entry = map[string]any
	list := []entry{}
	switch tool {
	case organism.ToolExperiment, organism.ToolRescue:
		for _, field := range slices.Sorted(maps.Keys(form)) {
			if target, picked := strings.CutPrefix(field, "dose:"); picked && form.Get(field) != "" {
				list = append(list, entry{"target": target, "type": form.Get(field)})
			} else if verb, typed := strings.CutPrefix(field, "verb:"); typed {
				for _, target := range p.names(form.Get(field)) {
					list = append(list, entry{"target": target, "type": verb})
				}
			}
		}
		return entry{"interventions": list}, nil
	case organism.ToolPredict:
		for _, label := range p.Info.Phenotypes {
			value, err := view.Number(form.Get("value:"+label), label)
			if err != nil {
				return nil, err
			}
			list = append(list, entry{"phenotype": label, "value": value})
		}
		return entry{"task_id": form.Get("task"), "prediction": list}, nil
	case organism.ToolDiagnose:
		return organism.Diagnosis{Target: form.Get("target"), Type: organism.FaultType(form.Get("type"))}, nil
	case organism.ToolHypothesis:
		return entry{"text": form.Get("text")}, nil
	case organism.ToolNetwork:
		network := organism.Network{Edges: []organism.Edge{}}
		for _, label := range p.Info.Phenotypes {
			for _, direction := range []string{organism.Activates, organism.Inhibits} {
				for _, gene := range p.names(form.Get(direction + ":" + label)) {
					network.Edges = append(network.Edges, organism.Edge{Gene: gene, Phenotype: label, Direction: direction})
				}
			}
		}
		return network, nil
	}
	return entry{}, nil
}

// names reads a typed list, in which G001..G050 stands for those genes and all
// listed between them. What is no such range is left for the world to judge.
func (p *page) names(typed string) (names []string) {
	find := func(name string) int {
		return slices.IndexFunc(p.Info.GeneNames, func(gene string) bool { return strings.EqualFold(gene, name) })
	}
	for word := range strings.FieldsFuncSeq(typed, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		// A range beyond as many names as there are genes could only repeat some, and is left to be refused.
		if from, to, isRange := strings.Cut(word, ".."); isRange && len(names) < len(p.Info.GeneNames) && find(from) >= 0 && find(to) >= find(from) {
			names = append(names, p.Info.GeneNames[find(from):find(to)+1]...)
		} else {
			names = append(names, word)
		}
	}
	return names
}
