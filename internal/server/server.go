// Package server is what `luca serve` listens with: the operator's API, each
// episode's own routes, OpenEnv for each world, and the web pages.
package server

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"luca/episode"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/internal/server/openenv"
	"luca/internal/store"
	"luca/world"
)

// Config is what a server needs.
type Config struct {
	Pool   *pool.Pool
	Worlds []world.World
	DB     *store.DB // nil if nothing is stored
	Token  string    // the operator's
	// PublicURL, if set, begins each episode's URL in place of the address that was asked.
	PublicURL *url.URL
	// Hosts are the names to answer to, beside localhost and the public URL's.
	Hosts []string
	// Pages, if set, gets each request with the token that no other route claims.
	Pages Pages
}

type server struct {
	Config
	envs map[string]*openenv.Env // by world
}

// Serve answers requests until ctx ends, and then closes the pool.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	var hosts []string
	for _, host := range config.Hosts {
		hosts = append(hosts, strings.ToLower((&url.URL{Host: host}).Hostname()))
	}
	if config.PublicURL != nil {
		hosts = append(hosts, strings.ToLower(config.PublicURL.Hostname()))
	}
	// Requests end after the pool has, so that no episode is scored as abandoned.
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer endRequests()
	web := routes.NewServer(newHandler(requests, config), hosts...)
	web.BaseContext = func(net.Listener) context.Context { return requests }
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()

	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	err = cmp.Or(err, config.Pool.Close())
	endRequests()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = web.Shutdown(grace) // Close sees to whoever outstays it
	return cmp.Or(err, web.Close())
}

func newHandler(ctx context.Context, config Config) http.Handler {
	s := &server{config, map[string]*openenv.Env{}}
	for _, w := range s.Worlds {
		s.envs[w.About().Name] = openenv.New(ctx, s.Pool, w.About())
	}
	operator := http.NewServeMux()
	for _, route := range s.api() {
		operator.HandleFunc(route.pattern, route.handle)
	}
	operator.HandleFunc("/v1/", unknownRoute)
	operator.Handle("/", cmp.Or[http.Handler](s.Pages, http.HandlerFunc(unknownRoute)))
	authorised := s.requireToken(operator)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if mayBeLarge(r) {
			body := s.Pool.Meter(r.Body)
			defer body.Close()
			r = r.WithContext(r.Context()) // a copy, since net/http looks at the body that it made
			r.Body = io.NopCloser(body)
		}
		switch {
		case strings.HasPrefix(r.URL.Path, routes.Prefix):
			s.serveEpisode(w, r)
		case strings.HasPrefix(r.URL.Path, openEnvPrefix):
			s.serveOpenEnv(w, r)
		default:
			authorised.ServeHTTP(w, r)
		}
	})
}

func mayBeLarge(r *http.Request) bool {
	return r.ContentLength < 0 || r.ContentLength > pool.SmallMessage
}

func unknownRoute(w http.ResponseWriter, r *http.Request) {
	routes.Fail(w, pool.Unknown.Errorf("there is no route %s %.80q: GET /v1/openapi.json lists them", r.Method, r.URL.Path))
}

func (s *server) serveEpisode(w http.ResponseWriter, r *http.Request) {
	key, route := routes.Split(r.URL.Path)
	session, err := s.Pool.Find(key)
	if err == nil {
		err = session.Advance(episode.Started)
	}
	if err != nil {
		routes.Fail(w, err)
		return
	}
	if mayBeLarge(r) {
		done := session.TakeTurn()
		defer done()
		size, err := readAhead(w, r, session)
		if err != nil {
			routes.Fail(w, err)
			return
		}
		if size <= pool.SmallMessage {
			done()
		}
		// Other messages may be waiting for its memory, so its client cannot leave the reply unread.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute))
	}
	routes.Serve(w, r, session, route)
}

// readAhead takes in a body, so that one which the server has no room for is
// never held against the agent, whichever route would read it.
func readAhead(w http.ResponseWriter, r *http.Request, session *pool.Session) (size int, err error) {
	body, err := routes.ReadBody(w, r)
	if err != nil && routes.Failure(err).Code == pool.Full {
		return 0, session.Refuse(err)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return len(body), err
}

// episodeURL is all that an agent needs, and opens nothing else.
func (s *server) episodeURL(r *http.Request, session *pool.Session) string {
	base := "http://" + r.Host
	if s.PublicURL != nil {
		base = strings.TrimSuffix(s.PublicURL.String(), "/")
	}
	return base + routes.Prefix + session.Key
}

const openEnvPrefix = "/openenv/"

// OpenEnvURL is the base URL of a world for OpenEnv's clients. It carries the
// token, since not all of them can send a header.
func OpenEnvURL(base, token, world string) string {
	return base + openEnvPrefix + url.PathEscape(token) + "/" + world
}

func (s *server) serveOpenEnv(w http.ResponseWriter, r *http.Request) {
	escaped, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), openEnvPrefix), "/")
	name, route, _ := strings.Cut(rest, "/")
	if token, _ := url.PathUnescape(escaped); !same(token, s.Token) {
		refuseStranger(w)
	} else if _, err := s.about(name); err != nil {
		routes.Fail(w, err)
	} else {
		s.envs[name].Serve(w, r, strings.Trim(route, "/"))
	}
}
