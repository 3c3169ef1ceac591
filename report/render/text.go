// Package render writes a document for a terminal, a paper, a page or a program.
package render

import (
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"luca/report/document"
)

const (
	terminalWidth = 100
	// narrowestLabel is as far as a column of words is wrapped to make a table fit.
	narrowestLabel = 21
	gap            = 2
)

// Text writes the tables for a terminal, within 100 columns.
func Text(out io.Writer, d document.Document) error {
	var blocks []string
	if d.Program != "" {
		blocks = append(blocks, prose(d.Title+". "+d.Byline()))
	}
	for _, s := range d.Sections {
		blocks = append(blocks, s.Title+"\n"+strings.Repeat("═", widthOf(s.Title))+"\n"+prose(s.Intro))
		for _, t := range s.Tables {
			blocks = append(blocks, TextTable(t))
		}
	}
	if d.Methods != "" {
		blocks = append(blocks, prose("Methods. "+d.Methods))
	}
	_, err := io.WriteString(out, strings.Join(blocks, "\n"))
	return err
}

// Paragraphs wraps each line of a text that would not fit a terminal after an indent.
func Paragraphs(paragraphs string, indent int) string {
	lines := strings.Split(paragraphs, "\n")
	for i, line := range lines {
		lines[i] = strings.Join(wrap(line, terminalWidth-indent), "\n")
	}
	return strings.Join(lines, "\n")
}

func prose(sentences string) (block string) {
	for _, line := range wrap(sentences, terminalWidth) {
		block += line + "\n"
	}
	return block
}

// TextTable sets one table for a terminal.
func TextTable(t document.Table) string {
	var block strings.Builder
	block.WriteString(prose(t.Heading()))
	pieces, notes := fit(t, terminalWidth)
	for i, p := range pieces {
		if i > 0 {
			block.WriteString("\n")
		}
		// line writes a row, on as many lines as its cells wrap to. Headings sit on the last.
		line := func(cells []string, isHeading bool) {
			wrapped, height := make([][]string, len(cells)), 0
			for i, cell := range cells {
				wrapped[i] = wrap(cell, p.widths[i])
				height = max(height, len(wrapped[i]))
			}
			for row := range height {
				var words strings.Builder
				for i, lines := range wrapped {
					at, cell, align := row, "", text.AlignRight
					if isHeading {
						at -= height - len(lines)
					}
					if at >= 0 && at < len(lines) {
						cell = lines[at]
					}
					if p.labels[i] {
						align = text.AlignLeft
					}
					words.WriteString(" " + align.Apply(cell, p.widths[i]) + " ")
				}
				block.WriteString(strings.TrimRight(strings.ReplaceAll(words.String(), "\u2007", " "), " ") + "\n")
			}
		}
		line(p.Columns, true)
		block.WriteString(strings.Repeat("─", total(p.widths)) + "\n")
		for _, part := range p.Parts {
			block.WriteString(prose(part.Heading()))
			for _, row := range part.Rows {
				cells := make([]string, len(row))
				for i, cell := range row { // padding the intervals lines up the means
					cells[i] = cell.String() + strings.Repeat("\u2007", p.intervals[i]-intervalWidth(cell))
				}
				line(cells, false)
			}
		}
	}
	for _, note := range notes {
		block.WriteString(prose(note))
	}
	return block.String()
}

// wrap breaks text into lines of a width, at spaces where it can.
func wrap(words string, width int) (lines []string) {
	if words == "" {
		return nil
	} else if widthOf(words) <= width {
		return []string{words}
	}
	for word := range strings.FieldsSeq(words) {
		if last := len(lines) - 1; last >= 0 && widthOf(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(text.WrapHard(word, width), "\n")...)
		}
	}
	return lines
}

// widthOf counts columns. Nearly all text is ASCII, which needs no search for its graphemes.
func widthOf(words string) int {
	if strings.ContainsFunc(words, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text.StringWidth(words)
	}
	return len(words)
}
