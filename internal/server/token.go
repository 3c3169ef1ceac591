package server

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"luca/internal/pool"
	"luca/internal/routes"
	"luca/record"
)

// Link opens the web pages of the server at base, and signs the browser in.
func Link(base, token string) string { return base + "/?token=" + url.QueryEscape(token) }

// Pages are the web pages.
type Pages interface {
	http.Handler
	// Admits reports whether a request may be served without the token.
	Admits(*http.Request) bool
	// SignIn answers a browser that lacks it.
	SignIn(http.ResponseWriter, *http.Request)
}

// tokenIn reads a token, or a whole Link that was pasted in its place.
func tokenIn(typed string) string {
	if _, query, isLink := strings.Cut(typed, "/?token="); isLink {
		typed, _ = url.QueryUnescape(query)
	}
	return strings.TrimSpace(typed)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// cookie signs a browser in. Browsers share cookies between ports, so its name
// tells servers apart, and its value is not the token itself.
func (s *server) cookie(r *http.Request) *http.Cookie {
	return &http.Cookie{
		Name: "luca-" + record.Digest([]byte(r.Host))[:8], Value: record.Digest([]byte("cookie " + s.Token)),
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
}

func (s *server) hasToken(r *http.Request) bool {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return same(strings.TrimSpace(token), s.Token)
	}
	wanted := s.cookie(r)
	cookie, err := r.Cookie(wanted.Name)
	return err == nil && same(cookie.Value, wanted.Value)
}

func (s *server) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Frame-Options", "DENY")
		switch query := r.URL.Query(); {
		case r.Method == http.MethodGet && same(tokenIn(query.Get("token")), s.Token):
			query.Del("token") // so that it stays out of the address bar
			page := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, `/\`), RawQuery: query.Encode()}
			http.SetCookie(w, s.cookie(r))
			http.Redirect(w, r, page.String(), http.StatusSeeOther)
		case s.hasToken(r), s.Pages != nil && s.Pages.Admits(r):
			next.ServeHTTP(w, r)
		case s.Pages != nil && strings.Contains(r.Header.Get("Accept"), "text/html"):
			w.Header().Set("WWW-Authenticate", "Bearer")
			s.Pages.SignIn(w, r)
		default:
			refuseStranger(w)
		}
	})
}

func refuseStranger(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	routes.Reply(w, http.StatusUnauthorized, pool.Error{
		Message: "this needs the server's token: use a link that luca serve printed, or send Authorization: Bearer TOKEN", Code: "unauthorized",
	})
}
