// Package figure draws charts with intervals, as SVG and as PDF. Series differ in
// shape as well as in colour, so they survive grey print and colour blindness.
package figure

import (
	"fmt"
	"math"
	"strconv"
)

// A Figure is a chart with its words. It is laid out only when written.
type Figure struct {
	Name    string // unique in a report, and fit for a file's name
	Caption string
	Scope   string // what all of its data have in common, which is drawn at its foot
	Chart   Chart
}

// A Chart is Dots, Lines or Scatter.
type Chart interface {
	// draw adds the chart below what the canvas holds.
	draw(*canvas)
}

// A Point is an estimate from N seeds. It is not drawn if N is 0.
type Point struct {
	Value, Low, High float64
	N                int
}

// Lengths are in points.
const (
	pageWidth  = 504.0 // that of a two-column page
	phoneWidth = 240.0 // which a phone enlarges by half
	margin     = 6.0
	gutter     = 16.0
	textSize   = 8.0
	smallSize  = 7.0
	leading    = 10.0
)

func (f Figure) layOut(width float64) *canvas {
	c := &canvas{width: width, height: margin, fewest: math.MaxInt}
	f.Chart.draw(c)
	foot := f.Scope
	if c.most > 0 {
		n := strconv.Itoa(c.most) + " seeds"
		if c.fewest < c.most {
			n = fmt.Sprint(c.fewest, " to ", n)
		} else if c.most == 1 {
			n = "1 seed"
		}
		foot += ". Lines through points are 95% intervals, from " + n + "."
	}
	for _, line := range wrap(foot, width-2*margin, smallSize) {
		c.height += leading
		c.write(label{text: line, at: xy{margin, c.height - 2}, size: smallSize, opacity: 0.7})
	}
	c.height += margin
	return c
}

// scale maps values to positions.
type scale struct{ low, high, from, to float64 }

func (s scale) at(value float64) float64 {
	return s.from + (value-s.low)/(s.high-s.low)*(s.to-s.from)
}

// ticks returns up to 7 round values that span a range.
func ticks(low, high float64) (values []float64) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{1, 2, 5, 10, 20} {
		first, last := math.Floor(low/step/factor+1e-9), math.Ceil(high/step/factor-1e-9)
		if last-first <= 6 {
			for i := first; i <= last; i++ {
				values = append(values, i*step*factor)
			}
			break
		}
	}
	return values
}

func tickText(value float64) string {
	if value < 0 {
		return "−" + tickText(-value)
	} else if value >= 1e6 {
		return tickText(value/1e6) + "M"
	} else if value >= 1e4 {
		return tickText(value/1e3) + "k"
	}
	return strconv.FormatFloat(math.Abs(math.Round(value*1e9)/1e9), 'f', -1, 64)
}
