package web

import (
	"cmp"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"luca/episode"
	"luca/internal/pool"
	"luca/record"
	"luca/view"
	"luca/world"
)

// The routes by which a person's episodes come. Those on a seed that the player
// chose, and may have looked inside, are never pooled with blind ones.
const (
	viaBlind  = "web"
	viaChosen = "web-chosen-seed"
)

// A play is a person's episode. Its pages are made from the session's brief and
// calls alone, which is all that any agent has.
type play struct {
	*pool.Session
	Condition []string
	world     string
	seed      *int64     // if the player chose it
	turn      sync.Mutex // held from checking a move's step until it is played
}

// plays are those that have not ended.
type plays struct {
	mu   sync.Mutex
	open []*play
}

func (ps *plays) add(p *play) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.open = append(ps.open, p)
}

func (ps *plays) all() []*play {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.open = slices.DeleteFunc(ps.open, func(p *play) bool { return p.Calls() == nil })
	return slices.Clone(ps.open)
}

// spoiledBy returns a play whose answers a stored episode could give away. The
// settings do not matter, since most of them leave a seed's instance the same.
func spoiledBy(open []*play, g *record.Group, seed int64) *play {
	for _, p := range open {
		if p.seed != nil && *p.seed == seed && p.world == g.World && g.Split == episode.Split.Default && !g.FromFile {
			return p
		}
	}
	return nil
}

// A startForm is a world's form in the lobby.
type startForm struct {
	world.About
	Main, More []field
}

type field struct {
	world.Setting
	Value string
}

func (l *Lab) lobby(w http.ResponseWriter, _ *http.Request) error {
	var forms []startForm
	for _, each := range world.All() {
		d := startForm{About: each.About()}
		for _, s := range d.Settings {
			if isMain(d.Name, s.Name) {
				d.Main = append(d.Main, field{s, cmp.Or(views()[d.Name].Start[s.Name], s.Default)})
			} else {
				d.More = append(d.More, field{s, s.Default})
			}
		}
		if views()[d.Name].playable() {
			forms = append(forms, d)
		}
	}
	return render(w, http.StatusOK, "lobby", page{Title: "Play", Tab: "play", Body: map[string]any{"Worlds": forms, "Open": l.plays.all()}})
}

func readRequest(form url.Values) (pool.Request, error) {
	request := pool.Request{World: form.Get("world"), Settings: world.Settings{}, Agent: strings.TrimSpace(form.Get("name")), Via: viaBlind}
	if !views()[request.World].playable() {
		return request, errors.New("that world cannot be played here")
	} else if request.Agent == "" {
		return request, errors.New("give a name to store the episode under")
	}
	for field := range form {
		if name, isSetting := strings.CutPrefix(field, "set:"); isSetting && strings.TrimSpace(form.Get(field)) != "" {
			request.Settings[name] = form.Get(field)
		}
	}
	if typed := strings.TrimSpace(form.Get("seed")); typed != "" {
		seed, err := strconv.ParseInt(typed, 10, 64)
		if err != nil {
			seed = -1 // for the pool to refuse, in its own words
		}
		request.Seed, request.Via = &seed, viaChosen
	}
	return request, nil
}

func (l *Lab) start(w http.ResponseWriter, r *http.Request) error {
	err := r.ParseForm()
	var request pool.Request
	var session *pool.Session
	if err == nil {
		request, err = readRequest(r.PostForm)
	}
	if err == nil {
		session, err = l.pool.Open(r.Context(), request)
	}
	if err == nil && views()[request.World].Opening != "" {
		_, err = session.Call(views()[request.World].Opening, nil)
	}
	if err != nil {
		return problem{http.StatusBadRequest, err.Error(), link{"Back to the settings", "/play"}}
	}
	group := &record.Group{World: request.World, Settings: session.Brief().Settings, Split: episode.Split.Default}
	l.plays.add(&play{Session: session, Condition: condition(group), world: request.World, seed: request.Seed})
	http.Redirect(w, r, "/play/"+session.ID, http.StatusSeeOther)
	return nil
}

// findPlay returns the play that a request names. If that has ended, it leads to the stored episode and returns nil.
func (l *Lab) findPlay(w http.ResponseWriter, r *http.Request) (*play, error) {
	id := r.PathValue("id")
	for _, p := range l.plays.all() {
		if p.ID == id {
			return p, nil
		}
	}
	status, err := l.db.Status(id)
	if err == nil && status == "" {
		err = problem{http.StatusNotFound, "there is no such episode in play", link{"Start one", "/play"}}
	} else if err == nil {
		http.Redirect(w, r, "/episodes/"+id, http.StatusSeeOther)
	}
	return nil, err
}

// A state is the page of an episode in play.
type state struct {
	view.Page
	Player    string
	Condition []string
	Brief     world.Brief
	Idle      string
	Step      int // the calls so far
	Left      int // of the budget
	Controls  template.HTML
	Refusal   string
}

// Share is how much of the budget is left.
func (b state) Share() float64 { return float64(b.Left) / float64(max(1, b.Brief.Budget)) }

func (p *play) state() (state, error) {
	calls, own := p.Calls(), views()[p.world]
	if calls == nil {
		return state{}, problem{http.StatusConflict, "the episode has ended", link{"See how it went", "/episodes/" + p.ID}}
	}
	brief := p.Brief()
	read, err := own.read(&view.Episode{Settings: brief.Settings, Budget: brief.Budget, Calls: calls})
	if read.Arguments == nil {
		read.Arguments = fields
	}
	b := state{Page: read, Player: p.Agent, Condition: p.Condition, Brief: brief, Step: len(calls), Left: brief.Budget - read.Spent}
	if len(calls) == 0 {
		return b, err
	}
	last := calls[len(calls)-1]
	// The example that follows is for those who write their own calls.
	b.Refusal, _, _ = strings.Cut(refusal(last), ". Call "+last.Tool+" like this")
	return b, err
}

func (l *Lab) inPlay(w http.ResponseWriter, r *http.Request) error {
	p, err := l.findPlay(w, r)
	if p == nil {
		return err
	}
	b, err := p.state()
	if err != nil {
		return err
	}
	b.Controls, err = execute(views()[p.world].templates, "play", b.Data)
	if err != nil {
		return err
	}
	if idle := l.pool.Idle(); idle < 24*time.Hour {
		b.Idle = view.Fixed(-1, view.Tenth(idle.Minutes()))
	}
	return render(w, http.StatusOK, "play", page{Title: "In play", Tab: "play", Body: b})
}

// move plays one call. A form names the step that it was shown at, so that one
// sent twice, or from a page left behind, spends nothing.
func (l *Lab) move(w http.ResponseWriter, r *http.Request) error {
	p, err := l.findPlay(w, r)
	if p == nil {
		return err
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	b, err := p.state()
	if err != nil {
		return err
	}
	back := link{"Back to the episode", "/play/" + p.ID}
	if err := r.ParseForm(); err != nil {
		return problem{http.StatusBadRequest, err.Error(), back}
	} else if number(r.PostForm, "step") != b.Step {
		return problem{http.StatusConflict, "the episode has moved on since that page was shown, so nothing was done", back}
	}
	tool := r.PostForm.Get("tool")
	arguments, err := b.Arguments(tool, r.PostForm)
	if err != nil {
		return problem{http.StatusBadRequest, err.Error(), back}
	}
	reply, err := p.Call(tool, record.Encode(arguments))
	if err != nil {
		return problem{http.StatusServiceUnavailable, err.Error(), back}
	}
	if reply.Done {
		l.startBaselines(p.ID)
	}
	http.Redirect(w, r, back.URL, http.StatusSeeOther)
	return nil
}

// fields is the arguments of a move whose view does not read them itself.
func fields(_ string, form url.Values) (any, error) {
	arguments := map[string]string{}
	for name := range form {
		if name != "tool" && name != "step" {
			arguments[name] = form.Get(name)
		}
	}
	return arguments, nil
}
