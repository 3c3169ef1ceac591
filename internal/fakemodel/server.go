// Package fakemodel is a local stand-in for a provider of models, for tests and
// benchmarks. It speaks each of the three APIs, and like a provider it refuses
// a request that breaks that provider's rules.
package fakemodel

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// An API is one of the wire formats, named by its path.
type API string

// The APIs.
const (
	Chat      API = "/v1/chat/completions"
	Messages  API = "/v1/messages"
	Responses API = "/v1/responses"
)

// Request is what a model was asked.
type Request struct {
	API
	HTTP *http.Request
	Body gjson.Result
	// Calls holds the calls in the conversation so far, and Results their results.
	Calls   []Call
	Results []string
}

// Call is a tool call.
type Call struct{ ID, Name, Arguments string }

// A Stop is a reason for a reply to end.
type Stop int

// The stops.
const (
	Finished Stop = iota
	CutOff
	Refused
)

// Reply is a model's turn, which the server puts in the API's own form, or else a response to send as it is.
type Reply struct {
	Text, Reasoning string
	Calls           []Call
	Stop            Stop
	Label           string // in place of the API's word for the stop
	// Input and Output are tokens. If both are zero, the reply has no usage.
	Input, Output int

	Status int // not zero for a response as it is
	Header http.Header
	Body   string
	// Edit, if set, changes the encoded reply.
	Edit func(string) string
	// Drop closes the connection half way through the reply.
	Drop bool
}

// Server is a running stand-in.
type Server struct{ *httptest.Server }

// Start serves a model on a port of its own until the test ends.
func Start(tb testing.TB, model func(*Request) Reply) *Server { return start(tb, model, true) }

// StartTrusting is Start without the cost of reading the conversation: a Request has no Calls or Results.
func StartTrusting(tb testing.TB, model func(*Request) Reply) *Server { return start(tb, model, false) }

func start(tb testing.TB, model func(*Request) Reply, reads bool) *Server {
	s := new(Server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body strings.Builder
		body.Grow(int(max(0, r.ContentLength)))
		if _, err := io.Copy(&body, r.Body); err != nil {
			return
		}
		request := &Request{API: API(r.URL.Path), HTTP: r, Body: gjson.Parse(body.String())}
		if encoders[request.API] == nil {
			http.NotFound(w, r)
			return
		}
		if reads {
			if err := request.read(); err != nil {
				tb.Errorf("a provider would refuse this request: %v\n%s", err, request.Body.Get("[messages,input]").Raw)
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
		}
		model(request).write(w, request)
	}))
	tb.Cleanup(s.Close)
	return s
}

// Env points every provider at the server, with a key of its own.
func (s *Server) Env() (variables []string) {
	for _, name := range []string{"ANTHROPIC", "OPENAI", "TOGETHER", "GOOGLE", "OPENROUTER", "VLLM", "OLLAMA", "LLAMACPP"} {
		variables = append(variables, name+"_BASE_URL="+s.URL+"/v1", name+"_API_KEY="+Key(name))
	}
	return variables
}

// Key is the key that Env gives a provider.
func Key(provider string) string { return "test-key-0-of-" + strings.ToLower(provider) }

func (r Reply) write(w http.ResponseWriter, request *Request) {
	body, encode, streamed := r.Body, encoders[request.API], request.API != Chat
	// The conversation comes last, and is too long to search.
	if head, _, _ := strings.Cut(request.Body.Raw, `"messages":`); !streamed && strings.Contains(head, `"stream":true`) {
		encode, streamed = Reply.chatStream, true
	}
	if r.Status == 0 {
		r.Status, body = http.StatusOK, encode(r)
	}
	if r.Edit != nil {
		body = r.Edit(body)
	}
	w.Header().Set("Content-Type", "application/json")
	if r.Status == http.StatusOK && streamed {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	if r.Drop {
		_, _ = io.WriteString(w, body[:len(body)/2])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
	_, _ = io.WriteString(w, body)
}
