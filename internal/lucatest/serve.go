package lucatest

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Server is a running `luca serve`, as it announces itself.
type Server struct {
	URL, Token, Link string
	OpenEnv          map[string]string // by world

	// Stop shuts it down, and returns its finished process. The test's end does the same.
	Stop func() *os.ProcessState `json:"-"`
	// Kill ends it with no chance to tidy up.
	Kill    func()      `json:"-"`
	Process *os.Process `json:"-"`
}

// Serve starts `luca serve` in dir, on a free port.
func Serve(tb testing.TB, dir string, args ...string) *Server {
	tb.Helper()
	return ServeWith(tb, Command(tb, dir, append([]string{"serve"}, args...)...))
}

// ServeWith is Serve for a serve command of any program that is built on package cli.
func ServeWith(tb testing.TB, cmd *exec.Cmd) *Server {
	tb.Helper()
	cmd.Args = slices.Insert(cmd.Args, 2, "--json", "--exit-with-stdin")
	if !slices.Contains(cmd.Args, "--addr") {
		cmd.Args = slices.Insert(cmd.Args, 2, "--addr", "127.0.0.1:0")
	}
	cmd.Stderr, cmd.Cancel = os.Stderr, nil // so that it is stopped, not killed
	stdin, err := cmd.StdinPipe()
	if err != nil {
		tb.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	s := &Server{Process: cmd.Process, Stop: sync.OnceValue(func() *os.ProcessState {
		stdin.Close()
		if err := cmd.Wait(); err != nil {
			tb.Errorf("luca serve: %v", err)
		}
		return cmd.ProcessState
	})}
	s.Kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // which reports the kill
		s.Stop = func() *os.ProcessState { return cmd.ProcessState }
	}
	tb.Cleanup(func() { s.Stop() })
	if err := json.NewDecoder(stdout).Decode(s); err != nil {
		tb.Fatalf("luca serve announced nothing: %v", err)
	}
	return s
}

// Request sends a request, with headers as pairs of name and value, and returns
// the reply's status and body.
func Request(tb testing.TB, method, url, body string, headers ...string) (status int, reply string) {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, url, strings.NewReader(body))
	if err != nil {
		tb.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		tb.Fatal(err)
	}
	return response.StatusCode, string(text)
}

// Open opens an episode, and returns its id and its URL.
func (s *Server) Open(tb testing.TB, request string) (id, url string) {
	tb.Helper()
	status, reply := s.Ask(tb, "POST", "/v1/episodes", request)
	var opened struct{ ID, URL string }
	if err := json.Unmarshal([]byte(reply), &opened); err != nil || status != http.StatusOK {
		tb.Fatalf("opening %s: %d %s", request, status, reply)
	}
	return opened.ID, opened.URL
}

// Ask is Request for one of the operator's routes.
func (s *Server) Ask(tb testing.TB, method, path, body string) (status int, reply string) {
	tb.Helper()
	return Request(tb, method, s.URL+path, body, "Authorization", "Bearer "+s.Token)
}
