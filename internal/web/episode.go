package web

import (
	"cmp"
	"context"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"sync"

	"luca/audit"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/view"
	"luca/world"
)

// load is the one way in which a page gets a record. Only ended episodes are
// stored, and one that would give away an episode in play is withheld.
func (l *Lab) load(id string) (*record.Record, error) {
	r, err := l.db.Get(id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, refuse(http.StatusNotFound, "no episode that has ended has the id %.40q", id)
	} else if err != nil {
		return nil, err
	}
	if p := spoiledBy(l.plays.all(), r.Group, r.Seed); p != nil {
		return nil, problem{http.StatusConflict, "this episode is withheld until the one that " + p.Agent + " is playing ends", link{"Go to that one", "/play/" + p.ID}}
	}
	return r, nil
}

func (l *Lab) envOf(r *record.Record) (*episode.Env, error) {
	env, err := episode.EnvOf(r, l.secret)
	if err != nil {
		return nil, refuse(http.StatusConflict, "the episode's world cannot be rebuilt: %v", err)
	}
	return env, nil
}

// A shown is one ended episode on a page.
type shown struct {
	*record.Record
	Side, Whose string // as in view.Episode
	Condition   []string
	Tiles       []tile
	Refusals    int

	Answers, Experiments template.HTML // from the world's view
	Outputs              []view.Output
	Uncharted            error // why the view could not read the calls

	Entries []entry
	Pager   pager
	callURL func(call int) string
}

type tile struct {
	Name  string
	Value float64
	Bar   bool
}

// isShare reports whether a score can be drawn as a bar.
func isShare(s world.Score) bool { return s.Min == 0 && s.Max == 1 && !s.LowerIsBetter }

func (l *Lab) show(request *http.Request, r *record.Record, side, whose string) *shown {
	v := &shown{Record: r, Side: side, Whose: whose, Condition: condition(r.Group), Refusals: int(r.Measures["refused_calls"])}
	for _, score := range r.About().Scores {
		if value, scored := r.Scores[score.Name]; scored {
			v.Tiles = append(v.Tiles, tile{score.Name, value, isShare(score)})
		}
	}
	v.turnTo(request.URL.Path, request.URL.Query())
	var page view.Page
	if own := views()[r.World]; own != nil && r.Status != record.Skipped {
		page, v.Uncharted = l.chart(request.Context(), own, v)
	}
	v.annotate(page.Notes)
	return v
}

// ended is what a view is given of a record.
func (l *Lab) ended(r *record.Record) *view.Episode {
	env := sync.OnceValues(func() (*episode.Env, error) { return l.envOf(r) })
	return &view.Episode{Settings: r.AllSettings(), Budget: r.Budget, Calls: r.Calls, Record: r, Env: env}
}

// chart adds the parts that the world's own view gives.
func (l *Lab) chart(ctx context.Context, own *worldView, v *shown) (page view.Page, err error) {
	e := l.ended(v.Record)
	e.Side, e.Whose, e.CallURL = v.Side, v.Whose, v.callURL
	if own.Opening != "" && own.opened(e.Calls) == nil { // the agent never asked, so we ask in its place
		env, err := e.Env()
		if err != nil {
			return page, err
		}
		live, err := env.Start(ctx, "", v.Group, v.Seed, 0)
		if err != nil {
			return page, err
		}
		e.Opening = live.Call(own.Opening, nil).JSON
	}
	page, err = own.read(e)
	if err == nil && e.Scored() {
		v.Answers, err = execute(own.templates, "answers", page.Data)
	}
	if err == nil {
		v.Outputs = page.Outputs
		v.Experiments, err = execute(own.templates, "experiments", page.Data)
	}
	return page, err
}

// Drawn reports whether the episode's truth has a page of its own.
func (v *shown) Drawn() bool {
	return v.Status == record.Scored && views()[v.World] != nil && views()[v.World].Draw != nil
}

// Caveat belongs beside the audit's figures.
func (v *shown) Caveat() string { return audit.Caveat(v.World) }

// Results is the URL of the leaderboard on which the episode counts.
func (v *shown) Results() string {
	query := url.Values{"world": {v.World}}
	for name, value := range v.Settings {
		if isMain(v.World, name) {
			query.Set(name, value)
		}
	}
	return with("/", query)
}

// Auditable reports whether the episode has an audit, or could.
func (v *shown) Auditable() bool { return v.Audit != nil || audit.Possible(&v.Summary) }

func (l *Lab) episode(w http.ResponseWriter, r *http.Request) error {
	// The job is read first, so that one that is over has stored its audit.
	id, query := r.PathValue("id"), r.URL.Query()
	state := l.baselines.get(id, nil).now()
	if unchanged(w, r, state.version()) {
		return nil
	}
	stored, err := l.load(id)
	if err != nil {
		return err
	} else if stored.ID != id {
		http.Redirect(w, r, with("/episodes/"+stored.ID, query), http.StatusSeeOther)
		return nil
	} else if query.Has("beside") || query.Has("builtin") {
		return l.sideBySide(w, r, stored, state)
	}
	peers, err := l.peers(stored, state)
	if err != nil {
		return err
	}
	body := map[string]any{"View": l.show(r, stored, "", ""), "Peers": peers, "Baselines": state, "Unplayed": unplayed(stored, peers)}
	return render(w, http.StatusOK, "episode", page{Title: stored.Agent, Tab: "episodes", Version: state.version(), Body: body})
}

func (l *Lab) sideBySide(w http.ResponseWriter, r *http.Request, left *record.Record, state *baselines) (err error) {
	back, right := link{"Back to the episode", "/episodes/" + left.ID}, state.find(r.URL.Query().Get("builtin"))
	if id := r.URL.Query().Get("beside"); id != "" {
		if right, err = l.load(id); err != nil {
			return err
		}
	} else if right == nil {
		return problem{http.StatusNotFound, "that built-in agent has not played this world since the server started", back}
	}
	if left.World != right.World || left.Split != right.Split || left.Secret != right.Secret || left.Instance != right.Instance {
		return problem{http.StatusBadRequest, "episodes go side by side only if they were played on one seed of one world", back}
	}
	both := []*shown{l.show(r, left, "", left.Agent), l.show(r, right, "other-", right.Agent)}
	return render(w, http.StatusOK, "beside", page{Title: left.Agent + " and " + right.Agent, Tab: "episodes", Body: both})
}

func (l *Lab) download(w http.ResponseWriter, r *http.Request) error {
	stored, err := l.load(r.PathValue("id"))
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(stored.Export(), '\n'))
	}
	return err
}

// draw returns an ended episode, and the drawing of its truth.
func (l *Lab) draw(request *http.Request) (*shown, view.Drawing, error) {
	r, err := l.load(request.PathValue("id"))
	if err != nil {
		return nil, view.Drawing{}, err
	}
	v := &shown{Record: r, Condition: condition(r.Group)}
	if !v.Drawn() || cmp.Or(request.PathValue("world"), r.World) != r.World {
		return nil, view.Drawing{}, problem{http.StatusNotFound, "this episode has no such drawing", link{"Back to the episode", "/episodes/" + r.ID}}
	}
	drawing, err := views()[r.World].Draw(request.Context(), l.ended(r))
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
