package web_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"luca/episode"
	"luca/internal/pool"
	"luca/internal/store"
	"luca/internal/web"
	"luca/world"
)

// This lab runs in the test's own process, where the race detector can see it.
func TestPlayersAndReadersAtOnce(t *testing.T) {
	db, err := store.Create(filepath.Join(t.TempDir(), "luca.db"))
	if err != nil {
		t.Fatal(err)
	}
	sessions := pool.New(pool.Config{Limits: pool.DefaultLimits, World: world.Find, Store: db.PutRepeat, Journal: db})
	pages := web.New(db, sessions, episode.Secret{})
	ask := func(method, path, form string) *httptest.ResponseRecorder {
		request, reply := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if pages.ServeHTTP(reply, request); reply.Code >= http.StatusInternalServerError {
			t.Errorf("%s %s: %s", method, path, reply.Body)
		}
		return reply
	}
	var players sync.WaitGroup
	for i := range 4 {
		players.Go(func() {
			path := ask("POST", "/play", fmt.Sprint("world=circuit&name=script+", i)).Header().Get("Location")
			var clicks sync.WaitGroup
			for range 4 {
				clicks.Go(func() {
					ask("POST", path, "step=1&tool=run_experiment&action_id=clamp-u-0")
					ask("GET", "/", "")
				})
			}
			clicks.Wait()
			if !strings.Contains(ask("GET", path, "").Body.String(), `id="budget">7<`) {
				t.Error("one form was not played exactly once")
			}
			ask("POST", path, "step=2&tool=end_episode")
			for _, page := range []string{ask("GET", path, "").Header().Get("Location"), "/", "/episodes", "/play"} {
				ask("GET", page, "")
			}
		})
	}
	players.Wait()
	pages.Close() // with built-in agents still to play
	holds(t, ask("GET", "/episodes", "").Body.String(), ">4 found")
	if err := errors.Join(sessions.Close(), db.Close()); err != nil {
		t.Fatal(err)
	}
}
