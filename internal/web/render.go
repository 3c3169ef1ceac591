package web

import (
	"crypto/rand"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
)

// A page is a template's body, with what the frame around it needs.
type page struct {
	Title, Tab string
	// Version names the state shown, if the page is to follow it as it changes.
	Version  string
	Filter   url.Values // that the tabs carry along
	Progress *progress
	Body     any
	Content  template.HTML
}

// URL is that of a tab.
func (p page) URL(path string) string { return with(path, p.Filter) }

// started tells this process's pages from those of an earlier one.
var started = rand.Text()

var templates = sync.OnceValue(func() *template.Template {
	return parse(files, template.FuncMap{"asset": assetURL, "condition": condition})
})

func render(w http.ResponseWriter, status int, name string, p page) (err error) {
	p.Content, err = execute(templates(), name, p.Body)
	if err != nil {
		return err
	}
	whole, err := execute(templates(), "frame", p)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store") // so that Back never shows a page that is out of date
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(whole)) // a reader who has left needs no word of it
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

// with is a URL whose query has the given names and values changed. An empty value is left out.
func with(path string, query url.Values, changes ...string) string {
	changed := url.Values{}
	for name, values := range query {
		if len(values) > 0 && values[0] != "" {
			changed[name] = values
		}
	}
	for i := 0; i < len(changes); i += 2 {
		changed.Set(changes[i], changes[i+1])
		if changes[i+1] == "" {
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

// paginate picks a page of so many items, or the nearest that exists. It links to the others by their number.
func paginate(total, size, number int, pageURL func(number string) string) pager {
	number = max(1, min(number, (total+size-1)/size))
	p := pager{First: (number-1)*size + 1, Last: min(number*size, total), Total: total}
	if number > 1 {
		p.Previous = pageURL(strconv.Itoa(number - 1))
	}
	if p.Last < p.Total {
		p.Next = pageURL(strconv.Itoa(number + 1))
	}
	return p
}

// number reads a whole number from a query, and 0 from anything else.
func number(query url.Values, name string) int {
	n, _ := strconv.Atoi(query.Get(name))
	return n
}
