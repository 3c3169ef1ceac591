package organism

import "luca/world/portable"

// The solver spends half of its time on sigmoids, so it reads them from a
// table of cubics, one for each cell of a grid, with an error under 4e-10.
const (
	cellsPerUnit = 32
	cells        = 2048
	// origin is the position of x = 0, in the centre of the middle cell.
	origin = cells/2 + 0.5
	// topPosition lies in the last cell, which is exactly 1 as the first is exactly 0.
	topPosition = cells - 0.5
)

var cubics = func() (table [cells][4]float64) {
	for cell := 1; cell < cells-1; cell++ {
		// The Taylor series about the cell's centre, shifted to its lower edge.
		s := portable.Sigmoid(float64(float64(cell-cells/2) / cellsPerUnit))
		slope := float64(s * (1 - s))
		c1 := float64(slope / cellsPerUnit)
		c2 := float64(float64(slope*(1-float64(2*s))) / (2 * cellsPerUnit * cellsPerUnit))
		c3 := float64(slope*(1-float64(6*slope))) / (6 * cellsPerUnit * cellsPerUnit * cellsPerUnit)
		table[cell] = [4]float64{s - float64(c1/2) + float64(c2/4) - float64(c3/8), c1 - c2 + float64(0.75*c3), c2 - float64(1.5*c3), c3}
	}
	table[cells-1][0] = 1
	return table
}()

// position places x on the grid.
func position(x float64) float64 { return float64(x*cellsPerUnit) + origin }

// gridSigmoid returns the sigmoid at a position, or at ceiling if that is lower.
func gridSigmoid(at, ceiling float64) float64 {
	if at > ceiling {
		at = ceiling
	}
	if at < 0 {
		return 0
	}
	cell := int(at)
	c, t := &cubics[cell&(cells-1)], at-float64(cell)
	return c[0] + float64(t*(c[1]+float64(t*(c[2]+float64(t*c[3])))))
}

func sigmoid(x float64) float64 { return gridSigmoid(position(x), topPosition) }
