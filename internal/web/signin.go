package web

import (
	"crypto/subtle"
	"net/http"
	"strings"
)

// Admits reports whether a request needs no token: it is for an asset, or for an episode that this browser is playing.
func (l *Lab) Admits(r *http.Request) bool {
	_, pattern := l.routes.Handler(r)
	p := l.plays().find(strings.TrimPrefix(r.URL.Path, "/play/"))
	if p == nil {
		return pattern == assetRoute
	}
	wanted := p.cookie()
	cookie, err := r.Cookie(wanted.Name)
	return err == nil && subtle.ConstantTimeCompare([]byte(cookie.Value), []byte(wanted.Value)) == 1
}

// SignIn asks a browser for the token, with a form that leads on to the page that it wanted.
func (l *Lab) SignIn(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	body := map[string]any{"Kept": query, "Wrong": query.Has("token")}
	query.Del("token")
	w.Header().Set("Content-Security-Policy", policy)
	if err := render(w, http.StatusUnauthorized, "sign-in", page{Title: "Sign in", Version: "signed-out", Body: body}); err != nil {
		http.Error(w, err.Error(), http.StatusUnauthorized)
	}
}
