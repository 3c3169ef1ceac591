package web_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"luca/episode"
	"luca/internal/lucatest"
	"luca/internal/store"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
	"luca/world/organism"
)

// A lab is a running `luca serve`, with its folder.
type lab struct {
	*lucatest.Server
	t   *testing.T
	dir string
}

// newLab makes its test a parallel one, since a lab shares nothing.
func newLab(t *testing.T) *lab {
	t.Parallel()
	dir := t.TempDir()
	return &lab{lucatest.Serve(t, dir, "--addr", freeAddress()), t, dir}
}

var firstPort, portsTried = rand.Int32N(20000), atomic.Int32{}

// freeAddress has a port below those that the system hands out, so that no other test takes it during a restart.
func freeAddress() (address string) {
	for range 100 {
		address = fmt.Sprint("127.0.0.1:", 10000+(firstPort+portsTried.Add(1))%20000)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			break
		}
	}
	return address
}

// restart kills the server, and starts another at its address, with another token.
func (l *lab) restart() {
	l.Kill()
	l.Server = lucatest.Serve(l.t, l.dir, "--addr", strings.TrimPrefix(l.URL, "http://"))
}

// exec runs SQL on the server's database.
func (l *lab) exec(statement string) {
	l.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(l.dir, "luca.db")+"?_pragma=busy_timeout(60000)")
	if err == nil {
		_, err = db.ExecContext(l.t.Context(), statement)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *lab) luca(command string) string {
	l.t.Helper()
	return lucatest.Run(l.t, l.dir, strings.Fields(command)...)
}

func (l *lab) records(flags string) (records []*record.Record) {
	l.t.Helper()
	for line := range strings.Lines(l.luca("export " + flags)) {
		records = append(records, new(record.Record))
		if err := json.Unmarshal([]byte(line), records[len(records)-1]); err != nil {
			l.t.Fatal(err)
		}
	}
	return records
}

func decode[T any](t *testing.T, encoded json.RawMessage) (value T) {
	t.Helper()
	if err := json.Unmarshal(encoded, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// begin starts a disease episode on seed 1 in this process, for a test to play and then store.
func (l *lab) begin(id, agent string, secret episode.Secret) *episode.Live {
	l.t.Helper()
	env, err := episode.NewEnv(organism.World{}, world.Settings{"mode": "disease"}, nil, "", secret)
	if err != nil {
		l.t.Fatal(err)
	}
	live, err := env.Start(context.Background(), id, env.Group(agent, nil), 1, 0)
	if err != nil {
		l.t.Fatal(err)
	}
	return live
}

func (l *lab) store(r *record.Record) {
	l.t.Helper()
	db, err := store.Open(filepath.Join(l.dir, "luca.db"))
	if err != nil {
		l.t.Fatal(err)
	}
	err = db.Queue(r)
	if err == nil && r.Audit != nil {
		err = db.QueueAudit(r.ID, r.Audit)
	}
	if err := errors.Join(err, db.Close()); err != nil {
		l.t.Fatal(err)
	}
}

const ok, anyStatus = http.StatusOK, 0

// visit gets a page, or posts a form given as a query. It fails unless the reply
// has the status, and returns the path that it was led to and the page.
func (l *lab) visit(status int, path string, form ...string) (at, page string) {
	l.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(l.t.Context(), method, l.URL+path, strings.NewReader(strings.Join(form, "&")))
	if err != nil {
		l.t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer " + l.Token}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		l.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status && (status != anyStatus || response.StatusCode >= http.StatusInternalServerError) {
		l.t.Fatalf("%s %s: %v, status %d and not %d\n%s", method, path, err, response.StatusCode, status, body)
	}
	if policy := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		l.t.Errorf("%s has the policy %q", path, policy)
	}
	if strings.Contains(string(body), "The calls are not charted") {
		l.t.Errorf("the view failed on %s", path)
	}
	return response.Request.URL.Path, string(body)
}

// expect is visit, and fails unless the page holds each text.
func (l *lab) expect(status int, path string, texts ...string) string {
	l.t.Helper()
	_, page := l.visit(status, path)
	holds(l.t, page, texts...)
	return page
}

func holds(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(page), text) {
			t.Fatalf("the page lacks %q:\n%.6000s", text, page)
		}
	}
}

// matches returns the submatches of each match, unescaped.
func matches(pattern, page string) (found [][]string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		for i := range match {
			match[i] = html.UnescapeString(match[i])
		}
		found = append(found, match[1:])
	}
	return found
}

func field(name, value string) string { return url.Values{name: {value}}.Encode() }
