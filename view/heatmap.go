package view

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/record"
)

// Sizes, in the heat map's own units. The template has the same ones.
const (
	names        = 132 // the widest that the rows' names may be
	room         = 964 // for the columns
	rowHeight    = 26
	beliefHeight = 96
	gainHeight   = 44
	panelGap     = 20
	minColumn    = 4  // narrower ones are merged
	minLabelled  = 12 // narrower ones have no label
	minNumbered  = 27 // or no values
	maxColumn    = 70
)

// A Heatmap charts an episode's experiments from left to right: a heat map of
// their readings and, once audited, the belief and the information that followed.
type Heatmap struct {
	Width, Height, Top, Left, Span, Pitch float64
	Cell, Half                            float64 // a column's width without its gap, and half of that
	Merged                                int     // experiments to a column
	Labelled, Numbered                    bool
	Slanted                               bool // since some label would not fit level over its column
	Rows                                  []heatRow
	Columns                               []column
	Ticks                                 []mark
	AxisY                                 float64

	Belief          string // a path
	BeliefY         float64
	Clear, Answered *mark
	GainY, MostBits float64
	Largest         []Reading // where columns have no labels
}

type heatRow struct {
	Output
	Y float64
}

type column struct {
	X                 float64
	Label, Title, URL string
	Marked            bool
	Cells             template.HTML
	Gain, Best        float64 // heights
}

type mark struct {
	X, Y  float64
	Text  string
	Early bool // so that its text fits on its right
}

// Heatmap charts the readings, or is nil if there are none.
func (m *Measurements) Heatmap() *Heatmap {
	if len(m.Readings) == 0 {
		return nil
	}
	h := &Heatmap{Top: 20, Left: 112}
	h.Merged = int(math.Ceil(float64(len(m.Readings)) * minColumn / room))
	columns := float64((len(m.Readings) + h.Merged - 1) / h.Merged)
	h.Pitch = math.Floor(10*min(maxColumn, room/columns)) / 10
	h.Span, h.Labelled, h.Numbered = Tenth(h.Pitch*columns), h.Pitch >= minLabelled, h.Pitch >= minNumbered
	h.Cell = h.Pitch
	if h.Labelled {
		h.Cell = Tenth(h.Pitch - 1)
	}
	h.Half = h.Cell / 2
	for i, o := range m.Outputs {
		h.Rows = append(h.Rows, heatRow{o, float64(i * rowHeight)})
		h.Left = min(names, max(h.Left, float64(18+7*len(o.Label))))
	}
	for readings := range slices.Chunk(m.Readings, h.Merged) {
		h.addColumn(m, readings)
	}
	h.AxisY = float64(len(h.Rows) * rowHeight)
	if m.Belief != nil {
		h.addBelief(m.Belief)
	}
	if audit := m.Record.Audit; audit != nil && len(audit.Steps) > 0 {
		h.addGains(m, audit)
	}
	h.addTicks(len(m.Readings))
	h.Width = h.Left + max(h.Span+84, 210) // with room for the last column's label
	h.Height = Tenth(h.Top + h.AxisY + 24)
	if !h.Labelled {
		h.addLargest(m)
	}
	return h
}

// addColumn shows, for each output, the reading that lies furthest from rest.
func (h *Heatmap) addColumn(m *Measurements, readings []Reading) {
	x := h.Pitch * float64(len(h.Columns))
	top := slices.MaxFunc(readings, func(a, b Reading) int { return cmp.Compare(m.moved(a), m.moved(b)) })
	c := column{X: Tenth(x), Title: top.Text + ": " + Values(top.Values), URL: m.CallURL(top.Call)}
	c.Marked = slices.ContainsFunc(readings, func(r Reading) bool { return r.Marked })
	if h.Labelled {
		c.Label = plain.Clip(top.Text, 26)
		if length := 6.6 * float64(len([]rune(c.Label))); length >= h.Cell {
			h.Slanted, h.Top = true, max(h.Top, Tenth(14+.82*length), 70)
		}
	}
	for i, row := range h.Rows {
		shift := func(r Reading) float64 { return math.Abs(r.Values[i] - row.Rest) }
		r := slices.MaxFunc(readings, func(a, b Reading) int { return cmp.Compare(shift(a), shift(b)) })
		strength := math.Round(100*min(1, 2*shift(r)/(m.High-m.Low))) / 100
		c.Cells += h.cell(row, r.Values[i], strength)
	}
	h.Columns = append(h.Columns, c)
}

// cell is outside the template, which is too slow for the hundreds of cells of a long episode.
func (h *Heatmap) cell(row heatRow, value, strength float64) template.HTML {
	side, text := "down", "value"
	if value > row.Rest {
		side = "up"
	}
	if strength > 0.68 {
		text = "value strong"
	}
	svg := fmt.Sprintf(`<rect class="blank" y="%g" width="%g" height="25"/><rect class="heat %s" y="%[1]g" width="%[2]g" height="25" fill-opacity="%[4]g"/>`, row.Y, h.Cell, side, strength)
	if h.Numbered {
		svg += fmt.Sprintf(`<text class="%s" x="%g" y="%g" dy="16.5">%s</text>`, text, h.Half, row.Y, strings.Replace(Fixed(2, value), "0.", ".", 1))
	}
	return template.HTML(svg)
}

// after is where the given number of readings end.
func (h *Heatmap) after(readings int) float64 {
	return Tenth(h.Pitch * float64(readings) / float64(h.Merged))
}

// A Belief is an audit's probability of the truth, as the readings came in.
type Belief struct {
	In    string    // what, in two short words
	After []float64 // so many readings, from none
	// Clear marks where it became sufficient, and Answered where the agent answered. Either may be nil.
	Clear, Answered *Event
	Remark          string // stands in for Clear
}

// An Event comes after so many readings.
type Event struct {
	After int
	Text  string
}

func (h *Heatmap) addBelief(b *Belief) {
	y := func(readings int) float64 { return Tenth(beliefHeight * (1 - b.After[readings])) }
	place := func(e *Event) *mark {
		if e == nil {
			return nil
		}
		return &mark{h.after(e.After), y(e.After), e.Text, h.after(e.After) < max(200, h.Span/2)}
	}
	var points []string
	for i := range b.After {
		points = append(points, fmt.Sprint(h.after(i), y(i)))
	}
	h.Clear, h.Answered = place(b.Clear), place(b.Answered)
	h.Belief, h.BeliefY = "M"+strings.Join(points, "L"), h.AxisY+panelGap+8
	h.AxisY = h.BeliefY + beliefHeight
}

// addGains shows each column's mean gain beside the best that was to be had.
func (h *Heatmap) addGains(m *Measurements, audit *record.Audit) {
	steps := make([]float64, len(h.Columns))
	for _, step := range audit.Steps {
		if i, found := m.Before(step.Call); found {
			c := &h.Columns[i/h.Merged]
			c.Gain, c.Best = c.Gain+max(0, step.Gain), c.Best+max(0, step.Best)
			steps[i/h.Merged]++
		}
	}
	h.MostBits = .1
	for i := range h.Columns {
		c := &h.Columns[i]
		c.Gain, c.Best = c.Gain/max(1, steps[i]), c.Best/max(1, steps[i])
		h.MostBits = max(h.MostBits, math.Ceil(10*max(c.Gain, c.Best))/10)
	}
	for i := range h.Columns {
		c := &h.Columns[i]
		c.Gain, c.Best = Tenth(gainHeight*c.Gain/h.MostBits), Tenth(gainHeight*c.Best/h.MostBits)
	}
	h.AxisY += panelGap + gainHeight
	h.GainY = h.AxisY
}

func (h *Heatmap) addTicks(readings int) {
	step := 1
	for _, factor := range slices.Repeat([]int{5, 2}, 6) {
		if h.after(step) < 44 {
			step *= factor
		}
	}
	for i := step; i <= readings; i += step {
		h.Ticks = append(h.Ticks, mark{X: Tenth((h.after(i-1) + h.after(i)) / 2), Text: Count(i)})
	}
}

func (h *Heatmap) addLargest(m *Measurements) {
	readings := slices.Clone(m.Readings)
	slices.SortFunc(readings, func(a, b Reading) int { return cmp.Or(cmp.Compare(m.moved(b), m.moved(a)), a.Call-b.Call) })
	h.Largest = readings[:min(len(readings), 10)]
}
