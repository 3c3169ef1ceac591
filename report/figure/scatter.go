package figure

import (
	"cmp"
	"slices"
)

// Scatter is a grid of panels, each of a share from 0 to 1 against an amount, with a point for each series.
type Scatter struct {
	XAxis, YAxis string
	Series       []string
	Panels       []ScatterPanel
}

// A ScatterPanel has an X and a Y for each series.
type ScatterPanel struct {
	Title string
	X, Y  []Point
}

func (s Scatter) draw(c *canvas) {
	c.legend(s.Series, margin+indent, false)
	var titles []string
	most := 0.0
	for _, panel := range s.Panels {
		titles = append(titles, panel.Title)
		for _, p := range panel.X {
			most = max(most, p.High)
		}
	}
	marks := ticks(0, cmp.Or(most, 1))
	c.frames(titles, slices.Repeat([]string{s.YAxis}, len(titles)), s.XAxis, min(len(titles), 2), func(i int, left, right float64, y scale) {
		x := scale{0, marks[len(marks)-1], left + 4, right - 4}
		c.marks(marks, x.at, y.from+4)
		for series, amount := range s.Panels[i].X {
			if share := s.Panels[i].Y[series]; amount.N > 0 && share.N > 0 {
				c.estimate(amount, series, 0.45, func(value float64) xy { return xy{x.at(value), y.at(share.Value)} })
				c.estimate(share, series, 0.45, func(value float64) xy { return xy{x.at(amount.Value), y.at(value)} })
			}
		}
	})
}
