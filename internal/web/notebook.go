package web

import (
	"encoding/json"
	"math"
	"net/url"

	"luca/record"
	"luca/world/circuit"
	"luca/world/organism"
)

// A lens is how the pages read and play one world. A world without one still
// has its results, scores and transcripts.
type lens struct {
	// opening is the free tool that tells an agent what it has to study.
	opening string
	// read fills a notebook from the opening's result and the accepted calls.
	read func(n *notebook, opening json.RawMessage, calls []record.Call) error
	// reveal adds the truth, once the episode has ended.
	reveal func(n *notebook, truth json.RawMessage) error
	// arguments reads a move from its form. The world judges it, as it does any call.
	arguments func(n *notebook, tool string, form url.Values) (any, error)
}

var lenses = map[string]lens{
	organism.Name: {organism.ToolInfo, readOrganism, revealOrganism, organismArguments},
	circuit.Name:  {circuit.ToolObserve, readCircuit, revealCircuit, circuitArguments},
}

// A notebook is what an agent has seen and said. Until a lens reveals the
// truth, it holds nothing but what the calls returned.
type notebook struct {
	Outputs     []output
	Low, High   float64 // the outputs' scale
	Tolerance   float64 // within which a prediction is close
	Readings    []reading
	Predictions []prediction
	Gists       map[int]string // by call, what it did in a few words

	Organism *organismNotes
	Circuit  *circuitNotes
}

// An output is a phenotype, or one of the circuit's nodes.
type output struct {
	Label    string
	Rest     float64
	Healthy  *organism.Range
	Aberrant bool
}

type reading struct {
	Call      int
	Label     string
	Values    []float64
	Rescue    bool
	Unsettled bool
}

type prediction struct {
	ID, Label     string
	Answer, Truth []float64 // each nil until it is known
	Measured      bool      // the agent had run this very combination
}

func (l lens) notebook(opening json.RawMessage, calls []record.Call) (*notebook, error) {
	n := &notebook{Gists: map[int]string{}}
	return n, l.read(n, opening, calls)
}

// opened returns the result of the opening call, or nil if it was never made.
func (l lens) opened(calls []record.Call) json.RawMessage {
	for _, call := range calls {
		if call.Tool == l.opening && !call.Refused {
			return call.Result
		}
	}
	return nil
}

// A gauge places a value on an output's scale. Its positions run from 0 to 1.
type gauge struct {
	Output              string
	Value, Shift        float64
	At, Rest            float64
	BandStart, BandSize float64
	HasValue, Outside   bool
	Truth, TruthAt      float64 // for a prediction
}

func (n *notebook) place(value float64) float64 {
	return min(1, max(0, (value-n.Low)/(n.High-n.Low)))
}

func (n *notebook) gauge(i int, band *organism.Range, values []float64) gauge {
	o := n.Outputs[i]
	g := gauge{Output: o.Label, Rest: n.place(o.Rest), HasValue: values != nil}
	if g.HasValue {
		g.Value, g.Shift, g.At = values[i], values[i]-o.Rest, n.place(values[i])
	}
	if band != nil {
		g.BandStart, g.BandSize, g.Outside = n.place(band[0]), n.place(band[1])-n.place(band[0]), !band.Contains(g.Value)
	}
	return g
}

// Gauges charts values against rest and the healthy range.
func (n *notebook) Gauges(values []float64) (gauges []gauge) {
	for i, o := range n.Outputs {
		gauges = append(gauges, n.gauge(i, o.Healthy, values))
	}
	return gauges
}

// Resting is the outputs at rest.
func (n *notebook) Resting() (values []float64) {
	for _, o := range n.Outputs {
		values = append(values, o.Rest)
	}
	return values
}

// Judge charts a prediction against the truth and its tolerance.
func (n *notebook) Judge(p prediction) (gauges []gauge) {
	for i, truth := range p.Truth {
		g := n.gauge(i, &organism.Range{truth - n.Tolerance, truth + n.Tolerance}, p.Answer)
		g.Truth, g.TruthAt, g.Outside = truth, n.place(truth), !g.HasValue || math.Abs(g.Value-truth) > n.Tolerance+1e-12
		gauges = append(gauges, g)
	}
	return gauges
}

// moved is how far a reading's furthest output lies from rest.
func (n *notebook) moved(r reading) (furthest float64) {
	for i, o := range n.Outputs {
		furthest = max(furthest, math.Abs(r.Values[i]-o.Rest))
	}
	return furthest
}
