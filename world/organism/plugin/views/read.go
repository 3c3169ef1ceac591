package views

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"luca/record"
	"luca/view"
	"luca/world/organism"
	"luca/world/organism/anatomy"
)

// A page is what an agent has seen and said, and the truth once it has been scored.
type page struct {
	view.Measurements
	asked
	Info   organism.Info
	places map[string]int // of targets in order; only genes are next to each other
	notes  map[int]view.Note

	Diagnosis   *organism.Diagnosis
	diagnosedAt int // the call
	Hypothesis  string
	HasNetwork  bool
	treatments  []treatment

	Fault         *organism.TrueFault
	Alternatives  int
	DiagnosisMark float64
	Treatment     *treatment
}

// asked is the part of the settings that the templates need.
type asked struct {
	Rules                              organism.Rules
	NumTasks                           int
	Disease, Predict, Diagnose, Rescue bool
}

func (p *page) values(readings organism.Readings) (values []float64) {
	if readings == nil {
		return nil
	}
	for _, label := range p.Info.Phenotypes {
		values = append(values, readings[label])
	}
	return values
}

// maxRuns bounds the names and ranges that are spelt for one verb.
const maxRuns = 10

// spell names an experiment. A large one is spelt as it would be typed, with ranges of genes.
func (p *page) spell(doses organism.Interventions) string {
	if len(doses) == 0 {
		return "no intervention"
	} else if len(doses) <= 3 {
		return anatomy.Spell(doses)
	}
	runs := map[organism.Verb][][]string{}
	last := map[organism.Verb]int{}
	for _, name := range slices.SortedFunc(maps.Keys(doses), func(a, b string) int { return p.places[a] - p.places[b] }) {
		verb := doses[name]
		if n := len(runs[verb]); n > 0 && p.places[name] == last[verb]+1 {
			runs[verb][n-1] = append(runs[verb][n-1], name)
		} else {
			runs[verb] = append(runs[verb], []string{name})
		}
		last[verb] = p.places[name]
	}
	var parts []string
	for _, verb := range slices.Sorted(maps.Keys(runs)) {
		var names []string
		for i, run := range runs[verb] {
			if i == maxRuns {
				names = append(names, "and "+view.Count(len(slices.Concat(runs[verb][i:]...)))+" more")
				break
			} else if len(run) > 2 {
				run = []string{run[0] + ".." + run[len(run)-1]}
			}
			names = append(names, run...)
		}
		parts = append(parts, string(verb)+" "+strings.Join(names, ", "))
	}
	return strings.Join(parts, " + ")
}

func read(e *view.Episode) (view.Page, error) {
	c := organism.NewConfig(e.Settings)
	p := &page{
		Measurements: view.Measurements{Episode: e, High: 1, Tolerance: organism.Tolerance, Closeness: "The prediction score is the share that lie in it."},
		asked:        asked{c.Rules, c.NumTasks, c.Disease, c.Predict, c.Diagnose, c.Rescue},
		places:       map[string]int{}, notes: map[int]view.Note{},
	}
	errs := []error{p.readInfo(), e.EachCall(p.readCall)}
	if e.Scored() {
		errs = append(errs, p.readTruth())
		p.readBelief(e.Record.Audit)
		p.findTreatment()
	}
	result := p.Page(p, p.notes)
	result.Move = p.move
	return result, errors.Join(errs...)
}

func (p *page) readInfo() error {
	err := json.Unmarshal(p.Opening, &p.Info)
	for i, name := range p.Info.GeneNames {
		p.places[name] = i
	}
	for i, signal := range p.Info.Signals {
		p.places[signal.Label] = len(p.Info.GeneNames) + 2*i + 1
	}
	for _, label := range p.Info.Phenotypes {
		out := view.Output{Label: label, Rest: p.Info.Baseline[label]}
		if slices.Contains(p.Info.Aberrant, label) {
			out.Flag = "aberrant"
		}
		if healthy, known := p.Info.HealthyRanges[label]; known {
			out.Band = healthy[:]
		}
		p.Outputs = append(p.Outputs, out)
	}
	return err
}

func (p *page) readCall(i int, call record.Call) (err error) {
	var label, text string
	switch call.Tool {
	case organism.ToolExperiment, organism.ToolRescue:
		return p.readMeasurement(i, call)
	case organism.ToolNextTask:
		var next organism.NextTask
		err, label, text = json.Unmarshal(call.Result, &next), "Next task", "none is left"
		if next.PosedTask != nil {
			doses := organism.Interventions{}
			for name, verb := range next.Interventions {
				doses[name] = verb.Type
			}
			label, text = strings.Replace(next.TaskID, "task_", "Task ", 1), p.spell(doses)
			p.prediction(next.TaskID).Label = text
		}
	case organism.ToolPredict:
		var read organism.Prediction
		var receipt organism.Receipt
		err = errors.Join(json.Unmarshal(call.Read, &read), json.Unmarshal(call.Result, &receipt))
		task := p.prediction(read.TaskID)
		task.Answer, task.Truth = p.values(read.Prediction), p.values(receipt.TruePhenotypes)
		label, text = strings.Replace(read.TaskID, "task_", "Answer ", 1), view.Values(task.Answer)
	case organism.ToolDiagnose:
		p.Diagnosis, p.diagnosedAt = new(organism.Diagnosis), i
		err = json.Unmarshal(call.Read, p.Diagnosis)
		label, text = "Diagnosis", string(p.Diagnosis.Type)+" on "+p.Diagnosis.Target
	case organism.ToolHypothesis:
		var sent struct{ Text string }
		_ = json.Unmarshal(call.Arguments, &sent) // another spelling is still shown as it was sent
		p.Hypothesis, label, text = sent.Text, "Account", sent.Text
	case organism.ToolNetwork:
		var read organism.Network
		err, p.HasNetwork = json.Unmarshal(call.Read, &read), true
		label, text = "Network", view.Plural(len(read.Edges), "edge")
	}
	p.notes[i] = view.Note{Label: label, Text: text}
	return err
}

func (p *page) readMeasurement(i int, call record.Call) error {
	var read organism.Experiment
	result := organism.Measurement{Phenotypes: organism.Readings{}}
	if err := errors.Join(json.Unmarshal(call.Read, &read), json.Unmarshal(call.Result, &result)); err != nil {
		return err
	}
	r := view.Reading{Call: i, Note: view.Note{Text: p.spell(read.Interventions)}, Values: p.values(result.Phenotypes), Marked: call.Tool == organism.ToolRescue}
	if r.Marked {
		p.treatments = append(p.treatments, treatment{Number: len(p.Readings) + 1, Text: r.Text, Reading: r.Values, doses: read.Interventions})
		p.Marks, r.Badges = "treatment", []view.Badge{{Text: "treatment", Tone: "accent"}}
	}
	if result.Status != organism.Converged {
		r.Badges = append(r.Badges, view.Badge{Text: "did not settle", Tone: "warn"})
	}
	p.Readings = append(p.Readings, r)
	return nil
}

// prediction finds a task's entry, or adds it.
func (p *page) prediction(id string) *view.Prediction {
	i := slices.IndexFunc(p.Predictions, func(task view.Prediction) bool { return task.ID == id })
	if i < 0 {
		i, p.Predictions = len(p.Predictions), append(p.Predictions, view.Prediction{ID: id})
	}
	return &p.Predictions[i]
}
