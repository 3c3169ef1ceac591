// Package web is the lab's pages: results, transcripts, organisms and play.
//
// Pages are rendered here and work offline. They show the truth, so the
// handler belongs behind the operator's token.
package web

import (
	"context"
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
	table  *pool.Pool
	secret episode.Secret
	routes *http.ServeMux

	index   *index
	presses *memo[*press]
	rivals  *memo[*contest]
	plays   plays
	work    *workshop
}

// policy admits our own script and styles alone, so that no text from a model
// could run even if it were not escaped.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// New makes a lab on a database and the table that stores into it. It reads
// nothing until a page is asked for.
func New(db *store.DB, t *pool.Pool, secret episode.Secret) *Lab {
	l := &Lab{
		db: db, table: t, secret: secret, routes: http.NewServeMux(),
		index: newIndex(db), presses: newMemo[*press](64), rivals: newMemo[*contest](64), work: newWorkshop(),
	}
	for pattern, handle := range map[string]handler{
		"GET /{$}":                    l.results,
		"GET /episodes":               l.episodes,
		"GET /episodes/{id}":          l.episode,
		"GET /episodes/{id}/record":   l.download,
		"POST /episodes/{id}/rivals":  l.challenge,
		"GET /episodes/{id}/organism": l.organism,
		"GET /episodes/{id}/drawing":  l.drawing,
		"GET /play":                   l.lobby,
		"POST /play":                  l.start,
		"GET /play/{id}":              l.bench,
		"POST /play/{id}":             l.move,
		"GET /assets/{name}":          serveAsset,
		"/":                           func(http.ResponseWriter, *http.Request) error { return errNoPage },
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
func (l *Lab) Close() { l.work.close() }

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

// A workshop runs what outlasts a request.
type workshop struct {
	ctx    context.Context
	cancel context.CancelFunc
	mu     sync.Mutex
	jobs   sync.WaitGroup
	// turn is held by whatever keeps a processor busy for long, so that pages still answer.
	turn sync.Mutex
}

func newWorkshop() *workshop {
	w := new(workshop)
	w.ctx, w.cancel = context.WithCancel(context.Background())
	return w
}

// run starts a job, unless the workshop has closed.
func (w *workshop) run(job func(context.Context)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() == nil {
		w.jobs.Go(func() { job(w.ctx) })
	}
}

func (w *workshop) close() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.jobs.Wait()
}
