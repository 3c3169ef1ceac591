package organism

import "luca/world/portable"

// The solver spends half of its time on sigmoids, so it reads them from a
// table of cubics, one for each cell of a grid, with an error under 4e-10.
const (
	cellsPerUnit = 32
	cells        = 2048
	middleCell   = cells / 2
)

var cubics = func() (table [cells][4]float64) {
	for cell := range table {
		// The Taylor series about the cell's centre, in units of cells.
		s := portable.Sigmoid(float64(cell-middleCell) / cellsPerUnit)
		slope := float64(s * (1 - s))
		table[cell] = [4]float64{
			s,
			slope / cellsPerUnit,
			float64(slope*(1-float64(2*s))) / (2 * cellsPerUnit * cellsPerUnit),
			float64(slope*(1-float64(6*slope))) / (6 * cellsPerUnit * cellsPerUnit * cellsPerUnit),
		}
	}
	return table
}()

// gridSigmoid returns sigmoid((position-middleCell)/cellsPerUnit).
func gridSigmoid(position float64) float64 {
	if position < 0 {
		return 0
	}
	if position > cells-1 {
		return 1
	}
	cell := int(position + 0.5)
	c, t := &cubics[cell&(cells-1)], position-float64(cell)
	return c[0] + float64(t*(c[1]+float64(t*(c[2]+float64(t*c[3])))))
}

func sigmoid(x float64) float64 { return gridSigmoid(float64(x*cellsPerUnit) + middleCell) }
