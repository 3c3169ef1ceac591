package web

import (
	"bytes"
	"encoding/json"
	"html/template"
	"io/fs"
	"sync"

	"luca/record"
	"luca/view"
	"luca/world"
)

// A worldView is a world's view with its templates parsed.
type worldView struct {
	view.View
	templates *template.Template
}

// views are parsed on first use, to spare every other command.
var views = sync.OnceValue(func() map[string]*worldView {
	all := map[string]*worldView{}
	for _, w := range world.All() {
		if viewer, has := w.(view.World); has {
			v := viewer.View()
			all[w.About().Name] = &worldView{v, parse(v.Files, nil)}
		}
	}
	return all
})

func parse(files fs.FS, funcs template.FuncMap) *template.Template {
	t := template.New("").Option("missingkey=zero").Funcs(view.Funcs).Funcs(funcs)
	return template.Must(t.Parse(string(view.Concat(".html", view.Shared, files))))
}

func (v *worldView) playable() bool { return v != nil && v.templates.Lookup("play") != nil }

// opened returns the result of the opening call, or nil if it was never made.
func (v *worldView) opened(calls []record.Call) json.RawMessage {
	for _, call := range calls {
		if call.Tool == v.Opening && !call.Refused {
			return call.Result
		}
	}
	return nil
}

func (v *worldView) read(e *view.Episode) (view.Page, error) {
	if e.Opening == nil {
		e.Opening = v.opened(e.Calls)
	}
	if v.Read == nil {
		return view.Page{Data: e}, nil
	}
	return v.Read(e)
}

// execute renders a template, or nothing if there is none of that name.
func execute(t *template.Template, name string, data any) (template.HTML, error) {
	if t.Lookup(name) == nil {
		return "", nil
	}
	var html bytes.Buffer
	if err := t.ExecuteTemplate(&html, name, data); err != nil {
		return "", err
	}
	return template.HTML(html.String()), nil
}

// isMain reports whether a world's view puts a setting first.
func isMain(world, setting string) (main bool) {
	if v := views()[world]; v != nil {
		_, main = v.Start[setting]
	}
	return main
}
