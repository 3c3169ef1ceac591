package web

import (
	"context"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"

	"luca/audit"
	"luca/episode"
	"luca/internal/export"
	"luca/internal/store"
	"luca/record"
	"luca/view"
	"luca/world"
)

// load is the one way in which a page gets a record. One that would give away an episode in play is withheld.
func (l *Lab) load(id string) (*record.Record, error) {
	r, err := l.db.Get(id)
	switch {
	case l.db.Replaced():
		return nil, errReplaced
	case errors.Is(err, store.ErrNotFound):
		return nil, refuse(http.StatusNotFound, "no stored episode has the id %.40q", id)
	case errors.Is(err, store.ErrAmbiguous):
		return nil, problem{http.StatusBadRequest, err.Error(), link{"Go to the episodes", "/episodes"}}
	case err != nil:
		return nil, err
	}
	if p := l.plays().spoiledBy(r.Group, r.ID, r.Seed); p != nil {
		return nil, problem{http.StatusConflict, "this episode is withheld until the one that " + p.Agent + " is playing ends", link{"Go to that one", p.link().URL}}
	} else if session, err := l.pool.FindID(r.ID); err == nil && !session.Ended() {
		return nil, refuse(http.StatusConflict, "this episode is withheld while it is in play")
	}
	return r, nil
}

func (l *Lab) envOf(r *record.Record) (*episode.Env, error) {
	env, err := l.envs.Of(r)
	if err != nil {
		return nil, refuse(http.StatusConflict, "the episode's world cannot be rebuilt: %v", err)
	}
	return env, nil
}

// A shown is one ended episode on a page.
type shown struct {
	*record.Record
	Side, Whose string // as in view.Episode
	Tiles       []tile
	Refusals    int

	Answers, Experiments template.HTML // from the world's view
	Outputs              []view.Output
	Noted                bool  // the view has described the calls that are worth it
	Uncharted            error // why the view could not read the calls

	Entries []entry
	Pager   pager
	callURL func(call int) string
}

type tile struct {
	world.Score
	Value      float64
	Bar, Ranks bool
}

// isShare reports whether a score can be drawn as a bar.
func isShare(s world.Score) bool { return s.Min == 0 && s.Max == 1 && !s.LowerIsBetter }

func (l *Lab) show(request *http.Request, r *record.Record, side, whose string) *shown {
	v, own := &shown{Record: r, Side: side, Whose: whose, Refusals: int(r.Measures["refused_calls"])}, views()[r.World]
	for _, score := range r.About().Scores {
		if value, scored := r.Scores[score.Name]; scored && (own == nil || own.Scores == nil || slices.Contains(own.Scores, score.Name)) {
			v.Tiles = append(v.Tiles, tile{score, value, isShare(score), score.Name == v.Ranking()})
		}
	}
	v.turnTo(request.URL.Path, request.URL.Query())
	var page view.Page
	if own != nil && r.Status != record.Skipped {
		page, v.Uncharted = l.chart(request.Context(), own, v)
	}
	v.annotate(page.Notes)
	v.Noted = page.Notes != nil
	return v
}

// ended is what a view is given of a record.
func (l *Lab) ended(ctx context.Context, r *record.Record) *view.Episode {
	env := func() (*episode.Env, error) { return l.envOf(r) }
	return &view.Episode{Settings: r.AllSettings(), Budget: r.Budget, Calls: r.Calls, Record: r, Context: ctx, Env: env}
}

// chart adds the parts that the world's own view gives.
func (l *Lab) chart(ctx context.Context, own *worldView, v *shown) (page view.Page, err error) {
	e := l.ended(ctx, v.Record)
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

// Ranking names the score by which agents are compared here.
func (v *shown) Ranking() string { return v.About().Ranking(v.Settings) }

// Caveat belongs beside the audit's figures.
func (v *shown) Caveat() string { return audit.Caveat(v.World) }

// Results is the URL of the leaderboard on which the episode counts.
func (v *shown) Results() string {
	query := url.Values{"world": {v.World}}
	for _, s := range v.About().Settings {
		if value := v.Settings[s.Name]; value != s.Default || isMain(v.World, s.Name) {
			query.Set(s.Name, value)
		}
	}
	return with("/", query, "section", "leaderboard")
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
	return render(w, http.StatusOK, "episode", page{Title: stored.Label(), Tab: "episodes", Version: state.version(), Body: body})
}

func (l *Lab) sideBySide(w http.ResponseWriter, r *http.Request, left *record.Record, state *baselines) (err error) {
	back, right := link{"Back to the episode", "/episodes/" + left.ID}, state.find(r.URL.Query().Get("builtin"))
	if id := r.URL.Query().Get("beside"); id != "" {
		right, err = l.load(id)
		if err != nil {
			return err
		}
	} else if right == nil {
		return problem{http.StatusNotFound, "that built-in agent has not played this world since the server started", back}
	}
	if left.World != right.World || left.Split != right.Split || left.Secret != right.Secret || left.Instance != right.Instance {
		return problem{http.StatusBadRequest, "episodes go side by side only if they were played on one seed of one world", back}
	}
	both := []*shown{l.show(r, left, "", left.Label()), l.show(r, right, "other-", right.Label())}
	return render(w, http.StatusOK, "beside", page{Title: left.Label() + " and " + right.Label(), Tab: "episodes", Body: both})
}

func (l *Lab) download(w http.ResponseWriter, r *http.Request) error {
	stored, err := l.load(r.PathValue("id"))
	if err == nil && stored.Status == record.Unfinished {
		err = refuse(http.StatusConflict, "the record of an unfinished episode holds its seed, so only `luca export` gives it")
	} else if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = export.Records(w, func(yield func(*record.Record, error) bool) { yield(stored, nil) })
	}
	return err
}
