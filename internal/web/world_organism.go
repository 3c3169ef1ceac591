package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"luca/record"
	"luca/world/organism"
	"luca/world/organism/anatomy"
)

// organismNotes is the part of a notebook that only the organism world has.
type organismNotes struct {
	organism.Info
	places        map[string]int // of targets in order; only genes are next to each other
	Diagnosis     *organism.Diagnosis
	DiagnosedAt   int // the call
	Hypothesis    string
	HasNetwork    bool
	Fault         *organism.TrueFault
	Alternatives  int
	DiagnosisMark float64
}

func (o *organismNotes) values(readings organism.Readings) (values []float64) {
	if readings == nil {
		return nil
	}
	for _, label := range o.Phenotypes {
		values = append(values, readings[label])
	}
	return values
}

// maxRuns bounds the names and ranges that are spelt for one verb.
const maxRuns = 10

// spell names an experiment. A large one is spelt as it would be typed, with ranges of genes.
func (o *organismNotes) spell(doses organism.Interventions) string {
	if len(doses) == 0 {
		return "no intervention"
	} else if len(doses) <= 3 {
		return anatomy.Spell(doses)
	}
	runs := map[organism.Verb][][]string{}
	last := map[organism.Verb]int{}
	for _, name := range slices.SortedFunc(maps.Keys(doses), func(a, b string) int { return o.places[a] - o.places[b] }) {
		verb := doses[name]
		if n := len(runs[verb]); n > 0 && o.places[name] == last[verb]+1 {
			runs[verb][n-1] = append(runs[verb][n-1], name)
		} else {
			runs[verb] = append(runs[verb], []string{name})
		}
		last[verb] = o.places[name]
	}
	var parts []string
	for _, verb := range slices.Sorted(maps.Keys(runs)) {
		var names []string
		for i, run := range runs[verb] {
			if i == maxRuns {
				names = append(names, "and "+count(len(slices.Concat(runs[verb][i:]...)))+" more")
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

func readOrganism(n *notebook, opening json.RawMessage, calls []record.Call) error {
	o := &organismNotes{places: map[string]int{}}
	n.Organism, n.High, n.Tolerance = o, 1, organism.Tolerance
	if err := json.Unmarshal(opening, &o.Info); err != nil {
		return err
	}
	for i, name := range o.GeneNames {
		o.places[name] = i
	}
	for i, signal := range o.Signals {
		o.places[signal.Label] = len(o.GeneNames) + 2*i + 1
	}
	for _, label := range o.Phenotypes {
		out := output{Label: label, Rest: o.Baseline[label], Aberrant: slices.Contains(o.Aberrant, label)}
		if healthy, known := o.HealthyRanges[label]; known {
			out.Healthy = &healthy
		}
		n.Outputs = append(n.Outputs, out)
	}
	for i, call := range calls {
		if !call.Refused {
			if err := n.readOrganismCall(i, call); err != nil {
				return fmt.Errorf("call %d cannot be read: %w", i+1, err)
			}
		}
	}
	return nil
}

func (n *notebook) readOrganismCall(i int, call record.Call) (err error) {
	switch o := n.Organism; call.Tool {
	case organism.ToolExperiment, organism.ToolRescue:
		var read organism.Experiment
		var result organism.Measurement
		err = errors.Join(json.Unmarshal(call.Read, &read), json.Unmarshal(call.Result, &result))
		values := append(o.values(result.Phenotypes), make([]float64, len(n.Outputs))...)[:len(n.Outputs)]
		n.Gists[i] = o.spell(read.Interventions)
		n.Readings = append(n.Readings, reading{i, n.Gists[i], values, call.Tool == organism.ToolRescue, result.Status != organism.Converged})
	case organism.ToolNextTask:
		var next organism.NextTask
		if err, n.Gists[i] = json.Unmarshal(call.Result, &next), "none is left"; next.PosedTask != nil {
			doses := organism.Interventions{}
			for name, verb := range next.Interventions {
				doses[name] = verb.Type
			}
			n.Gists[i] = next.TaskID + ": " + o.spell(doses)
			n.Predictions = append(n.Predictions, prediction{ID: next.TaskID, Label: o.spell(doses)})
		}
	case organism.ToolPredict:
		var read organism.Prediction
		var receipt organism.Receipt
		err = errors.Join(json.Unmarshal(call.Read, &read), json.Unmarshal(call.Result, &receipt))
		p := n.prediction(read.TaskID)
		p.Answer, p.Truth = o.values(read.Prediction), o.values(receipt.TruePhenotypes)
		n.Gists[i] = read.TaskID + ": " + spellValues(p.Answer)
	case organism.ToolDiagnose:
		o.Diagnosis, o.DiagnosedAt = new(organism.Diagnosis), i
		err = json.Unmarshal(call.Read, o.Diagnosis)
		n.Gists[i] = string(o.Diagnosis.Type) + " on " + o.Diagnosis.Target
	case organism.ToolHypothesis:
		var sent struct{ Text string }
		_ = json.Unmarshal(call.Arguments, &sent) // another spelling is still shown as it was sent
		o.Hypothesis, n.Gists[i] = sent.Text, sent.Text
	case organism.ToolNetwork:
		var read organism.Network
		err, o.HasNetwork = json.Unmarshal(call.Read, &read), true
		n.Gists[i] = count(len(read.Edges)) + " edges"
	}
	return err
}

func spellValues(values []float64) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = fixed(3, value)
	}
	return strings.Join(parts, ", ")
}

// prediction finds a task's entry, or adds it.
func (n *notebook) prediction(id string) *prediction {
	i := slices.IndexFunc(n.Predictions, func(p prediction) bool { return p.ID == id })
	if i < 0 {
		i, n.Predictions = len(n.Predictions), append(n.Predictions, prediction{ID: id})
	}
	return &n.Predictions[i]
}

func revealOrganism(n *notebook, encoded json.RawMessage) error {
	var truth organism.Truth
	err, o := json.Unmarshal(encoded, &truth), n.Organism
	for _, task := range truth.Tasks {
		p := n.prediction(task.TaskID)
		p.Label, p.Truth, p.Measured = o.spell(task.Interventions), o.values(task.Phenotypes), task.AlreadyMeasured
	}
	if o.Fault = truth.Fault; o.Fault != nil && o.Diagnosis != nil {
		o.DiagnosisMark = o.Fault.Credit(*o.Diagnosis)
	}
	if truth.Alternatives != nil {
		o.Alternatives = *truth.Alternatives
	}
	return err
}

// LastRescue is the latest treatment tried, or nil.
func (n *notebook) LastRescue() *reading {
	for _, r := range slices.Backward(n.Readings) {
		if r.Rescue {
			return &r
		}
	}
	return nil
}
