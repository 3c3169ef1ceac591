// Package render writes a document for a terminal, a paper, a page or a program.
package render

import (
	"io"
	"strings"

	"luca/report/document"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// proseWidth is where a terminal's sentences wrap.
const proseWidth = 100

// Text writes the tables for a terminal.
func Text(out io.Writer, d document.Document) error {
	var blocks []string
	for _, s := range d.Sections {
		blocks = append(blocks, s.Title+"\n"+strings.Repeat("═", text.StringWidth(s.Title))+"\n"+prose(s.Intro))
		for _, t := range s.Tables {
			blocks = append(blocks, textTable(t))
		}
	}
	_, err := io.WriteString(out, strings.Join(blocks, "\n"))
	return err
}

func prose(sentences string) string { return trimLines(text.WrapSoft(sentences, proseWidth)) }

func trimLines(block string) string {
	var trimmed strings.Builder
	for line := range strings.Lines(block) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func textTable(t document.Table) string {
	w := table.NewWriter()
	w.SetStyle(table.StyleLight)
	w.Style().Options = table.Options{SeparateHeader: true}
	w.Style().Format.Header = text.FormatDefault
	var header table.Row
	var configs []table.ColumnConfig
	intervals := make([]int, len(t.Columns)) // padding them lines up the means
	for i, title := range t.Columns {
		align := text.AlignRight
		if t.IsLabel(i) {
			align = text.AlignLeft
		}
		header, configs = append(header, title), append(configs, table.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align})
		for _, part := range t.Parts {
			for _, cells := range part.Rows {
				intervals[i] = max(intervals[i], len(cells[i].String())-len(cells[i].Text))
			}
		}
	}
	w.AppendHeader(header)
	w.SetColumnConfigs(configs)
	for _, part := range t.Parts {
		for _, cells := range part.Rows {
			row := make(table.Row, len(cells))
			for i, cell := range cells {
				row[i] = cell.String() + strings.Repeat("\u00a0", intervals[i]-len(cell.String())+len(cell.Text))
			}
			w.AppendRow(row)
		}
	}

	// Each row is one line, so the parts' headings can go between them.
	lines := strings.Split(strings.ReplaceAll(w.Render(), "\u00a0", " "), "\n")
	block, lines := prose(t.Heading())+trimLines(lines[0]+"\n"+lines[1]), lines[2:]
	var body strings.Builder
	for _, part := range t.Parts {
		body.WriteString(trimLines(part.Heading()) + trimLines(strings.Join(lines[:len(part.Rows)], "\n")))
		lines = lines[len(part.Rows):]
	}
	for _, note := range t.Notes {
		body.WriteString(prose(note))
	}
	return block + body.String()
}
