package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"

	"luca/record"
	"luca/world/circuit"
)

// circuitNotes is the part of a notebook that only the circuit world has.
type circuitNotes struct {
	circuit.Info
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
			parts = append(parts, clampable[i:i+1]+" = "+fixed(-1, level))
		}
	}
	return strings.Join(parts, ", ")
}

func readCircuit(n *notebook, opening json.RawMessage, calls []record.Call) error {
	c := new(circuitNotes)
	n.Circuit, n.Low, n.High, n.Tolerance = c, -1.1, 1.1, circuit.Noise
	errs := []error{json.Unmarshal(opening, &c.Info)}
	for i, label := range c.Outputs {
		n.Outputs = append(n.Outputs, output{Label: label, Rest: c.Initial[0].Values[i]})
	}
	for i, q := range c.Queries {
		n.Predictions = append(n.Predictions, prediction{ID: strconv.Itoa(i), Label: spellQuery(q)})
	}
	for i, call := range calls {
		switch {
		case call.Refused:
		case call.Tool == circuit.ToolExperiment:
			var result circuit.Measurement
			errs = append(errs, json.Unmarshal(call.Result, &result))
			c.measured, n.Gists[i] = append(c.measured, result.Observation), spellQuery(result.Query)
			n.Readings = append(n.Readings, reading{Call: i, Label: n.Gists[i], Values: result.Values[:]})
		case call.Tool == circuit.ToolPredict:
			var read circuit.Prediction
			errs = append(errs, json.Unmarshal(call.Read, &read))
			for j := range n.Predictions {
				n.Predictions[j].Answer = read.Prediction[j][:]
			}
		}
	}
	return errors.Join(errs...)
}

func revealCircuit(n *notebook, encoded json.RawMessage) error {
	var truth circuit.Truth
	err := json.Unmarshal(encoded, &truth)
	n.Circuit.Truth = &truth.Coefficients
	for i := range n.Predictions {
		n.Predictions[i].Truth = truth.Targets[i][:]
	}
	return err
}

// A wire is an edge in the circuit's diagram.
type wire struct {
	Name, Path string
	X, Y       int // of its label
	Weight     float64
}

// Width is how thick the wire is drawn.
func (w wire) Width() float64 { return tenth(1.2 + 3.5*math.Abs(w.Weight)) }

// Wires lists the diagram's edges, whose weights are 0 until they are revealed.
func (c *circuitNotes) Wires() []wire {
	var t circuit.Circuit
	if c.Truth != nil {
		t = *c.Truth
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
func (c *circuitNotes) Sweeps() (sweeps [len(clampable)]sweep) {
	for i := range sweeps {
		s := &sweeps[i]
		s.Node = clampable[i : i+1]
		plot := func(level float64, values circuit.Pair) {
			for j, value := range values {
				s.Dots = append(s.Dots, dot{tenth(110 + 72*level), tenth(88 - 72*value), c.Outputs[j], c.Outputs[j] + " = " + fixed(3, value)})
			}
		}
		if s.Node != "x" { // which does not rest at 0
			plot(0, c.Initial[0].Values)
		}
		for _, action := range c.Experiments {
			if level := clamps(action.Query)[i]; level != 0 {
				o := offer{action.ID, spellQuery(action.Query), action.MaxReplicates}
				for _, m := range c.measured {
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

func circuitArguments(n *notebook, tool string, form url.Values) (any, error) {
	switch tool {
	case circuit.ToolExperiment:
		return circuit.Experiment{ActionID: form.Get("action_id")}, nil
	case circuit.ToolPredict:
		var answer circuit.Prediction
		for i, p := range n.Predictions {
			for j, o := range n.Outputs {
				var err error
				if answer.Prediction[i][j], err = formNumber(form, o.Label+p.ID, fmt.Sprintf("%s where %s", o.Label, p.Label)); err != nil {
					return nil, err
				}
			}
		}
		return answer, nil
	}
	return struct{}{}, nil
}
