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
	"slices"
	"strings"
	"testing"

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
