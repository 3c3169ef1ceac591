package view

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
)

// Measurements serves a world whose experiments each return a few numbers. The
// templates "readings", "predictions" and "heatmap" take one.
type Measurements struct {
	*Episode
	Outputs     []Output
	Low, High   float64 // the outputs' scale
	Tolerance   float64 // within which a prediction is close
	Readings    []Reading
	Predictions []Prediction
	Closeness   string // what that means for the score, in a sentence
	Belief      *Belief
	Marks       string // what the marked readings are, if there are any
}

// An Output is one of the numbers that an experiment returns.
type Output struct {
	Label string
	Rest  float64
	Band  []float64 // the least and the most that it should be, if there is such a range
	Flag  string    // a word for what is amiss with it at rest
}

// A Reading is one experiment, with a value for each output.
type Reading struct {
	Call   int // its index in the episode's calls
	Number int // from 1, which Page fills in
	Note
	Values []float64
	Marked bool // it stands out in the heat map
}

// A Prediction is one question, with a value for each output.
type Prediction struct {
	ID, Label     string
	Answer, Truth []float64 // each nil until it is known
	Measured      bool      // the agent had run this very experiment
}

// Page begins a page, with a note for each reading beside those given.
func (m *Measurements) Page(data any, notes map[int]Note) Page {
	for i := range m.Readings {
		r := &m.Readings[i]
		r.Number, r.Label, r.Gauges = i+1, "Experiment "+Count(i+1), m.Gauges(r.Values)
		notes[r.Call] = r.Note
	}
	page := Page{Data: data, Notes: notes, Spent: len(m.Readings)}
	if len(m.Readings) > 0 {
		page.Outputs = m.Outputs
	}
	return page
}

// Left is the budget that remains.
func (m *Measurements) Left() int { return m.Budget - len(m.Readings) }

// Latest lists the readings from the last.
func (m *Measurements) Latest() []Reading {
	latest := slices.Clone(m.Readings)
	slices.Reverse(latest)
	return latest
}

// Before returns how many readings came before a call, and whether it was one itself.
func (m *Measurements) Before(call int) (int, bool) {
	return slices.BinarySearchFunc(m.Readings, call, func(r Reading, call int) int { return r.Call - call })
}

// A Gauge places a value on an output's scale. Its positions run from 0 to 1.
type Gauge struct {
	Output              string
	Value, Shift        float64
	At, Rest            float64
	BandStart, BandSize float64
	HasValue, Outside   bool
	Truth, TruthAt      float64 // for a prediction
}

// SVG is outside the template, which is too slow for the hundreds of gauges on a page.
func (g Gauge) SVG() template.HTML {
	band := ""
	if g.BandSize != 0 {
		band = fmt.Sprintf(`<rect class="band" x="%s" width="%s" y="2" height="14" rx="3"/>`, percent(g.BandStart), percent(g.BandSize))
	}
	return template.HTML(fmt.Sprintf(`<svg aria-hidden="true"><line class="track" x2="100%%" y1="9" y2="9"/>%s<line class="rest" x1="%[2]s" x2="%[2]s" y1="0" y2="18"/>`+
		`<line class="stem" x1="%[2]s" x2="%[3]s" y1="9" y2="9"/><circle cx="%[3]s" cy="9" r="4.5"/></svg>`, band, percent(g.Rest), percent(g.At)))
}

func (m *Measurements) place(value float64) float64 {
	return min(1, max(0, (value-m.Low)/(m.High-m.Low)))
}

func (m *Measurements) gauge(i int, band, values []float64) Gauge {
	o := m.Outputs[i]
	g := Gauge{Output: o.Label, Rest: m.place(o.Rest), HasValue: values != nil}
	if g.HasValue {
		g.Value, g.Shift, g.At = values[i], values[i]-o.Rest, m.place(values[i])
	}
	if band != nil {
		g.BandStart, g.BandSize, g.Outside = m.place(band[0]), m.place(band[1])-m.place(band[0]), g.Value < band[0] || g.Value > band[1]
	}
	return g
}

// Gauges charts values against rest and each output's band.
func (m *Measurements) Gauges(values []float64) (gauges []Gauge) {
	for i, o := range m.Outputs {
		gauges = append(gauges, m.gauge(i, o.Band, values))
	}
	return gauges
}

// Resting is the outputs at rest.
func (m *Measurements) Resting() (values []float64) {
	for _, o := range m.Outputs {
		values = append(values, o.Rest)
	}
	return values
}

// Judge charts a prediction against the truth and its tolerance.
func (m *Measurements) Judge(p Prediction) (gauges []Gauge) {
	for i, truth := range p.Truth {
		g := m.gauge(i, []float64{truth - m.Tolerance, truth + m.Tolerance}, p.Answer)
		g.Truth, g.TruthAt, g.Outside = truth, m.place(truth), !g.HasValue || math.Abs(g.Value-truth) > m.Tolerance+1e-12
		gauges = append(gauges, g)
	}
	return gauges
}

// moved is how far a reading's furthest output lies from rest.
func (m *Measurements) moved(r Reading) (furthest float64) {
	for i, o := range m.Outputs {
		furthest = max(furthest, math.Abs(r.Values[i]-o.Rest))
	}
	return furthest
}

// Values spells a value for each output.
func Values(values []float64) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = Fixed(3, value)
	}
	return strings.Join(parts, ", ")
}
