package render

import (
	_ "embed" // for the page and its style
	"html/template"
	"io"
	"strings"
	"sync"

	"luca/report/document"
	"luca/report/figure"
)

// Style is the CSS of a section's HTML. It touches nothing outside the class
// "report", and takes its colours from the page's text, in light or dark.
//
//go:embed report.css
var Style string

//go:embed report.html
var page string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(Style) },
		"svg":   func(f figure.Figure) template.HTML { return template.HTML(append(f.SVG(), f.NarrowSVG()...)) }, // which escape their own text
		"prose": func(s string) template.HTML {
			return template.HTML(withCode(s, template.HTMLEscapeString, "<code>", "</code>"))
		},
		"rows": rowsHTML,
	}).Parse(page))
})

// linked is a section with the means to link its cells.
type linked struct {
	document.Section
	Link func(document.Cell) string
}

// HTML writes one page that needs no other file, and runs no script.
func HTML(out io.Writer, d document.Document) error {
	sections := make([]linked, len(d.Sections))
	for i, s := range d.Sections {
		sections[i].Section = s
	}
	return pageTemplate().Execute(out, object{"Title": d.Title, "Byline": d.Byline(), "Methods": d.Methods, "Sections": sections})
}

// Section renders a section for a page that has Style. If link is not nil, it gives
// the URL that each cell leads to, or "" for none; the URL is trusted.
func Section(s document.Section, link func(document.Cell) string) (template.HTML, error) {
	var text strings.Builder
	err := pageTemplate().ExecuteTemplate(&text, "section", linked{s, link})
	return template.HTML(text.String()), err
}

// rowsHTML is outside the template, which is ten times slower on the thousands of cells of a report.
func rowsHTML(part document.Part, link func(document.Cell) string) template.HTML {
	var html strings.Builder
	for _, row := range part.Rows {
		html.WriteString("<tr>")
		for _, cell := range row {
			content, opening := template.HTMLEscapeString(cell.Text), "<td>"
			if link != nil && !cell.IsBlank() {
				if url := link(cell); url != "" {
					content = `<a href="` + template.HTMLEscapeString(url) + `">` + content + "</a>"
				}
			}
			if cell.Interval != "" {
				content += " <small>" + template.HTMLEscapeString(cell.Interval) + "</small>"
			} else if cell.Label {
				opening = `<td class="label">`
			}
			html.WriteString(opening + content + "</td>")
		}
		html.WriteString("</tr>\n")
	}
	return template.HTML(html.String())
}
