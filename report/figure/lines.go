package figure

import (
	"math"
	"slices"
)

// Lines is a grid of panels, each of a share from 0 to 1 against a size. The axis is logarithmic unless it starts at 0.
type Lines struct {
	Axis   string
	Sizes  []float64 // two or more, rising
	Series []string
	Panels []LinePanel
}

// A LinePanel plots one quantity.
type LinePanel struct {
	Axis   string
	Points [][]Point // by series, then size
}

const (
	indent      = 32 // from a panel's edge to its vertical axis
	panelHeight = 112
)

// frames lays out panels with a share on their vertical axes, and has draw fill each between two edges.
func (c *canvas) frames(titles, axes []string, xAxis string, across int, draw func(i int, left, right float64, y scale)) {
	if c.width < pageWidth {
		across = 1
	}
	width := (c.width - 2*margin) / float64(across)
	for first := 0; first < len(axes); first += across {
		last := min(first+across, len(axes))
		c.titles(titles[first:last], margin+indent, width, width-indent-9)
		y := scale{0, 1, c.height + 4 + panelHeight, c.height + 4}
		for i := first; i < last; i++ {
			edge := margin + float64(i-first)*width
			left, right := edge+indent, edge+width-9
			c.write(label{text: axes[i], at: xy{edge + 11, y.at(0.5)}, size: textSize, opacity: 1, anchor: 0.5, upright: true})
			for _, mark := range ticks(0, 1) {
				c.rule(xy{left, y.at(mark)}, xy{right, y.at(mark)}, faint)
				c.text(tickText(mark), left-3, y.at(mark)+2.5, smallSize, 1)
			}
			c.rule(xy{left, y.from + 4}, xy{right, y.from + 4}, 1)
			c.text(xAxis, (left+right)/2, y.from+24, textSize, 0.5)
			draw(i, left, right, y)
		}
		c.height += panelHeight + 39
	}
}

func (l Lines) draw(c *canvas) {
	c.legend(l.Series, margin+indent, true)
	across := min(len(l.Panels), 3)
	if len(l.Panels) == 4 || len(l.Series) > 4 {
		across = min(across, 2)
	}
	var axes []string
	for _, panel := range l.Panels {
		axes = append(axes, panel.Axis)
	}
	c.frames(make([]string, len(axes)), axes, l.Axis, across, func(i int, left, right float64, y scale) { l.drawPanel(c, l.Panels[i], left, right, y) })
}

func (l Lines) drawPanel(c *canvas, panel LinePanel, left, right float64, y scale) {
	// Series stand a little apart, so that their intervals do not hide each other.
	dodge := min(3, 0.5*(right-left)/float64(len(l.Sizes)*len(l.Series)))
	inset, spread := 4+dodge*float64(len(l.Series)-1)/2, math.Log
	if l.Sizes[0] <= 0 {
		spread = func(size float64) float64 { return size }
	}
	x := scale{spread(l.Sizes[0]), spread(slices.Max(l.Sizes)), left + inset, right - inset}
	at := func(size float64) float64 { return x.at(spread(size)) }
	c.marks(l.Sizes, at, y.from+4)
	for s, points := range panel.Points {
		shift := (float64(s) - float64(len(l.Series)-1)/2) * dodge
		var trace []xy
		for i, p := range points {
			if p.N > 0 {
				place := func(value float64) xy { return xy{at(l.Sizes[i]) + shift, y.at(value)} }
				c.estimate(p, s, 0.45, place)
				trace = append(trace, place(p.Value))
			}
		}
		if len(trace) > 1 {
			c.trace(trace, s)
		}
	}
}
