package web

import (
	"embed"
	"io/fs"
	"net/http"
	"sync"

	"luca/record"
	formats "luca/report/render"
	"luca/view"
	"luca/world"
)

//go:embed templates assets
var files embed.FS

// An asset's type is given here, since a system's own table may be wrong for a script.
type asset struct {
	kind    string
	content []byte
}

// assets join the lab's own styles and scripts with those of every world.
var assets = sync.OnceValue(func() map[string]asset {
	folders := []fs.FS{files, view.Shared}
	for _, w := range world.All() {
		if viewer, has := w.(view.World); has {
			folders = append(folders, viewer.View().Files)
		}
	}
	return map[string]asset{
		"lab.css":  {"text/css; charset=utf-8", append([]byte(formats.Style), view.Concat(".css", folders...)...)},
		"lab.js":   {"text/javascript; charset=utf-8", view.Concat(".js", folders...)},
		"icon.svg": {"image/svg+xml", view.Concat(".svg", files)},
	}
})

// assetURL changes with the asset, so that browsers may keep it.
func assetURL(name string) string {
	return "/assets/" + name + "?v=" + record.Digest(assets()[name].content)
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	a, found := assets()[r.PathValue("name")]
	if !found {
		return errNoPage
	}
	w.Header().Set("Content-Type", a.kind)
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	_, _ = w.Write(a.content)
	return nil
}
