package web

import (
	"errors"
	"math"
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
	"luca/world"
)

// The routes by which a person's episodes come. Those on a seed that the player
// chose, and may have looked inside, are never pooled with blind ones.
const (
	viaBlind  = "web"
	viaChosen = "web-chosen-seed"
)

// A play is a person's episode. Its pages are made from the seat's brief and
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
// settings do not matter, since most of them leave a seed's organism the same.
func spoiledBy(open []*play, g *record.Group, seed int64) *play {
	for _, p := range open {
		if p.seed != nil && *p.seed == seed && p.world == g.World && g.Split == episode.Split.Default && !g.FromFile {
			return p
		}
	}
	return nil
}

// A door is a world's form in the lobby.
type door struct {
	world.About
	Main, More []field
}

type field struct {
	world.Setting
	Value string
}

func (l *Lab) lobby(w http.ResponseWriter, _ *http.Request) error {
	var doors []door
	for _, each := range world.All() {
		d := door{About: each.About()}
		for _, s := range d.Settings {
			switch s.Name {
			case "mode": // in which there is the most to do
				d.Main = append(d.Main, field{s, "disease"})
			case "tier", "genes":
				d.Main = append(d.Main, field{s, s.Default})
			default:
				d.More = append(d.More, field{s, s.Default})
			}
		}
		if _, playable := lenses[d.Name]; playable {
			doors = append(doors, d)
		}
	}
	return render(w, http.StatusOK, "lobby", page{Title: "Play", Tab: "play", Body: map[string]any{"Doors": doors, "Open": l.plays.all()}})
}

func readRequest(form url.Values) (pool.Request, error) {
	request := pool.Request{World: form.Get("world"), Settings: world.Settings{}, Agent: strings.TrimSpace(form.Get("name")), Via: viaBlind}
	if _, playable := lenses[request.World]; !playable {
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
			seed = -1 // for the table to refuse, in its own words
		}
		request.Seed, request.Via = &seed, viaChosen
	}
	return request, nil
}

func (l *Lab) start(w http.ResponseWriter, r *http.Request) error {
	err := r.ParseForm()
	var request pool.Request
	var seat *pool.Session
	if err == nil {
		request, err = readRequest(r.PostForm)
	}
	if err == nil {
		seat, err = l.table.Open(r.Context(), request)
	}
	if err == nil {
		_, err = seat.Call(lenses[request.World].opening, nil)
	}
	if err != nil {
		return problem{http.StatusBadRequest, err.Error(), link{"Back to the settings", "/play"}}
	}
	group := &record.Group{World: request.World, Settings: seat.Brief().Settings, Split: episode.Split.Default}
	l.plays.add(&play{Session: seat, Condition: condition(group), world: request.World, seed: request.Seed})
	http.Redirect(w, r, "/play/"+seat.ID, http.StatusSeeOther)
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

// A bench is the page of an episode in play.
type bench struct {
	*notebook
	ID, Player string
	Condition  []string
	Brief      world.Brief
	Idle       string
	Step       int       // the calls so far
	Left       int       // of the budget
	Latest     []reading // first
	Refusal    string
}

// Share is how much of the budget is left.
func (b bench) Share() float64 { return float64(b.Left) / float64(max(1, b.Brief.Budget)) }

func (p *play) bench() (bench, error) {
	calls, lens := p.Calls(), lenses[p.world]
	if calls == nil {
		return bench{}, problem{http.StatusConflict, "the episode has ended", link{"See how it went", "/episodes/" + p.ID}}
	}
	n, err := lens.notebook(lens.opened(calls), calls)
	b := bench{notebook: n, ID: p.ID, Player: p.Agent, Condition: p.Condition, Brief: p.Brief(), Step: len(calls)}
	b.Left, b.Latest = b.Brief.Budget-len(n.Readings), slices.Clone(n.Readings)
	slices.Reverse(b.Latest)
	last := calls[len(calls)-1]
	// The example that follows is for those who write their own calls.
	b.Refusal, _, _ = strings.Cut(refusal(last), ". Call "+last.Tool+" like this")
	return b, err
}

func (l *Lab) bench(w http.ResponseWriter, r *http.Request) error {
	p, err := l.findPlay(w, r)
	if p == nil {
		return err
	}
	b, err := p.bench()
	if err != nil {
		return err
	}
	if idle := l.table.Idle(); idle < 24*time.Hour {
		b.Idle = fixed(-1, tenth(idle.Minutes()))
	}
	return render(w, http.StatusOK, "bench", page{Title: "In play", Tab: "play", Body: b})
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
	b, err := p.bench()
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
	arguments, err := lenses[p.world].arguments(b.notebook, tool, r.PostForm)
	if err != nil {
		return problem{http.StatusBadRequest, err.Error(), back}
	}
	reply, err := p.Call(tool, record.Encode(arguments))
	if err != nil {
		return problem{http.StatusServiceUnavailable, err.Error(), back}
	}
	if reply.Done {
		l.contest(p.ID)
	}
	http.Redirect(w, r, back.URL, http.StatusSeeOther)
	return nil
}

func formNumber(form url.Values, field, what string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(form.Get(field)), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errors.New("give a number, such as 0.42, for " + what)
	}
	return value, nil
}
