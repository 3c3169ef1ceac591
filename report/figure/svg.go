package figure

import (
	"bytes"
	"fmt"
	"html"
	"strings"
)

// SVG draws the figure, to stand alone or inside a page. Its text and axes take
// the page's colour, it has no ids, styles or scripts, and all its text is escaped.
func (f Figure) SVG() []byte { return f.svg(pageWidth) }

// NarrowSVG draws it with its panels stacked, for a phone.
func (f Figure) NarrowSVG() []byte { return f.svg(phoneWidth) }

func (f Figure) svg(width float64) []byte {
	c := f.layOut(width)
	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%[1]gpt" height="%.0[2]fpt" viewBox="0 0 %[1]g %.0[2]f" `+
		`font-family="Arial, Helvetica, 'Liberation Sans', sans-serif" fill="currentColor"><title>%[3]s</title>`+"\n",
		width, c.height, html.EscapeString(f.Caption))
	for _, p := range c.paths {
		out.WriteString(`<path d="M`)
		for _, point := range p.points {
			fmt.Fprintf(&out, " %.2f,%.2f", point.x, point.y)
		}
		paint := "currentColor"
		if p.colour != ink {
			paint = fmt.Sprintf("#%06x", p.colour)
		}
		if p.width == 0 {
			fmt.Fprintf(&out, `z" fill="%s"`, paint)
		} else {
			fmt.Fprintf(&out, `" fill="none" stroke="%s" stroke-width="%g"`, paint, p.width)
		}
		if p.dashes != nil {
			fmt.Fprintf(&out, ` stroke-dasharray="%s"`, strings.Trim(fmt.Sprint(p.dashes), "[]"))
		}
		fmt.Fprintf(&out, ` opacity="%g"/>`+"\n", p.opacity)
	}
	for _, l := range c.labels {
		fmt.Fprintf(&out, `<text transform="translate(%.2f %.2f)`, l.at.x, l.at.y)
		if l.upright {
			out.WriteString(" rotate(-90)")
		}
		// A stated length keeps the layout where the reader has only a wider font.
		fmt.Fprintf(&out, `" font-size="%g" text-anchor="%s" opacity="%g" textLength="%.1f" lengthAdjust="spacingAndGlyphs">%s</text>`+"\n",
			l.size, []string{"start", "middle", "end"}[int(2*l.anchor)], l.opacity, textWidth(l.text, l.size), html.EscapeString(l.text))
	}
	out.WriteString("</svg>\n")
	return out.Bytes()
}
