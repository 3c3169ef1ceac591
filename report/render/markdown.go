package render

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"luca/report/document"
)

// markdownText escapes all that could start markup, a link, an entity, a formula or a new cell.
var markdownText = func() *strings.Replacer {
	var pairs []string
	for _, r := range "\\`*_[]<>|&~$!#@" {
		pairs = append(pairs, string(r), `\`+string(r))
	}
	return strings.NewReplacer(append(pairs, "://", `\://`, "www.", `www\.`)...)
}().Replace

// Markdown writes the document, with links to its figures as SVG if a folder
// is given: a path with slashes, from where the document will be.
func Markdown(out io.Writer, d document.Document, figures string) error {
	var md strings.Builder
	fmt.Fprintf(&md, "# %s\n\n%s\n", d.Title, markdownText(d.Byline()))
	for _, s := range d.Sections {
		fmt.Fprintf(&md, "\n## %s\n\n%s\n", s.Title, s.Intro)
		for _, f := range s.Figures {
			if link := (url.URL{Path: path.Join(figures, f.Name+".svg")}); figures != "" {
				fmt.Fprintf(&md, "\n![%[1]s](<%[2]s>)\n\n%[1]s\n", markdownText(f.Caption), link.EscapedPath())
			}
		}
		for _, t := range s.Tables {
			markdownTable(&md, t)
		}
	}
	fmt.Fprintf(&md, "\n## Methods\n\n%s\n", d.Methods)
	_, err := io.WriteString(out, md.String())
	return err
}

func markdownTable(md *strings.Builder, t document.Table) {
	headed := slices.ContainsFunc(t.Parts, func(p document.Part) bool { return p.Heading() != "" })
	line := func(condition string, cells []string) {
		if headed {
			cells = append([]string{condition}, cells...)
		}
		md.WriteString("| " + strings.Join(cells, " | ") + " |\n")
	}
	var titles, rules []string
	for i, title := range t.Columns {
		titles = append(titles, markdownText(title))
		if t.IsLabel(i) {
			rules = append(rules, "---")
		} else {
			rules = append(rules, "--:")
		}
	}
	fmt.Fprintf(md, "\n**%s**\n\n", markdownText(t.Heading()))
	line("condition", titles)
	line("---", rules)
	for _, part := range t.Parts {
		condition := markdownText(part.Heading())
		for _, row := range part.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = cell.String()
				if cell.Label {
					cells[i] = markdownText(cell.Text)
				}
			}
			line(condition, cells)
			condition = ""
		}
	}
	for _, note := range t.Notes {
		fmt.Fprintf(md, "\n%s\n", note)
	}
}
