package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"luca/record"
	"luca/report"
)

var (
	//go:embed templates
	files embed.FS
	//go:embed assets/lab.css
	style []byte
	//go:embed assets/lab.js
	script []byte
	//go:embed assets/icon.svg
	icon []byte
)

// A page is a template's body, with what the frame around it needs.
type page struct {
	Title, Tab string
	// Version names the state shown, if the page is to follow it as it changes.
	Version string
	Body    any
	Content template.HTML
}

// templates are parsed on first use, to spare every other command.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"asset":    assetURL,
		"count":    count,
		"fixed":    fixed,
		"signed":   func(x float64) string { return strings.Replace(fmt.Sprintf("%+.2f", x), "-", "−", 1) },
		"percent":  func(share float64) string { return fmt.Sprintf("%.1f%%", 100*min(1, max(0, share))) },
		"words":    func(name string) string { return strings.ReplaceAll(name, "_", " ") },
		"text":     plainText,
		"sentence": func(text string) string { return strings.TrimSuffix(text, ".") + "." },
		"inc":      func(i int) int { return i + 1 },
	}).ParseFS(files, "templates/*.html"))
})

func render(w http.ResponseWriter, status int, name string, p page) error {
	var content, whole bytes.Buffer
	if err := templates().ExecuteTemplate(&content, name, p.Body); err != nil {
		return err
	}
	p.Content = template.HTML(content.String())
	if err := templates().ExecuteTemplate(&whole, "frame", p); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = whole.WriteTo(w) // a reader who has left needs no word of it
	return nil
}

// unchanged answers a page that is following, if it already shows this version.
func unchanged(w http.ResponseWriter, r *http.Request, version string) bool {
	same := version != "" && r.Header.Get("Luca-Version") == version
	if same {
		w.WriteHeader(http.StatusNoContent)
	}
	return same
}

// An asset's type is given here, since a system's own table may be wrong for a script.
type asset struct {
	kind    string
	content []byte
}

var assets = map[string]asset{
	"lab.css":  {"text/css; charset=utf-8", append([]byte(report.Style), style...)},
	"lab.js":   {"text/javascript; charset=utf-8", script},
	"icon.svg": {"image/svg+xml", icon},
}

// assetURL changes with the asset, so that browsers may keep it.
func assetURL(name string) string {
	return "/assets/" + name + "?v=" + record.Digest(assets[name].content)
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	a, found := assets[r.PathValue("name")]
	if !found {
		return errNoPage
	}
	w.Header().Set("Content-Type", a.kind)
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	_, _ = w.Write(a.content)
	return nil
}

func count(n any) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

// fixed spells a number to so many decimals, with a true minus sign.
func fixed(decimals int, x float64) string {
	return strings.Replace(strconv.FormatFloat(x, 'f', decimals, 64), "-", "−", 1)
}

// tenth rounds a coordinate.
func tenth(x float64) float64 { return math.Round(10*x) / 10 }

// maxText bounds one piece of an agent's text on a page.
const maxText = 40_000

// plainText makes visible whatever could hide or reorder an agent's text. Markup is the template's to escape.
func plainText(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + fmt.Sprintf("… (%s more bytes are in the JSON record)", count(len(text)-maxText))
	}
	return report.Printable(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"))
}

// with is a URL whose query has the given names and values changed. An empty value is left out.
func with(path string, query url.Values, changes ...string) string {
	changed := url.Values{}
	for name, values := range query {
		if values[0] != "" {
			changed[name] = values
		}
	}
	for i := 0; i < len(changes); i += 2 {
		if changed.Set(changes[i], changes[i+1]); changes[i+1] == "" {
			changed.Del(changes[i])
		}
	}
	return strings.TrimSuffix(path+"?"+changed.Encode(), "?")
}

// A pager picks one page of a long list.
type pager struct {
	First, Last, Total int // counted from 1
	Previous, Next     string
}

// paginate returns a page of items, or the nearest that exists. It links to the others by their number.
func paginate[T any](items []T, size, number int, pageURL func(number string) string) ([]T, pager) {
	number = max(1, min(number, (len(items)+size-1)/size))
	p := pager{First: (number-1)*size + 1, Last: min(number*size, len(items)), Total: len(items)}
	if number > 1 {
		p.Previous = pageURL(strconv.Itoa(number - 1))
	}
	if p.Last < p.Total {
		p.Next = pageURL(strconv.Itoa(number + 1))
	}
	return items[p.First-1 : p.Last], p
}

// number reads a whole number from a query, and 0 from anything else.
func number(query url.Values, name string) int {
	n, _ := strconv.Atoi(query.Get(name))
	return n
}
