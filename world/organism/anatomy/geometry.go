package anatomy

import (
	"fmt"
	"math"
	"math/cmplx"

	"luca/view"
)

// A point is x + iy, with y downwards.
type point complex128

func at(x, y float64) point { return point(complex(x, y)) }

// X is rounded for a short file.
func (p point) X() float64 { return view.Tenth(real(p)) }

// Y is rounded for a short file.
func (p point) Y() float64 { return view.Tenth(imag(p)) }

func (p point) scaled(by float64) point { return p * at(by, 0) }

func (p point) distance(q point) float64 { return cmplx.Abs(complex128(p - q)) }

func (p point) towards(q point, length float64) point {
	return p + (q - p).scaled(length/p.distance(q))
}

// onRing is place i of n around an ellipse, clockwise from the top.
func onRing(i, n int, rx, ry float64) point {
	sin, cos := math.Sincos(2*math.Pi*float64(i)/float64(n) - math.Pi/2)
	return at(rx*cos, ry*sin)
}

// ringRadius is that of the smallest ring that holds n discs of a radius.
func ringRadius(n int, radius float64) float64 {
	if n < 2 {
		return 0
	}
	return radius / math.Sin(math.Pi/float64(n))
}

// curve is an SVG path between two points, stopping short of each by its margin.
// It bends as little as keeps it clear of the genes in its way, and by choice to
// its right, so that the two edges of a mutual pair lie apart.
func curve(from, to point, fromMargin, toMargin float64, genes []point) string {
	if from == to {
		return fmt.Sprintf("M%g %gc-22 -34 38 -34 17 -3", (from - 8).X(), (from - geneRadius*1i).Y())
	}
	var control point
	least := math.Inf(1)
	for i, bend := range []float64{.09, .16, -.14, .24, -.22, .32, -.3} {
		candidate, cost := (from+to).scaled(.5)+(to-from)*at(0, bend), float64(i)
		for step := 1.0; step < 32; step++ {
			t := step / 32
			p := from.scaled((1-t)*(1-t)) + candidate.scaled(2*t*(1-t)) + to.scaled(t*t)
			for _, gene := range genes {
				if gene != from && gene != to {
					cost += max(0, geneRadius+7-p.distance(gene))
				}
			}
		}
		if cost < least {
			control, least = candidate, cost
		}
	}
	from, to = from.towards(control, fromMargin), to.towards(control, toMargin)
	return fmt.Sprintf("M%g %gQ%g %g %g %g", from.X(), from.Y(), control.X(), control.Y(), to.X(), to.Y())
}
