package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"luca/episode"
	"luca/internal/filter"
	"luca/internal/pool"
	"luca/internal/store"
	"luca/record"
	"luca/report/analysis"
	"luca/view"
	"luca/world"
)

// A play is a person's episode. Its pages are made from the session's brief and
// calls alone, which is all that any agent has.
type play struct {
	*pool.Session
	Group *record.Group // of its condition
	seed  *int64        // if the player chose it
}

func (p *play) link() link { return link{"Back to the episode", "/play/" + p.ID} }

// plays are those that have not been stored. The pool's journal keeps them through a restart.
type plays []*play

func (l *Lab) plays() (open plays) {
	for _, s := range l.pool.Journaled() {
		if r := s.Request(); (r.Via == viaBlind || r.Via == viaChosen) && views()[r.World].playable() {
			open = append(open, &play{s, &record.Group{World: r.World, Settings: s.Brief().Settings, Split: episode.Split.Default}, r.Seed})
		}
	}
	return open
}

func (p *play) version() string { return fmt.Sprint(p.ID, len(p.Calls()), p.Ended()) }

func (open plays) version() string {
	versions := []string{started}
	for _, p := range open {
		versions = append(versions, p.version())
	}
	return record.Digest(record.Encode(versions))
}

func (open plays) find(id string) *play {
	if i := slices.IndexFunc(open, func(p *play) bool { return p.ID == id }); i >= 0 {
		return open[i]
	}
	return nil
}

// spoiledBy returns a play whose answers a stored episode could give away: that is its own unfinished
// record, or any on its seed. The settings do not matter, since most of them leave a seed's instance the same.
func (open plays) spoiledBy(g *record.Group, id string, seed int64) *play {
	for _, p := range open {
		if p.ID == id || p.seed != nil && *p.seed == seed && p.Group.World == g.World && g.Split == p.Group.Split && !g.FromFile {
			return p
		}
	}
	return nil
}

// withhold leaves out the episodes that could spoil a play, and counts those of the groups that pass the filter.
// It comes before any narrowing within a group, whose outcome would tell.
func (open plays) withhold(pools []*analysis.Pool, f *filter.Filter) (kept []*analysis.Pool, withheld int) {
	if len(open) == 0 {
		return pools, 0
	}
	for _, all := range pools {
		rest := all.Where(func(e *analysis.Episode) bool { return open.spoiledBy(all.Group, e.ID, e.Seed) == nil })
		kept = append(kept, rest)
		if f.Group(all.Group) {
			withheld += len(all.Episodes) - len(rest.Episodes)
		}
	}
	return kept, withheld
}

// ids changes when what is withheld may have.
func (open plays) ids() (ids string) {
	for _, p := range open {
		ids += p.ID
	}
	return record.Digest([]byte(ids))
}

// findPlay returns the play that a request names. If that has ended, it leads to the stored episode and returns nil.
func (l *Lab) findPlay(w http.ResponseWriter, r *http.Request) (*play, error) {
	id := r.PathValue("id")
	if p := l.plays().find(id); p != nil {
		return p, nil
	}
	stored, err := l.db.Get(id)
	switch {
	case errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrAmbiguous):
		return nil, problem{http.StatusNotFound, "there is no such episode in play: one with no move is dropped when it is discarded or stands idle", link{"Start one", "/play"}}
	case err != nil:
		return nil, err
	case stored.Detail == episode.Resumable:
		return nil, refuse(http.StatusServiceUnavailable, "the server could not take this episode up when it started, and its log says why. Your moves are saved: mend that, and restart it")
	}
	http.Redirect(w, r, "/episodes/"+stored.ID, http.StatusSeeOther)
	return nil, nil
}

// read is the view's page after the given calls.
func (p *play) read(calls []record.Call) (view.Page, error) {
	w, err := world.Find(p.Group.World)
	if err != nil {
		return view.Page{}, err
	}
	return views()[p.Group.World].read(&view.Episode{Settings: w.About().Complete(p.Group.Settings), Budget: p.Brief().Budget, Calls: calls})
}

// A progress stays in view while the player scrolls.
type progress struct {
	Left, Budget int
	Latest       view.Note
}

// Share is how much of the budget is left.
func (p progress) Share() float64 { return float64(p.Left) / float64(max(1, p.Budget)) }

func (l *Lab) inPlay(w http.ResponseWriter, r *http.Request) error {
	p, err := l.findPlay(w, r)
	if p == nil {
		return err
	}
	// The version is read first, so that a move made meanwhile is fetched again.
	shown, calls := page{Title: "In play", Tab: "play", Version: p.version()}, p.Calls()
	if unchanged(w, r, shown.Version) {
		return nil
	}
	http.SetCookie(w, p.cookie())
	body := map[string]any{"Play": p}
	if p.Ended() || calls == nil && p.Touched() {
		shown.Body = body
		return render(w, http.StatusOK, "unstored", shown)
	}
	read, err := p.read(calls)
	if err != nil {
		return err
	}
	if views()[p.Group.World].Read != nil { // which alone knows what a call costs
		shown.Progress = &progress{p.Brief().Budget - read.Spent, p.Brief().Budget, read.Notes[len(calls)-1]}
	}
	body["Controls"], err = execute(views()[p.Group.World].templates, "play", read.Data)
	if err != nil {
		return err
	}
	shown.Body = body
	return render(w, http.StatusOK, "play", shown)
}

// cookie opens this one episode, so that its game goes on when a restart changes the server's token.
func (p *play) cookie() *http.Cookie {
	return &http.Cookie{
		Name: "luca-play", Value: record.Digest([]byte("cookie " + p.Key)), Path: "/play/" + p.ID,
		MaxAge: int(7 * 24 * time.Hour / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}
