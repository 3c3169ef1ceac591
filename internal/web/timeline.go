package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"luca/record"
	"luca/report"
)

// Sizes, in the timeline's own units. The template has the same ones.
const (
	width        = 1180
	room         = width - 132 - 84 // less the rows' names, and the last column's label
	rowHeight    = 26
	beliefHeight = 96
	gainHeight   = 44
	panelGap     = 20
	minColumn    = 4  // narrower ones are merged
	minLabelled  = 12 // narrower ones have no label
	minNumbered  = 27 // or no values
	maxColumn    = 120
)

// A timeline charts an episode's experiments from left to right: a heat map of
// their readings and, once audited, the belief and the information that followed.
type timeline struct {
	Width, Height, Top, Span, Pitch float64
	Cell, Half                      float64 // a column's width without its gap, and half of that
	Merged                          int     // experiments to a column
	Labelled, Numbered              bool
	Rows                            []heatRow
	Columns                         []column
	Ticks                           []mark
	AxisY                           float64

	Belief           string // a path
	BeliefY          float64
	Clear, Diagnosed *mark
	GainY, MostBits  float64
	Largest          []mover // where columns have no labels
}

type heatRow struct {
	output
	Y float64
}

type column struct {
	X                 float64
	Label, Title, URL string
	Rescue, Level     bool // a level label fits over its column
	Cells             []heat
	Gain, Best        float64 // heights
}

type heat struct {
	Y, Strength float64
	Up          bool
	Text        string
}

type mark struct {
	X, Y  float64
	Text  string
	Early bool // so that its text fits on its right
}

type mover struct {
	Number     int
	Label, URL string
	Gauges     []gauge
}

func newTimeline(v *view) *timeline {
	n := v.Notebook
	if n == nil || len(n.Readings) == 0 {
		return nil
	}
	t := &timeline{Width: width, Top: 20}
	t.Merged = int(math.Ceil(float64(len(n.Readings)) * minColumn / room))
	columns := float64((len(n.Readings) + t.Merged - 1) / t.Merged)
	t.Pitch = math.Floor(10*min(maxColumn, room/columns)) / 10
	t.Span, t.Labelled, t.Numbered = tenth(t.Pitch*columns), t.Pitch >= minLabelled, t.Pitch >= minNumbered
	if t.Cell = t.Pitch; t.Labelled {
		t.Cell = tenth(t.Pitch - 1)
	}
	t.Half = t.Cell / 2
	for i, o := range n.Outputs {
		t.Rows = append(t.Rows, heatRow{o, float64(i * rowHeight)})
	}
	for readings := range slices.Chunk(n.Readings, t.Merged) {
		t.addColumn(v, readings)
	}
	t.AxisY = float64(len(t.Rows) * rowHeight)
	if v.Audit != nil && len(v.Audit.Steps) > 0 {
		t.addBelief(n, v.Audit)
		t.addGains(n, v.Audit)
	}
	t.addTicks(len(n.Readings))
	if t.Height = tenth(t.Top + t.AxisY + 24); !t.Labelled {
		t.addLargest(v)
	}
	return t
}

// addColumn shows, for each output, the reading that lies furthest from rest.
func (t *timeline) addColumn(v *view, readings []reading) {
	n, x := v.Notebook, t.Pitch*float64(len(t.Columns))
	top := slices.MaxFunc(readings, func(a, b reading) int { return cmp.Compare(n.moved(a), n.moved(b)) })
	c := column{X: tenth(x), Title: top.Label + ": " + spellValues(top.Values), URL: v.callURL(top.Call)}
	c.Rescue = slices.ContainsFunc(readings, func(r reading) bool { return r.Rescue })
	if t.Labelled {
		c.Label = report.Clip(top.Label, 26)
		length := 6.6 * float64(len([]rune(c.Label)))
		if c.Level = length < t.Cell; !c.Level {
			t.Top = max(t.Top, tenth(14+.82*length))
		}
	}
	for i, row := range t.Rows {
		shift := func(r reading) float64 { return math.Abs(r.Values[i] - row.Rest) }
		r := slices.MaxFunc(readings, func(a, b reading) int { return cmp.Compare(shift(a), shift(b)) })
		strength := math.Round(100*min(1, 2*shift(r)/(n.High-n.Low))) / 100
		c.Cells = append(c.Cells, heat{row.Y, strength, r.Values[i] > row.Rest, strings.Replace(fixed(2, r.Values[i]), "0.", ".", 1)})
	}
	t.Columns = append(t.Columns, c)
}

// after is where the given number of readings end.
func (t *timeline) after(readings int) float64 {
	return tenth(t.Pitch * float64(readings) / float64(t.Merged))
}

func (t *timeline) addBelief(n *notebook, audit *record.Audit) {
	if audit.Prior == nil {
		return
	}
	y := func(belief float64) float64 { return tenth(beliefHeight * (1 - belief)) }
	newMark := func(readings int, y float64, text string) *mark {
		return &mark{t.after(readings), y, text, t.after(readings) < t.Span/2}
	}
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %g", y(*audit.Prior))
	clearAt := sufficientAt(audit)
	for _, step := range audit.Steps {
		if before, found := n.readingAt(step.Call); found && step.Belief != nil {
			fmt.Fprintf(&path, "L%g %g", t.after(before+1), y(*step.Belief))
			if step.Call == clearAt {
				t.Clear = newMark(before+1, y(*step.Belief), "sufficient after experiment "+count(before+1))
			}
		}
	}
	if o := n.Organism; o != nil && o.Diagnosis != nil {
		before, _ := n.readingAt(o.DiagnosedAt)
		t.Diagnosed = newMark(before, beliefHeight, "diagnosed after "+count(before))
	}
	t.Belief, t.BeliefY = path.String(), t.AxisY+panelGap+8
	t.AxisY = t.BeliefY + beliefHeight
}

// addGains shows each column's mean gain beside the best that was to be had.
func (t *timeline) addGains(n *notebook, audit *record.Audit) {
	steps := make([]float64, len(t.Columns))
	for _, step := range audit.Steps {
		if i, found := n.readingAt(step.Call); found {
			c := &t.Columns[i/t.Merged]
			c.Gain, c.Best = c.Gain+max(0, step.Gain), c.Best+max(0, step.Best)
			steps[i/t.Merged]++
		}
	}
	t.MostBits = .1
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Gain, c.Best = c.Gain/max(1, steps[i]), c.Best/max(1, steps[i])
		t.MostBits = max(t.MostBits, math.Ceil(10*max(c.Gain, c.Best))/10)
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Gain, c.Best = tenth(gainHeight*c.Gain/t.MostBits), tenth(gainHeight*c.Best/t.MostBits)
	}
	t.AxisY += panelGap + gainHeight
	t.GainY = t.AxisY
}

func (t *timeline) addTicks(readings int) {
	step := 1
	for _, factor := range slices.Repeat([]int{5, 2}, 6) {
		if t.after(step) < 44 {
			step *= factor
		}
	}
	for i := step; i <= readings; i += step {
		t.Ticks = append(t.Ticks, mark{X: tenth((t.after(i-1) + t.after(i)) / 2), Text: count(i)})
	}
}

func (t *timeline) addLargest(v *view) {
	n := v.Notebook
	readings := slices.Clone(n.Readings)
	slices.SortStableFunc(readings, func(a, b reading) int { return cmp.Compare(n.moved(b), n.moved(a)) })
	for _, r := range readings[:min(len(readings), 10)] {
		before, _ := n.readingAt(r.Call)
		t.Largest = append(t.Largest, mover{before + 1, r.Label, v.callURL(r.Call), n.Gauges(r.Values)})
	}
}
