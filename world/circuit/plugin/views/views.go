// Package views is the circuit world's part of the web lab.
package views

import (
	"embed"
	"encoding/json"
	"errors"
	"math"
	"net/url"
	"strconv"
	"strings"

	"luca/view"
	"luca/world/circuit"
)

//go:embed *.html *.css
var files embed.FS

// View plays and reads a circuit.
var View = view.View{Files: files, Opening: circuit.ToolObserve, Read: read}

// A page is what an agent has seen and said, and the truth once it has been scored.
type page struct {
	view.Measurements
	Info     circuit.Info
	measured []circuit.Observation
	Truth    *circuit.Circuit
}

// clamps lists a query's value for each of u, v and x, which is 0 for a node left alone.
func clamps(q circuit.Query) [3]float64 { return [3]float64{q.U, q.V, q.X} }

const clampable = "uvx"

func spellQuery(q circuit.Query) string {
	var parts []string
	for i, level := range clamps(q) {
		if level != 0 {
			parts = append(parts, clampable[i:i+1]+" = "+view.Fixed(-1, level))
		}
	}
	return strings.Join(parts, ", ")
}

func read(e *view.Episode) (view.Page, error) {
	p := &page{Measurements: view.Measurements{Episode: e, Low: -1.1, High: 1.1, Tolerance: circuit.Noise}}
	errs := []error{json.Unmarshal(e.Opening, &p.Info)}
	for i, label := range p.Info.Outputs {
		p.Outputs = append(p.Outputs, view.Output{Label: label, Rest: p.Info.Initial[0].Values[i]})
	}
	for i, q := range p.Info.Queries {
		p.Predictions = append(p.Predictions, view.Prediction{ID: strconv.Itoa(i), Label: spellQuery(q)})
	}
	for i, call := range e.Calls {
		switch {
		case call.Refused:
		case call.Tool == circuit.ToolExperiment:
			var result circuit.Measurement
			errs = append(errs, json.Unmarshal(call.Result, &result))
			p.measured = append(p.measured, result.Observation)
			p.Readings = append(p.Readings, view.Reading{Call: i, Note: view.Note{Text: spellQuery(result.Query)}, Values: result.Values[:]})
		case call.Tool == circuit.ToolPredict:
			var read circuit.Prediction
			errs = append(errs, json.Unmarshal(call.Read, &read))
			for j := range p.Predictions {
				p.Predictions[j].Answer = read.Prediction[j][:]
			}
		}
	}
	if e.Scored() {
		var truth circuit.Truth
		errs, p.Truth = append(errs, json.Unmarshal(e.Record.Truth, &truth)), &truth.Coefficients
		for i := range p.Predictions {
			p.Predictions[i].Truth = truth.Targets[i][:]
		}
	}
	result := p.Page(p, map[int]view.Note{})
	result.Arguments = p.arguments
	return result, errors.Join(errs...)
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
		{"wu", "M60 50 172 92", 128, 60, t.WU}, {"wv", "M60 160 172 118", 128, 160, t.WV}, {"wx", "M222 105H340", 278, 96, t.WX},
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
				for _, m := range p.measured {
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

func (p *page) arguments(tool string, form url.Values) (any, error) {
	switch tool {
	case circuit.ToolExperiment:
		return circuit.Experiment{ActionID: form.Get("action_id")}, nil
	case circuit.ToolPredict:
		var answer circuit.Prediction
		for i, query := range p.Predictions {
			for j, o := range p.Outputs {
				value, err := view.Number(form.Get(o.Label+query.ID), o.Label+" where "+query.Label)
				if err != nil {
					return nil, err
				}
				answer.Prediction[i][j] = value
			}
		}
		return answer, nil
	}
	return struct{}{}, nil
}
