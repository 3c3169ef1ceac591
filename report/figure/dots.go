package figure

import "slices"

// Dots is a grid of panels that share their rows and their horizontal axis.
type Dots struct {
	Axis   string
	Rows   []string
	Series []string // none stands for one that needs no name
	Panels []DotPanel
	// Signed fits the axis to the data and marks zero. Otherwise it runs from 0 to 1.
	Signed bool
}

// A DotPanel has an entry for each of the chart's rows.
type DotPanel struct {
	Title  string
	Points [][]Point // by row, then series
	// Bars, if any, give each row a histogram, with bins centred evenly from 0 to 1.
	Bars [][]float64
}

// narrowest is the least room for a panel in which its ticks can be read.
const narrowest = 110

func (d Dots) draw(c *canvas) {
	pitch, marks := 7+6*float64(max(len(d.Series), 1)), d.ticks()
	if d.Panels[0].Bars != nil {
		pitch = 26
	}
	left, names := 0.0, make([][]string, len(d.Rows))
	for r, row := range d.Rows {
		names[r] = wrap(row, 0.4*c.width, textSize)
		for _, line := range names[r] {
			left = max(left, textWidth(line, textSize))
		}
		pitch = max(pitch, float64(len(names[r]))*(leading-1)+4)
	}
	left += margin + 8
	if len(d.Series) > 0 {
		c.legend(d.Series, min(left, c.width/6), false)
	}
	across := min(len(d.Panels), 3)
	if len(d.Panels) == 4 {
		across = 2
	}
	across = max(1, min(across, int((c.width-left)/narrowest)))
	if c.width < pageWidth {
		across = 1
	}
	width := (c.width-2*margin-left+gutter)/float64(across) - gutter
	for line := range slices.Chunk(d.Panels, across) {
		var titles []string
		for _, panel := range line {
			titles = append(titles, panel.Title)
		}
		c.titles(titles, left, width+gutter, width)
		top := c.height
		for r, lines := range names {
			for j, name := range lines {
				c.text(name, left-8, top+(float64(r)+0.5)*pitch+(float64(j)-float64(len(lines)-1)/2)*(leading-1)+2.8, textSize, 1)
			}
		}
		for i, panel := range line {
			from := left + float64(i)*(width+gutter)
			d.drawPanel(c, panel, scale{marks[0], marks[len(marks)-1], from + 4, from + width - 4}, marks, top, pitch)
		}
		c.height = top + float64(len(d.Rows))*pitch + 22
	}
	c.height -= leading
	c.titles([]string{d.Axis}, left, 0, c.width-2*margin-left)
	c.height += 2
}

func (d Dots) ticks() []float64 {
	if !d.Signed {
		return ticks(0, 1)
	}
	low, high := -0.01, 0.01
	for _, panel := range d.Panels {
		for _, p := range slices.Concat(panel.Points...) {
			low, high = min(low, p.Low), max(high, p.High)
		}
	}
	return ticks(low, high)
}

func (d Dots) drawPanel(c *canvas, panel DotPanel, x scale, marks []float64, top, pitch float64) {
	bottom := top + float64(len(d.Rows))*pitch
	for r := 0; r < len(d.Rows); r += 2 {
		c.box(xy{x.from - 4, top + float64(r)*pitch}, xy{x.to + 4, top + float64(r+1)*pitch}, ink, 0.05)
	}
	for _, mark := range marks {
		opacity := faint
		if d.Signed && mark == 0 {
			opacity = 0.8
		}
		c.rule(xy{x.at(mark), top}, xy{x.at(mark), bottom}, opacity)
	}
	c.marks(marks, x.at, bottom)
	c.rule(xy{x.from - 4, bottom}, xy{x.to + 4, bottom}, 1)
	for r, bars := range panel.Bars {
		base := top + float64(r+1)*pitch - 7
		for i, share := range bars {
			centre, half := x.at(float64(i)/float64(len(bars)-1)), 0.42*(x.to-x.from)/float64(len(bars)-1)
			if share > 0 {
				c.box(xy{max(centre-half, x.from-4), base}, xy{min(centre+half, x.to+4), base - max(0.4, (pitch-9)*share/slices.Max(bars))}, ink, 0.5)
			}
		}
	}
	for r, points := range panel.Points {
		for s, p := range points {
			y := top + (float64(r)+0.5)*pitch + 6*(float64(s)-float64(len(points)-1)/2)
			if panel.Bars != nil {
				y += pitch/2 - 3.5
			}
			if p.N > 0 {
				c.estimate(p, s, 0.9, func(value float64) xy { return xy{x.at(value), y} })
			}
		}
	}
}
