package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jedib0t/go-pretty/v6/text"

	"luca/internal/lucatest"
	"luca/record"
	"luca/report/document"
	"luca/report/figure"
	"luca/report/render"
)

const hostile = "=1|<b x>\x1b[2J\n[a](b)&\u202e"

// hostileDocument has a user's text wherever one can put it.
func hostileDocument(t *testing.T) document.Document {
	t.Helper()
	var e episodes
	for _, changes := range [][]string{nil, {"genes=40"}, {"variant=backwards"}} {
		e.add(group("Ünï-β 模型 🙂", changes...), 0.25, 0.75)
		for _, version := range []string{hostile, "plain"} {
			for _, s := range e.add(withSettings(group(hostile, changes...), map[string]string{hostile: version}), 0, 1) {
				s.Ending, s.Traits, s.Scores["diagnosis"] = hostile, map[string]string{"fault_type": hostile}, 1
				s.Meta.Usage = &record.Usage{Input: 12073, Cost: new(0.5)}
				s.Meta.Incidents = map[string]int{hostile: 1}
			}
		}
	}
	d, err := e.report().Document()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func written(t *testing.T, d document.Document, write func(io.Writer, document.Document) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text, d); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestNamesStayText(t *testing.T) {
	d := hostileDocument(t)
	markdown := func(out io.Writer, d document.Document) error { return render.Markdown(out, d, "figures") }
	for format, c := range map[string]struct {
		write     func(io.Writer, document.Document) error
		shown     string
		forbidden []string
	}{
		"terminal": {render.Text, `=1|<b x>\x1b[2J [a](b)&\u202e`, nil},
		"html":     {render.HTML, `=1|&lt;b x&gt;\x1b[2J [a](b)&amp;\u202e`, []string{"<b x", "<script", "src=", "url("}},
		"markdown": {markdown, `=1\|\<b x\>\\x1b\[2J \[a\](b)\&\\u202e`, []string{"1|", "<b x>", "[a]"}},
		"latex":    {render.LaTeX, `=1$|$$<$b x$>$\textbackslash{}x1b[2J [a](b)\&`, []string{"模"}},
		"csv":      {render.CSV, `'=1|<b x>`, []string{",=", `,"=`, "\n="}},
	} {
		text := written(t, d, c.write)
		if !strings.Contains(text, c.shown) {
			t.Errorf("the %s does not show %s", format, c.shown)
		}
		for _, forbidden := range append(c.forbidden, "\x1b", "\u202e", "NaN") {
			if strings.Contains(text, forbidden) {
				t.Errorf("the %s holds %q", format, forbidden)
			}
		}
	}
}

func TestDataFormatsHoldUnroundedNumbersAndTheirGroups(t *testing.T) {
	var e episodes
	g := group("a", "tier=hard")
	e.add(g, 1, 0, 0)
	unscore(e.add(group("broken", "tier=hard"), 0)[0], record.Failed)
	d, _ := e.report().Document("leaderboard")

	rows, err := csv.NewReader(strings.NewReader(written(t, d, render.CSV))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	field := func(row []string, name string) string { return row[slices.Index(rows[0], name)] }
	means := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return field(row, "column") != "composite" })
	if len(means) != 1 || !strings.HasPrefix(field(means[0], "value"), "0.333333333333333") || field(means[0], "n") != "3" ||
		field(means[0], "tier") != "hard" || field(means[0], "group") != g.Key() {
		t.Errorf("the CSV's means are %v", means)
	}
	if rank := rows[1]; field(rank, "column") != "rank" || field(rank, "agent") != "a" || field(rank, "tier") != "hard" {
		t.Errorf("the CSV's rank is %v", rank)
	}

	var parsed struct {
		Groups   map[string]record.Group
		Sections []struct {
			Tables []struct {
				Rows []struct {
					Group  string
					Values struct {
						Composite *struct{ Value, Low, High, N float64 }
					}
				}
			}
		}
	}
	if err := json.Unmarshal([]byte(written(t, d, render.JSON)), &parsed); err != nil {
		t.Fatal(err)
	}
	ranked := parsed.Sections[0].Tables[0].Rows
	if mean := ranked[0].Values.Composite; mean.N != 3 || mean.Value < 0.3333333 || mean.Low > 0.01 || mean.High < 0.9 ||
		parsed.Groups[ranked[0].Group].Settings["tier"] != "hard" || ranked[1].Values.Composite != nil {
		t.Errorf("the JSON is %+v", parsed)
	}
}

func TestCellsLinkToTheirEpisodes(t *testing.T) {
	var e episodes
	e.add(group("a"), 1)
	section, _ := e.report().Section("leaderboard")
	html, err := render.Section(section, func(c document.Cell) string {
		if c.Metric == "" {
			return ""
		}
		return "/?agent=" + c.Group.Agent + "&score=" + c.Metric
	})
	if err != nil || !strings.Contains(string(html), `<a href="/?agent=a&amp;score=composite">1.000</a>`) {
		t.Errorf("the section is %s (%v)", html, err)
	}
}

func TestTablesFitATerminal(t *testing.T) {
	for line := range strings.Lines(written(t, hostileDocument(t), render.Text)) {
		if width := text.StringWidth(strings.TrimSuffix(line, "\n")); width > 100 {
			t.Errorf("a line has %d columns:\n%s", width, line)
		}
	}
}

func TestPagesSetCommandsAsCode(t *testing.T) {
	var e episodes
	e.add(group("a"), 1, 1)
	e.add(group("b"), 1)
	d, _ := e.report().Document()
	if page := written(t, d, render.HTML); strings.Contains(page, "`") || !strings.Contains(page, "<code>luca compare</code>") {
		t.Error(page)
	}
}

func TestLaTeXCompilesAloneAndInsideAPaper(t *testing.T) {
	compiler := lucatest.Program(t, "pdflatex")
	folder, d := t.TempDir(), hostileDocument(t)
	d.Sections[0].Tables[0].Parts[0].Rows[0][0].Text = `[*\input{x} %#$^_~"é`
	for _, file := range [][2]string{
		{"tables.tex", written(t, d, render.LaTeX)},
		{"paper.tex", `\documentclass{article}\usepackage{booktabs,graphicx}\extrafloats{99}\begin{document}\input{tables}\clearpage The end.\end{document}`},
	} {
		if err := os.WriteFile(filepath.Join(folder, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(compiler, "-halt-on-error", "-interaction=nonstopmode", file[0])
		cmd.Dir = folder
		if log := lucatest.Output(t, cmd); strings.Contains(log, "Overfull") || strings.Contains(log, "incomplete") {
			t.Error(log)
		}
	}
	paper := lucatest.Output(t, exec.Command(lucatest.Program(t, "pdftotext"), filepath.Join(folder, "paper.pdf"), "-"))
	if !strings.Contains(paper, "0.500") || !strings.Contains(paper, "The end.") {
		t.Error(paper)
	}
}

// On a phone, no text leaves the drawing.
func TestNarrowFiguresKeepTheirTextInView(t *testing.T) {
	placed := regexp.MustCompile(`translate\(([-\d.]+) [\d.]+\)" font-size="\d" text-anchor="(\w+)" opacity="[\d.]+" textLength="([\d.]+)"`)
	for _, f := range figuresOf(t, hostileDocument(t)) {
		texts := placed.FindAllStringSubmatch(string(f.NarrowSVG()), -1)
		for _, match := range texts {
			x, _ := strconv.ParseFloat(match[1], 64)
			length, _ := strconv.ParseFloat(match[3], 64)
			if left := x - length*map[string]float64{"middle": 0.5, "end": 1}[match[2]]; left < 0 || left+length > 240 {
				t.Errorf("in %s, %s", f.Name, match[0])
			}
		}
		if len(texts) == 0 {
			t.Errorf("%s has no text", f.Name)
		}
	}
}

func figuresOf(t *testing.T, d document.Document) (figures []figure.Figure) {
	for _, s := range d.Sections {
		figures = append(figures, s.Figures...)
	}
	if len(figures) < 5 {
		t.Fatalf("there are only %d figures", len(figures))
	}
	return figures
}

func TestFiguresAreWellFormedSVG(t *testing.T) {
	for _, f := range figuresOf(t, hostileDocument(t)) {
		var svg struct {
			Texts []string `xml:"text"`
		}
		if err := xml.Unmarshal(f.SVG(), &svg); err != nil || !slices.ContainsFunc(svg.Texts, func(s string) bool { return strings.HasPrefix(s, "=1|<b x>") }) {
			t.Errorf("%s has the texts %q (%v)", f.Name, svg.Texts, err)
		}
	}
}

func TestFiguresArePDFThatAnotherProgramReads(t *testing.T) {
	reader, path := lucatest.Program(t, "pdftotext"), filepath.Join(t.TempDir(), "figure.pdf")
	f := figuresOf(t, hostileDocument(t))[0]
	pdf, err := f.PDF()
	if again, _ := f.PDF(); err != nil || !bytes.Equal(pdf, again) {
		t.Fatalf("the PDF is not the same each time (%v)", err)
	}
	if err := os.WriteFile(path, pdf, 0o600); err != nil {
		t.Fatal(err)
	}
	text := lucatest.Output(t, exec.Command(reader, path, "-"))
	for _, want := range []string{"Ünï-β ?? ?", "earned score", "95% intervals, from 2 seeds"} {
		if !strings.Contains(text, want) {
			t.Errorf("the PDF lacks %q in:\n%s", want, text)
		}
	}
}
