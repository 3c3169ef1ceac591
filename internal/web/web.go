// Package web is the lab's pages: results, transcripts, drawings and play.
//
// Pages are rendered here and work offline. They show the truth, so the
// handler belongs behind the operator's token.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"sync"

	"luca/episode"
	"luca/internal/pool"
	"luca/internal/store"
)

// Lab serves the pages.
type Lab struct {
	db     *store.DB
	pool   *pool.Pool
	envs   *episode.EnvCache
	routes *http.ServeMux

	index     *index
	sections  *cache[*renderer]
	baselines *cache[*baselineJob]
	moving    sync.Mutex // held from checking a move's step until it is played
	jobs      *jobs
}

// policy admits our own script and styles alone, so that no text from a model
// could run even if it were not escaped.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const assetRoute = "GET /assets/{name}"

// New makes a lab on a database and the pool that stores into it. It reads
// nothing until a page is asked for.
func New(db *store.DB, p *pool.Pool, secret episode.Secret) *Lab {
	l := &Lab{
		db: db, pool: p, envs: &episode.EnvCache{Secret: secret}, routes: http.NewServeMux(),
		index: &index{db: db}, sections: newCache[*renderer](64), baselines: newCache[*baselineJob](64), jobs: newJobs(),
	}
	for pattern, handle := range map[string]handler{
		"GET /{$}":                      l.results,
		"GET /episodes":                 l.episodes,
		"GET /episodes/{id}":            l.episode,
		"GET /episodes/{id}/record":     l.download,
		"POST /episodes/{id}/baselines": l.requestBaselines,
		"GET /episodes/{id}/{world}":    l.truth,
		"GET /episodes/{id}/drawing":    l.drawing,
		"GET /play":                     l.lobby,
		"POST /play":                    l.start,
		"GET /play/{id}":                l.inPlay,
		"POST /play/{id}":               l.move,
		"POST /play/{id}/discard":       l.discard,
		assetRoute:                      serveAsset,
		"/":                             func(http.ResponseWriter, *http.Request) error { return errNoPage },
	} {
		l.routes.Handle(pattern, handle)
	}
	return l
}

func (l *Lab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	l.routes.ServeHTTP(w, r)
}

// Close ends the lab's work in the background, after which the database may be closed.
func (l *Lab) Close() { l.jobs.close() }

// A handler's error is shown as a page.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	if err == nil {
		return
	}
	p, ok := errors.AsType[problem](err)
	if !ok {
		p = problem{Status: http.StatusInternalServerError, Message: err.Error()}
	}
	if err := render(w, p.Status, "problem", page{Title: http.StatusText(p.Status), Body: p}); err != nil {
		http.Error(w, p.Message, p.Status)
	}
}

// A problem is a request that cannot be met, and where to go instead.
type problem struct {
	Status  int
	Message string
	Way     link
}

type link struct{ Text, URL string }

func (p problem) Error() string { return p.Message }

func refuse(status int, format string, args ...any) problem {
	return problem{Status: status, Message: fmt.Sprintf(format, args...)}
}

var errNoPage = refuse(http.StatusNotFound, "there is no such page")
