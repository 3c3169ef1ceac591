package figure

import (
	"bytes"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
)

// PDF draws the figure on one page of its own size, with its font embedded. A
// character outside that font, which has Latin, Greek and Cyrillic, becomes "?".
func (f Figure) PDF() ([]byte, error) {
	c := f.layOut(pageWidth)
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: pageWidth, Ht: c.height}})
	// The same data give the same file.
	doc.SetCatalogSort(true)
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.AddUTF8FontFromBytes("LiberationSans", "", bytes.Clone(liberationsansregular.TTF))
	doc.AddPage()
	for _, p := range c.paths {
		doc.SetDrawColor(onWhite(p.colour, p.opacity))
		doc.SetFillColor(onWhite(p.colour, p.opacity))
		doc.SetLineWidth(p.width)
		doc.SetDashPattern(p.dashes, 0)
		doc.MoveTo(p.points[0].x, p.points[0].y)
		for _, point := range p.points[1:] {
			doc.LineTo(point.x, point.y)
		}
		if p.width == 0 {
			doc.DrawPath("F")
		} else {
			doc.DrawPath("D")
		}
	}
	for _, l := range c.labels {
		text := strings.Map(func(r rune) rune {
			if _, has := advance(r); !has {
				return '?'
			}
			return r
		}, l.text)
		doc.SetFont("LiberationSans", "", l.size)
		doc.SetTextColor(onWhite(ink, l.opacity))
		doc.TransformBegin()
		if l.upright {
			doc.TransformRotate(90, l.at.x, l.at.y)
		}
		doc.Text(l.at.x-l.anchor*textWidth(text, l.size), l.at.y, text)
		doc.TransformEnd()
	}
	var out bytes.Buffer
	err := doc.Output(&out)
	return out.Bytes(), err
}

// onWhite flattens a colour, since some publishers refuse transparency.
func onWhite(c colour, opacity float64) (r, g, b int) {
	channel := func(shift int) int { return 255 - int(opacity*float64(255-c>>shift&255)) }
	return channel(16), channel(8), channel(0)
}
