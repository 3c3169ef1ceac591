package server

import (
	"context"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"luca/internal/lucatest"
	"luca/internal/pool"
	"luca/internal/store"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
)

// A fixture is a server in this process, with a real database and listener.
type fixture struct {
	lucatest.Server
	db   *store.DB
	pool *pool.Pool
	stop func() error
}

func serve(t *testing.T, adjust ...func(*Config, *pool.Config)) *fixture {
	t.Helper()
	db, err := store.Create(filepath.Join(t.TempDir(), "luca.db"))
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("a page")) })
	config := Config{Worlds: world.All(), DB: db, Token: "to ken/+", Pages: closedPages{page}}
	poolConfig := pool.Config{Limits: pool.DefaultLimits, World: world.Find, Store: db.PutRepeat, Journal: db}
	for _, change := range adjust {
		change(&config, &poolConfig)
	}
	config.Pool = pool.New(poolConfig)

	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- Serve(ctx, listener, config) }()
	f := &fixture{db: db, pool: config.Pool, stop: sync.OnceValue(func() error { cancel(); return <-done })}
	f.URL, f.Token = "http://"+listener.Addr().String(), config.Token
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		check(t, f.stop())
		check(t, db.Close())
	})
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks fields of a JSON text, given as pairs of path and value.
func expect(t *testing.T, text string, fields ...string) {
	t.Helper()
	for i := 0; i < len(fields); i += 2 {
		if got := gjson.Get(text, fields[i]).String(); got != fields[i+1] {
			t.Errorf("%s is %q, not %q, in %.600s", fields[i], got, fields[i+1], text)
		}
	}
}

func post(t *testing.T, url, body string) string {
	t.Helper()
	_, reply := lucatest.Request(t, "POST", url, body)
	return reply
}

const atRest = `{"interventions":[]}`

func (f *fixture) records(t *testing.T) (all []*record.Record) {
	t.Helper()
	for r, err := range f.db.Records(store.Filter{}) {
		check(t, err)
		all = append(all, r)
	}
	return all
}

// eventually waits for what a timer or a closing socket brings about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

func (f *fixture) awaitEmpty(t *testing.T) {
	t.Helper()
	eventually(t, "all was released", func() bool { load := f.pool.Load(); return load.Episodes == 0 && load.Memory == 0 })
}

// A client is one of OpenEnv's sockets.
type client struct {
	*websocket.Conn
	t *testing.T
}

func (f *fixture) dial(t *testing.T, world, query string) client {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), OpenEnvURL(f.URL, f.Token, world)+"/ws"+query, nil) //nolint:bodyclose // the connection owns it
	check(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return client{conn, t}
}

func (c client) receive() string {
	c.t.Helper()
	_, reply, err := c.Read(c.t.Context())
	check(c.t, err)
	return string(reply)
}

func (c client) send(kind, data string) string {
	c.t.Helper()
	check(c.t, c.Write(c.t.Context(), websocket.MessageText, []byte(`{"type":"`+kind+`","data":`+data+`}`)))
	return c.receive()
}

func (c client) call(tool, arguments string) string {
	c.t.Helper()
	return c.send("step", `{"type":"call_tool","tool_name":"`+tool+`","arguments":`+arguments+`,"metadata":{}}`)
}

func (f *fixture) rpc(t *testing.T, world, method, params string) string {
	t.Helper()
	return post(t, OpenEnvURL(f.URL, f.Token, world)+"/mcp", `{"jsonrpc":"2.0","id":7,"method":"`+method+`","params":`+params+`}`)
}

// stored exports the first record that meets a gjson condition.
func (f *fixture) stored(t *testing.T, condition string) string {
	t.Helper()
	var lines []byte
	for _, r := range f.records(t) {
		lines = append(append(lines, r.Export()...), '\n')
	}
	return gjson.GetBytes(lines, "..#("+condition+")").Raw
}

// closedPages admit nobody without the token.
type closedPages struct{ http.Handler }

func (closedPages) Admits(*http.Request) bool { return false }

func (closedPages) SignIn(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusUnauthorized)
}
