package web

import (
	"cmp"
	"html/template"
	"net/http"

	"luca/view"
)

// draw returns an ended episode, and the drawing of its truth.
func (l *Lab) draw(request *http.Request) (*shown, view.Drawing, error) {
	r, err := l.load(request.PathValue("id"))
	if err != nil {
		return nil, view.Drawing{}, err
	}
	v := &shown{Record: r}
	if !v.Drawn() || cmp.Or(request.PathValue("world"), r.World) != r.World {
		return nil, view.Drawing{}, problem{http.StatusNotFound, "this episode has no such drawing", link{"Back to the episode", "/episodes/" + r.ID}}
	}
	drawing, err := views()[r.World].Draw(l.ended(request.Context(), r))
	return v, drawing, err
}

func (l *Lab) truth(w http.ResponseWriter, r *http.Request) error {
	v, drawing, err := l.draw(r)
	if err != nil {
		return err
	}
	body := map[string]any{"View": v, "SVG": template.HTML(drawing.SVG), "Drawing": drawing}
	return render(w, http.StatusOK, "drawing", page{Title: "The " + v.World, Tab: "episodes", Body: body})
}

func (l *Lab) drawing(w http.ResponseWriter, r *http.Request) error {
	_, drawing, err := l.draw(r)
	if err == nil {
		w.Header().Set("Content-Type", "image/svg+xml")
		_, _ = w.Write(drawing.SVG)
	}
	return err
}
