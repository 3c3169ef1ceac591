package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"

	"luca/audit"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/anatomy"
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

func (l *Lab) restage(r *record.Record) (*episode.Env, error) {
	env, err := episode.EnvOf(r, l.secret)
	if err != nil {
		return nil, refuse(http.StatusConflict, "the episode's world cannot be rebuilt: %v", err)
	}
	return env, nil
}

// A view is one ended episode on a page.
type view struct {
	*record.Record
	Side      string // begins its ids and query names, to tell two views apart
	Paired    bool   // it stands beside another
	Condition []string
	Tiles     []tile
	Notebook  *notebook // nil if the calls cannot be charted
	Uncharted string    // and why
	Timeline  *timeline
	Entries   []entry
	Pager     pager
	Refusals  int
	callURL   func(call int) string
}

type tile struct {
	Name  string
	Value float64
	Bar   bool
}

// headlineScores are those shown large, in order.
var headlineScores = []string{world.Composite, "prediction", "diagnosis", "rescue", "solved", "skill", "rmse"}

func (l *Lab) view(r *record.Record, side string, address *url.URL) *view {
	v := &view{Record: r, Side: side, Condition: condition(r.Group), Refusals: int(r.Measures["refused_calls"])}
	for _, name := range headlineScores {
		if value, scored := r.Scores[name]; scored {
			v.Tiles = append(v.Tiles, tile{name, value, name != "rmse"})
		}
	}
	if lens, known := lenses[r.World]; known && r.Status != record.Skipped {
		var err error
		if v.Notebook, err = l.notebook(lens, r); err != nil {
			v.Notebook, v.Uncharted = nil, err.Error()
		}
	}
	v.turnTo(address.Path, address.Query())
	v.Timeline = newTimeline(v)
	return v
}

func (l *Lab) notebook(lens lens, r *record.Record) (*notebook, error) {
	opening := lens.opened(r.Calls)
	if opening == nil { // the agent never asked, so we ask in its place
		env, err := l.restage(r)
		if err != nil {
			return nil, err
		}
		live, err := env.Start(l.work.ctx, "", r.Group, r.Seed, 0)
		if err != nil {
			return nil, err
		}
		opening = live.Call(lens.opening, nil).JSON
	}
	n, err := lens.notebook(opening, r.Calls)
	if err == nil && r.Status == record.Scored {
		err = lens.reveal(n, r.Truth)
	}
	return n, err
}

// Verdict puts the audit's judgement of the diagnosis in words.
func (v *view) Verdict() record.Verdict { return v.Audit.Verdicts["diagnosis"] }

// Caveat belongs beside the audit's figures.
func (v *view) Caveat() string { return audit.Caveat(v.World) }

// Results is the URL of the leaderboard on which the episode counts.
func (v *view) Results() string {
	return with("/", nil, "world", v.World, "tier", v.Settings["tier"], "mode", v.Settings["mode"], "genes", v.Settings["genes"])
}

// Auditable reports whether the episode has an audit, or could.
func (v *view) Auditable() bool { return v.Audit != nil || audit.Possible(&v.Summary) }

func (l *Lab) episode(w http.ResponseWriter, r *http.Request) error {
	// The contest is read first, so that one that is over has stored its audit.
	id, query := r.PathValue("id"), r.URL.Query()
	state := l.rivals.get(id, nil).now()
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
	body := map[string]any{"View": l.view(stored, "", r.URL), "Peers": peers, "Contest": state, "Unplayed": unplayed(stored, peers)}
	return render(w, http.StatusOK, "episode", page{Title: stored.Agent, Tab: "episodes", Version: state.version(), Body: body})
}

func (l *Lab) sideBySide(w http.ResponseWriter, r *http.Request, left *record.Record, state *contestState) (err error) {
	back, right := link{"Back to the episode", "/episodes/" + left.ID}, state.rival(r.URL.Query().Get("builtin"))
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
	views := []*view{l.view(left, "", r.URL), l.view(right, "other-", r.URL)}
	views[0].Paired, views[1].Paired = true, true
	return render(w, http.StatusOK, "beside", page{Title: left.Agent + " and " + right.Agent, Tab: "episodes", Body: views})
}

func (l *Lab) download(w http.ResponseWriter, r *http.Request) error {
	stored, err := l.load(r.PathValue("id"))
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(stored.Export(), '\n'))
	}
	return err
}

// draw returns an ended episode's record, and its organism.
func (l *Lab) draw(id string) (*record.Record, *anatomy.Anatomy, []byte, error) {
	r, err := l.load(id)
	if err != nil {
		return nil, nil, nil, err
	} else if r.World != organism.Name || r.Status != record.Scored {
		return nil, nil, nil, problem{http.StatusNotFound, "only a scored episode of the organism world has an organism to show", link{"Back to the episode", "/episodes/" + r.ID}}
	}
	env, err := l.restage(r)
	if err != nil {
		return nil, nil, nil, err
	}
	var truth organism.Truth
	o, err := env.Condition.(*organism.Condition).Organism(l.work.ctx, env.Key(r.Seed))
	if err = errors.Join(err, json.Unmarshal(r.Truth, &truth)); err != nil {
		return nil, nil, nil, fmt.Errorf("the organism cannot be rebuilt: %w", err)
	}
	var svg bytes.Buffer
	a := anatomy.New(o, truth.Tasks)
	err = a.Draw(&svg)
	return r, a, svg.Bytes(), err
}

func (l *Lab) organism(w http.ResponseWriter, r *http.Request) error {
	stored, a, svg, err := l.draw(r.PathValue("id"))
	if err != nil {
		return err
	}
	body := map[string]any{"View": &view{Record: stored, Condition: condition(stored.Group)}, "Drawing": template.HTML(svg), "Words": a.Describe()}
	return render(w, http.StatusOK, "organism", page{Title: "Organism", Tab: "episodes", Body: body})
}

func (l *Lab) drawing(w http.ResponseWriter, r *http.Request) error {
	_, _, svg, err := l.draw(r.PathValue("id"))
	if err == nil {
		w.Header().Set("Content-Type", "image/svg+xml")
		_, _ = w.Write(svg)
	}
	return err
}
