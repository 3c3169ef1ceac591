package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"luca/agent"
	"luca/episode"
	"luca/internal/pool"
	"luca/world"
)

// The routes by which a person's episodes come. Those on a seed that the player
// chose, and may have looked inside, are never pooled with blind ones.
const (
	viaBlind  = "web"
	viaChosen = "web-chosen-seed"
)

// A startForm offers one world's settings.
type startForm struct {
	world.About
	Main, More []field
}

type field struct {
	world.Setting
	Value string
}

func (l *Lab) lobby(w http.ResponseWriter, r *http.Request) error {
	open := l.plays()
	p := page{Title: "Play", Tab: "play", Version: open.version()}
	if unchanged(w, r, p.Version) {
		return nil
	}
	var forms []startForm
	for _, each := range world.All() {
		form := startForm{About: each.About()}
		for _, s := range form.Settings {
			if isMain(form.Name, s.Name) {
				form.Main = append(form.Main, field{s, cmp.Or(views()[form.Name].Start[s.Name], s.Default)})
			} else {
				form.More = append(form.More, field{s, s.Default})
			}
		}
		if views()[form.Name].playable() {
			forms = append(forms, form)
		}
	}
	p.Body = map[string]any{"Worlds": forms, "Open": open}
	return render(w, http.StatusOK, "lobby", p)
}

func readRequest(form url.Values) (pool.Request, error) {
	request := pool.Request{
		World: form.Get("world"), Settings: world.Settings{}, Agent: strings.TrimSpace(form.Get("name")),
		Via: viaBlind, Journal: true, Patient: true,
	}
	if !views()[request.World].playable() {
		return request, errors.New("that world cannot be played here")
	}
	request.Opening = views()[request.World].Opening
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
	return request, checkName(request.Agent)
}

func checkName(name string) error {
	if name == "" {
		return errors.New("give a name to store the episode under")
	}
	for _, w := range world.All() {
		for _, builtin := range agent.Builtins(w) {
			if strings.EqualFold(name, builtin.Name) {
				return fmt.Errorf("the name %q belongs to a built-in agent: choose another", builtin.Name)
			}
		}
	}
	return nil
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
	if err != nil {
		return problem{http.StatusBadRequest, err.Error(), link{"Back to the settings", "/play"}}
	}
	http.Redirect(w, r, "/play/"+session.ID, http.StatusSeeOther)
	return nil
}

// discard drops an episode with no move. One with moves stays counted, since to drop bad starts would flatter a player.
func (l *Lab) discard(w http.ResponseWriter, r *http.Request) error {
	p, err := l.findPlay(w, r)
	if p == nil {
		return err
	}
	if p.Touched() && asks(w, r, "You have made moves, so it will be counted as unfinished, with no score, and cannot be taken up again. Abandon it?") {
		return nil
	}
	if err := p.Leave(episode.Unfinished("its player abandoned it")); err != nil {
		return problem{http.StatusServiceUnavailable, err.Error(), p.link()}
	}
	http.Redirect(w, r, "/play", http.StatusSeeOther)
	return nil
}
