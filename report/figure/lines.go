package figure

import (
	"math"
	"slices"
)

// Lines is a grid of panels, each of a share from 0 to 1 against a size on a logarithmic axis.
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

func (l Lines) draw(c *canvas) {
	const indent, height = 32, 112
	c.legend(l.Series, margin+indent, true)
	across := min(len(l.Panels), 3)
	if len(l.Panels) == 4 || len(l.Series) > 4 {
		across = min(across, 2)
	}
	width := (pageWidth - 2*margin) / float64(across)
	// Series stand a little apart, so that their intervals do not hide each other.
	dodge := min(3, 0.5*(width-indent)/float64(len(l.Sizes)*len(l.Series)))
	inset := 4 + dodge*float64(len(l.Series)-1)/2
	for line := range slices.Chunk(l.Panels, across) {
		y := scale{0, 1, c.height + 4 + height, c.height + 4}
		for i, panel := range line {
			left := margin + float64(i)*width
			c.write(label{text: panel.Axis, at: xy{left + 11, y.at(0.5)}, size: textSize, opacity: 1, anchor: 0.5, upright: true})
			l.drawPanel(c, panel, scale{math.Log(l.Sizes[0]), math.Log(slices.Max(l.Sizes)), left + indent + inset, left + width - 9 - inset}, y, dodge, inset)
		}
		c.height += height + 41
	}
}

func (l Lines) drawPanel(c *canvas, panel LinePanel, x, y scale, dodge, inset float64) {
	for _, mark := range ticks(0, 1) {
		c.rule(xy{x.from - inset, y.at(mark)}, xy{x.to + inset, y.at(mark)}, faint)
		c.text(tickText(mark), x.from-inset-3, y.at(mark)+2.5, smallSize, 1)
	}
	base, taken := y.from+4, math.Inf(-1)
	c.rule(xy{x.from - inset, base}, xy{x.to + inset, base}, 1)
	for _, size := range l.Sizes {
		at, half := x.at(math.Log(size)), textWidth(tickText(size), smallSize)/2
		c.rule(xy{at, base}, xy{at, base + 2}, 1)
		if at-half > taken+2 {
			c.text(tickText(size), at, base+10, smallSize, 0.5)
			taken = at + half
		}
	}
	c.text(l.Axis, (x.from+x.to)/2, base+20, textSize, 0.5)

	for s, points := range panel.Points {
		shift := (float64(s) - float64(len(l.Series)-1)/2) * dodge
		var trace []xy
		for i, p := range points {
			if p.N > 0 {
				place := func(value float64) xy { return xy{x.at(math.Log(l.Sizes[i])) + shift, y.at(value)} }
				c.estimate(p, s, 0.45, place)
				trace = append(trace, place(p.Value))
			}
		}
		if len(trace) > 1 {
			c.trace(trace, s)
		}
	}
}
