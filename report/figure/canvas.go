package figure

import (
	"math"
	"strings"
	"sync"
	"unicode/utf8"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// A canvas is a drawing that any format can write. Its origin is at the top left.
type canvas struct {
	width, height float64
	paths         []path
	labels        []label
	fewest, most  int // of the seeds behind any point drawn
}

type xy struct{ x, y float64 }

// A colour is 0xRRGGBB, or ink.
type colour int

// ink is the colour of the page's text, in light or dark.
const ink colour = 0

// A path is a line of some width, or a filled shape if that is 0.
type path struct {
	points         []xy
	colour         colour
	width, opacity float64
	dashes         []float64
}

type label struct {
	text          string
	at            xy // on the baseline
	size, opacity float64
	anchor        float64 // 0 at the text's start, 1 at its end
	upright       bool    // read from the bottom up
}

func (c *canvas) write(l label) { c.labels = append(c.labels, l) }

func (c *canvas) text(text string, x, y, size, anchor float64) {
	c.write(label{text: text, at: xy{x, y}, size: size, opacity: 1, anchor: anchor})
}

// rule draws an axis, or a grid line if it is faint.
func (c *canvas) rule(from, to xy, opacity float64) {
	c.paths = append(c.paths, path{points: []xy{from, to}, width: 0.5, opacity: opacity})
}

const faint = 0.15

func (c *canvas) box(a, b xy, fill colour, opacity float64) {
	c.paths = append(c.paths, path{points: []xy{a, {b.x, a.y}, b, {a.x, b.y}}, colour: fill, opacity: opacity})
}

// Okabe and Ito's colours, less black and yellow, which vanish on one background or the other.
var palette = []colour{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x888888}

// markers are a circle, a triangle, a square, a diamond, a triangle on its point and a star.
var markers = []struct {
	corners             int
	turn, radius, inner float64
}{{24, 0, 2.3, 1}, {3, 0, 3.2, 1}, {4, 0.5, 2.9, 1}, {4, 0, 3, 1}, {3, 0.5, 3.2, 1}, {10, 0, 3.6, 0.45}}

var dashes = [][]float64{nil, {4, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}, {8, 2}}

func colourOf(series int) colour { return palette[series%len(palette)] }

func (c *canvas) marker(at xy, series int) {
	m := markers[series%len(markers)]
	points := make([]xy, m.corners)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + m.turn) / float64(m.corners))
		radius := m.radius * math.Pow(m.inner, float64(i%2))
		points[i] = xy{at.x + radius*sin, at.y - radius*cos}
	}
	c.paths = append(c.paths, path{points: points, colour: colourOf(series), opacity: 1})
}

func (c *canvas) trace(points []xy, series int) {
	c.paths = append(c.paths, path{points, colourOf(series), 1, 1, dashes[series%len(dashes)]})
}

// estimate draws a point and its interval, wherever place puts their values.
func (c *canvas) estimate(p Point, series int, width float64, place func(float64) xy) {
	c.fewest, c.most = min(c.fewest, p.N), max(c.most, p.N)
	c.paths = append(c.paths, path{points: []xy{place(p.Low), place(p.High)}, colour: colourOf(series), width: width, opacity: 1})
	c.marker(place(p.Value), series)
}

// legend names the series, in as many lines as they need.
func (c *canvas) legend(series []string, left float64, traced bool) {
	x, y := c.width, 0.0
	for i, name := range series {
		width := 24 + textWidth(name, textSize)
		if x+width > c.width-margin {
			x, y, c.height = left, c.height+5, c.height+12
		}
		if traced {
			c.trace([]xy{{x, y}, {x + 20, y}}, i)
		}
		c.marker(xy{x + 10, y}, i)
		for j, line := range wrap(name, c.width-margin-left-24, textSize) {
			c.text(line, x+24, y+2.8+float64(j)*leading, textSize, 0)
			c.height = y + 7 + float64(j)*leading
		}
		x += width + 12
	}
	c.height += 4
}

// titles centres a title over each of some panels side by side, and moves below them.
func (c *canvas) titles(titles []string, left, pitch, width float64) {
	lines := 0
	for i, title := range titles {
		wrapped := wrap(title, width, textSize)
		for j, line := range wrapped {
			c.text(line, left+float64(i)*pitch+width/2, c.height+float64(j+1)*leading-2, textSize, 0.5)
		}
		lines = max(lines, len(wrapped))
	}
	c.height += float64(lines)*leading + 2
}

// marks labels a horizontal axis, and leaves out a label that would touch the last.
func (c *canvas) marks(values []float64, at func(float64) float64, y float64) {
	taken := math.Inf(-1)
	for _, value := range values {
		x, half := at(value), textWidth(tickText(value), smallSize)/2
		c.rule(xy{x, y}, xy{x, y + 2}, 1)
		if x-half > taken+2 {
			c.text(tickText(value), x, y+10, smallSize, 0.5)
			taken = x + half
		}
	}
}

// face is the font of a PDF. It has the widths of Arial and Helvetica, which an SVG asks for.
var face = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err)
	}
	return f
})

// advance is a character's width at size 1, and whether the font has it.
func advance(r rune) (float64, bool) {
	if r < utf8.RuneSelf {
		return asciiWidths()[r], true
	}
	return measure(r)
}

var asciiWidths = sync.OnceValue(func() (widths *[utf8.RuneSelf]float64) {
	widths = new([utf8.RuneSelf]float64)
	for r := range widths {
		widths[r], _ = measure(rune(r))
	}
	return widths
})

func measure(r rune) (float64, bool) {
	glyph, _ := face().GlyphIndex(nil, r)
	width, err := face().GlyphAdvance(nil, glyph, fixed.I(100), font.HintingNone)
	if glyph == 0 || err != nil {
		return 1, false
	}
	return float64(width) / float64(fixed.I(100)), true
}

func textWidth(text string, size float64) (width float64) {
	for _, r := range text {
		w, _ := advance(r)
		width += w * size
	}
	return width
}

// wrap breaks text into lines that fit a width, at spaces where it can.
func wrap(text string, width, size float64) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && textWidth(lines[last]+" "+word, size) <= width {
			lines[last] += " " + word
			continue
		}
		used := math.Inf(1)
		for _, r := range word {
			w, _ := advance(r)
			if used+w*size > width+1e-6 {
				lines, used = append(lines, ""), 0
			}
			lines[len(lines)-1], used = lines[len(lines)-1]+string(r), used+w*size
		}
	}
	return lines
}
