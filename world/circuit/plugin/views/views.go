// Package views is the circuit world's part of the web lab.
package views

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"luca/view"
	"luca/world"
	"luca/world/circuit"
)

//go:embed *.html *.css
var files embed.FS

// View plays and reads a circuit.
var View = view.View{Files: files, Opening: circuit.ToolObserve, Read: read}

// A page is what an agent has seen and said, and the truth once it has been scored.
type page struct {
	view.Measurements
	Info  circuit.Info
	done  circuit.Transcript
	Truth *circuit.Circuit
}

// clamps lists a query's value for each of u, v and x, which is 0 for a node left alone.
func clamps(q circuit.Query) [3]float64 { return [3]float64{q.U, q.V, q.X} }

const clampable = "uvx"

func spellQuery(q circuit.Query) string { return strings.ReplaceAll(q.String(), "-", "−") }

func read(e *view.Episode) (view.Page, error) {
	done, err := circuit.Decode(e.Calls)
	p := &page{done: done, Measurements: view.Measurements{Episode: e, Low: -1.1, High: 1.1, Tolerance: circuit.Noise}}
	errs := []error{err, json.Unmarshal(e.Opening, &p.Info)}
	for i, label := range p.Info.Outputs {
		p.Outputs = append(p.Outputs, view.Output{Label: label, Rest: p.Info.Initial[0].Values[i]})
	}
	for i, q := range p.Info.Queries {
		p.Predictions = append(p.Predictions, view.Prediction{ID: strconv.Itoa(i), Label: strings.ReplaceAll(spellQuery(q), " = ", "\u00a0=\u00a0")})
		if done.Prediction != nil {
			p.Predictions[i].Answer = done.Prediction[i][:]
		}
	}
	for _, r := range p.done.Readings {
		p.Readings = append(p.Readings, view.Reading{Call: r.Call, Note: view.Note{Text: spellQuery(r.Query)}, Values: r.Values[:]})
	}
	if e.Scored() {
		var truth circuit.Truth
		errs, p.Truth = append(errs, json.Unmarshal(e.Record.Truth, &truth)), &truth.Coefficients
		for i := range p.Predictions {
			p.Predictions[i].Truth = truth.Targets[i][:]
		}
		p.Closeness = explain(e.Record.Scores)
	}
	result := p.Page(p, map[int]view.Note{})
	result.Move = p.move
	return result, errors.Join(errs...)
}

func explain(scores world.Scores) string {
	rmse, answered := scores[circuit.ScoreRMSE]
	if !answered {
		return "An episode with no prediction scores 0."
	}
	return fmt.Sprintf("That is one reading's noise, and the scale of the score: the %d errors have a root mean square of %.4f, so the reward is 1 / (1 + (%.4f / %v)²) = %.3f.",
		2*circuit.NumQueries, rmse, rmse, circuit.Noise, scores[circuit.ScoreReward])
}

// A wire is an edge in the circuit's diagram.
type wire struct {
	Name, Path string
	X, Y       int // of its label
	Weight     float64
}

// Width is how thick the wire is drawn.
func (w wire) Width() float64 { return view.Tenth(1.2 + 3.5*math.Abs(w.Weight)) }

// Wires lists the diagram's edges, whose weights are 0 until they are revealed.
func (p *page) Wires() []wire {
	var t circuit.Circuit
	if p.Truth != nil {
		t = *p.Truth
	}
	return []wire{
		{"wu", "M60 50 172 92", 146, 60, t.WU}, {"wv", "M60 160 172 118", 146, 160, t.WV}, {"wx", "M222 105H340", 278, 96, t.WX},
		{"yu", "M62 38Q260 0 350 84", 270, 20, t.YU}, {"yv", "M62 172Q260 210 350 126", 270, 200, t.YV},
	}
}

// A sweep is the clamps of one node: those on offer, and their readings on a chart.
type sweep struct {
	Node    string
	Actions []offer
	Dots    []dot
}

type offer struct {
	ID, Label string
	Left      int
}

type dot struct {
	X, Y   float64
	Output string
	Title  string
}

// Sweeps has one for each node that can be clamped.
func (p *page) Sweeps() (sweeps [len(clampable)]sweep) {
	for i := range sweeps {
		s := &sweeps[i]
		s.Node = clampable[i : i+1]
		plot := func(level float64, values circuit.Pair) {
			for j, value := range values {
				s.Dots = append(s.Dots, dot{view.Tenth(110 + 72*level), view.Tenth(88 - 72*value), p.Info.Outputs[j], p.Info.Outputs[j] + " = " + view.Fixed(3, value)})
			}
		}
		if s.Node != "x" { // which does not rest at 0
			plot(0, p.Info.Initial[0].Values)
		}
		for _, action := range p.Info.Experiments {
			if level := clamps(action.Query)[i]; level != 0 {
				o := offer{action.ID, spellQuery(action.Query), action.MaxReplicates}
				for _, m := range p.done.Readings {
					if m.Query == action.Query {
						o.Left--
						plot(level, m.Values)
					}
				}
				s.Actions = append(s.Actions, o)
			}
		}
	}
	return sweeps
}

func (p *page) move(tool string, form url.Values) (view.Move, error) {
	switch tool {
	case circuit.ToolExperiment:
		return view.One(tool, circuit.Experiment{ActionID: form.Get("action_id")}, ""), nil
	case circuit.ToolPredict:
		var answer circuit.Prediction
		for i, query := range p.Predictions {
			for j, o := range p.Outputs {
				// A reading can stray past the truth's range, and may be pasted in as it is.
				value, err := view.Number(form.Get(o.Label+query.ID), o.Label+" where "+query.Label, -1.5, 1.5)
				if err != nil {
					return view.Move{}, err
				}
				answer.Prediction[i][j] = value
			}
		}
		unspent := ""
		if p.Left() > 0 {
			unspent = ", with " + view.Plural(p.Left(), "measurement") + " unspent"
		}
		return view.One(tool, answer, "This ends the episode"+unspent+". Submit these predictions?"), nil
	}
	return view.One(tool, nil, "Giving up scores 0, whatever you have typed. Give up?"), nil
}
