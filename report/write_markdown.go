package report

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
)

// markdownText escapes all that could start markup, a link, an entity, a formula or a new cell.
var markdownText = func() *strings.Replacer {
	var pairs []string
	for _, r := range "\\`*_[]<>|&~$!#@" {
		pairs = append(pairs, string(r), `\`+string(r))
	}
	return strings.NewReplacer(append(pairs, "://", `\://`, "www.", `www\.`)...)
}().Replace

// WriteMarkdown writes the document, with links to its figures as SVG if a folder
// is given: a path with slashes, from where the document will be.
func (d Document) WriteMarkdown(out io.Writer, figures string) error {
	var md strings.Builder
	fmt.Fprintf(&md, "# %s\n", d.Title)
	for _, s := range d.Sections {
		fmt.Fprintf(&md, "\n## %s\n\n%s\n", s.Title, s.Intro)
		for _, f := range s.Figures {
			if link := (url.URL{Path: path.Join(figures, f.Name+".svg")}); figures != "" {
				fmt.Fprintf(&md, "\n![%[1]s](<%[2]s>)\n\n%[1]s\n", markdownText(f.Caption), link.EscapedPath())
			}
		}
		for _, t := range s.Tables {
			t.markdown(&md)
		}
	}
	_, err := io.WriteString(out, md.String())
	return err
}

func (t Table) markdown(md *strings.Builder) {
	headed := slices.ContainsFunc(t.Parts, func(p Part) bool { return p.Heading() != "" })
	line := func(condition string, cells []string) {
		if headed {
			cells = append([]string{condition}, cells...)
		}
		md.WriteString("| " + strings.Join(cells, " | ") + " |\n")
	}
	var titles, rules []string
	for i, title := range t.Columns {
		if titles = append(titles, markdownText(title)); t.IsLabel(i) {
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
				if cells[i] = cell.String(); cell.Label {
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
