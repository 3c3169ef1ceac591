package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"luca/report/document"
)

const (
	// pageWidth is how many characters of a table are set side by side. One that is then too wide is scaled down.
	pageWidth = 180
	pageRows  = 44
)

// The file is a whole document to a compiler, and only its tables to a paper that inputs it.
const (
	latexOpening = `%% %s
%% Compile this file, or input it in a paper that uses the packages booktabs and graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\lucabegin{}\def\lucaend{}
\else
  \documentclass{article}
  \usepackage[margin=2cm]{geometry}
  \usepackage{booktabs,graphicx,float}
  \floatplacement{table}{H}
  \def\lucabegin{\begin{document}\section*{%s}%s\par %s}
  \def\lucaend{\end{document}}
\fi
\lucabegin
`
	latexTable = `
\begin{table}
\centering\small
\caption{%s}
\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\begin{tabular}{%s}
\toprule
%s\bottomrule
\end{tabular}}
%s\end{table}
`
)

// LaTeX writes the tables with booktabs.
func LaTeX(out io.Writer, d document.Document) error {
	var tex strings.Builder
	fmt.Fprintf(&tex, latexOpening, d.Byline(), latexText(d.Title), latexText(d.Byline()), latexText(d.Methods))
	for _, s := range d.Sections {
		for _, t := range s.Tables {
			pieces, notes := fit(t, pageWidth)
			caption := latexText(s.Title+": "+t.Heading()) + ". " + latexProse(s.Intro)
			var bodies, layouts []string
			for _, p := range pieces {
				for _, body := range latexBodies(p) {
					bodies, layouts = append(bodies, body), append(layouts, p.layout())
				}
			}
			for i, body := range bodies {
				foot := ""
				if i == len(bodies)-1 && len(notes) > 0 {
					foot = `\par\smallskip\parbox{\linewidth}{\footnotesize ` + latexProse(strings.Join(notes, " ")) + "}\n"
				}
				fmt.Fprintf(&tex, latexTable, caption, layouts[i], body, foot)
				caption = latexText(s.Title+": "+t.Heading()) + ", continued."
			}
		}
	}
	_, err := io.WriteString(out, tex.String()+"\n\\lucaend\n")
	return err
}

func (p piece) layout() (columns string) {
	for _, isLabel := range p.labels {
		if isLabel {
			columns += "l"
		} else {
			columns += "r"
		}
	}
	return columns
}

// latexBodies sets a piece's rows, with its headings again for each page's worth.
func latexBodies(p piece) (bodies []string) {
	// A row begins with {} because \\ and the rules would take a leading [ or * as their own.
	row := func(cells []string) string { return "{}" + strings.Join(cells, " & ") + ` \\` + "\n" }
	stack := func(words string, i int) string {
		lines := wrap(words, p.widths[i])
		for j, line := range lines {
			lines[j] = latexText(line)
		}
		if len(lines) < 2 {
			return strings.Join(lines, "")
		}
		return `\begin{tabular}[b]{@{}` + p.layout()[i:i+1] + `@{}}{}` + strings.Join(lines, `\\{}`) + `\end{tabular}`
	}
	headings := make([]string, len(p.Columns))
	for i, title := range p.Columns {
		headings[i] = stack(title, i)
	}
	used := pageRows
	for _, part := range p.Parts {
		for rows := range slices.Chunk(part.Rows, pageRows-1) {
			used += len(rows) + 1
			if used > pageRows {
				bodies, used = append(bodies, row(headings)), len(rows)+1
			}
			body := "\\midrule\n"
			if part.Heading() != "" {
				body += fmt.Sprintf("\\multicolumn{%d}{l}{\\itshape %s} \\\\\n", len(p.Columns), latexText(part.Heading()))
			}
			for _, cells := range rows {
				set := make([]string, len(cells))
				for i, cell := range cells {
					set[i] = latexNumber(cell)
					if cell.Label {
						set[i] = stack(cell.Text, i)
					}
				}
				body += row(set)
			}
			bodies[len(bodies)-1] += body
		}
	}
	return bodies
}

func latexNumber(c document.Cell) string {
	signs := strings.NewReplacer("-", "−")
	if c.Interval == "" {
		return latexText(signs.Replace(c.Text))
	}
	return latexText(signs.Replace(c.Text)) + ` {\scriptsize ` + latexText(signs.Replace(c.Interval)) + "}"
}

var latexSymbols = map[rune]string{
	'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '<': `$<$`, '>': `$>$`, '|': `$|$`, '"': "''", '`': "'",
	'−': `$-$`, '–': "--", '×': `$\times$`, '…': `\dots{}`, '“': "``", '”': "''", '∞': `$\infty$`, '$': `$\$$`,
}

// latexText escapes text for any LaTeX. A letter that its standard fonts lack is shown by its code.
func latexText(words string) string {
	var tex strings.Builder
	for _, r := range words {
		switch symbol, has := latexSymbols[r]; {
		case has:
			tex.WriteString(symbol)
		case strings.ContainsRune(`&%#_{}`, r):
			tex.WriteString(`\` + string(r))
		case r <= '~' || r >= 'À' && r <= 'ÿ' && !strings.ContainsRune("ÐÞðþ÷", r):
			tex.WriteRune(r)
		default:
			fmt.Fprintf(&tex, "{[%U]}", r)
		}
	}
	return tex.String()
}

func latexProse(sentences string) string { return withCode(sentences, latexText, `\texttt{`, "}") }

// withCode escapes sentences, and marks up what stands between backticks.
func withCode(sentences string, escape func(string) string, opening, closing string) string {
	spans := strings.Split(sentences, "`")
	for i, span := range spans {
		spans[i] = escape(span)
		if i%2 == 1 {
			spans[i] = opening + spans[i] + closing
		}
	}
	return strings.Join(spans, "")
}
