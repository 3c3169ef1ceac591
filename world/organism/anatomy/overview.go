package anatomy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	maxOverviewModules = 320
	cellSize           = 33
)

// An overview shows a large organism as a field of small modules.
type overview struct {
	Y, Height float64
	Caption   string
	Cells     []cell
	Dots      map[string]string // by role, a path with a dot for each gene
}

type cell struct {
	point
	Title   string
	InFocus bool
	Shift   float64 // from 0 to 1: how deeply it is shaded
}

// overview lays out the focus's modules, then the rest by how far the fault moves them.
func (a *Anatomy) overview(f focus, width, y float64) *overview {
	order, shift, rank := make([]int, len(a.Modules)), make([]float64, len(a.Modules)), make([]float64, len(a.Modules))
	for m, genes := range a.members {
		for _, gene := range genes {
			shift[m] = max(shift[m], a.shift(gene))
		}
		order[m], rank[m] = m, shift[m]
		if slices.Contains(f.modules, m) {
			rank[m] += 2
		}
	}
	slices.SortStableFunc(order, func(m, n int) int { return cmp.Compare(rank[n], rank[m]) })
	o := &overview{Y: y, Caption: grouped("All %d modules", len(order)), Dots: map[string]string{}}
	if len(order) > maxOverviewModules {
		o.Caption = grouped("%d of the %d modules", maxOverviewModules, len(order))
		order = order[:maxOverviewModules]
	}
	o.Caption += ". Those drawn above are outlined."
	if a.HealthyRest != nil {
		o.Caption += " Red shows how far the fault moves a module's genes."
	}

	columns, dots := int((width-40)/cellSize), map[string][]string{}
	for i, m := range order {
		centre := at(20+(width-40)*(float64(i%columns)+.5)/float64(columns), 62+cellSize*float64(i/columns))
		title := grouped("%s: %d genes", oneLine(a.Modules[m]), len(a.members[m]))
		if a.HealthyRest != nil {
			title += fmt.Sprintf(", moved by up to %.3f", shift[m])
		}
		o.Cells = append(o.Cells, cell{centre, title, slices.Contains(f.modules, m), math.Round(85*math.Sqrt(min(1, shift[m]))) / 100})
		genes := a.members[m][:min(len(a.members[m]), genesPerModule)]
		for j, gene := range genes {
			p := centre + onRing(j, len(genes), 7.5, 7.5)
			dots[a.role(gene)] = append(dots[a.role(gene)], fmt.Sprintf("M%g %gm-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0", p.X(), p.Y()))
		}
		o.Height = centre.Y() + 34
	}
	for role, paths := range dots {
		o.Dots[role] = strings.Join(paths, "")
	}
	return o
}
