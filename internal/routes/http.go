// Package routes serves one episode to its agent, over HTTP and MCP. Nothing
// here can reach a seed, the truth, or a score before the end.
package routes

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"luca/agent"
	"luca/agent/llm"
	"luca/episode"
	"luca/internal/pool"
	"luca/record"
	"luca/world"
)

const (
	// Prefix begins the path of each episode's URL, and its key follows.
	Prefix = "/e/"
	// MaxBody bounds the bytes of a request or a message.
	MaxBody = episode.MaxArguments
	// DoneHeader is "true" on a call's reply once the episode has ended.
	DoneHeader = "Luca-Done"
)

// A Caller answers an agent's calls. An error is never the agent's mistake.
type Caller interface {
	Brief() world.Brief
	Call(tool string, arguments json.RawMessage) (agent.Reply, error)
}

// An Episode is a Caller that can be ended from outside.
type Episode interface {
	Caller
	End(reason error) (pool.Result, error)
}

// Briefing is a world.Brief as agents get it.
type Briefing struct {
	World    string         `json:"world"`
	Settings world.Settings `json:"settings"`
	Budget   int            `json:"budget"`
	Prompt   string         `json:"prompt"`
	Tools    []world.Tool   `json:"tools"`
	// Loop lets a harness with a loop of its own treat a model as luca run does.
	Loop llm.Rules `json:"loop"`
}

// NewBriefing adds the model loop's rules to a brief.
func NewBriefing(b world.Brief) Briefing {
	return Briefing{b.World, b.Settings, b.Budget, b.Prompt, b.Tools, llm.DefaultRules(b.Budget)}
}

// Split divides a path under Prefix into an episode's key and the route within it.
func Split(path string) (key, route string) {
	key, route, _ = strings.Cut(strings.TrimPrefix(path, Prefix), "/")
	return key, strings.TrimSuffix(strings.TrimPrefix(route, "/"), "/")
}

// Serve answers a request for one of an episode's routes.
func Serve(w http.ResponseWriter, r *http.Request, e Episode, route string) {
	first, tool, _ := strings.Cut(route, "/")
	switch post := r.Method == http.MethodPost; {
	case route == "mcp":
		serveMCP(w, r, e)
	case route == "" && r.Method == http.MethodGet:
		Reply(w, http.StatusOK, NewBriefing(e.Brief()))
	case first == "tools" && post: // even with no name, which is the agent's mistake
		call(w, r, e, tool)
	case route == "end" && post:
		result, err := e.End(nil)
		Answer(w, result, err)
	default:
		Fail(w, pool.Unknown.Errorf("an episode answers GET {url}, POST {url}/tools/{name}, POST {url}/end, and MCP at {url}/mcp"))
	}
}

func call(w http.ResponseWriter, r *http.Request, e Episode, tool string) {
	var reply agent.Reply
	arguments, err := ReadBody(w, r)
	if err == nil {
		reply, err = e.Call(tool, arguments)
	}
	if err != nil {
		Fail(w, err)
		return
	}
	if reply.Done {
		w.Header().Set(DoneHeader, "true")
	}
	write(w, http.StatusOK, reply.JSON)
}

var errTooLarge = pool.TooLarge.Errorf("the body is over the limit of %d MiB", MaxBody>>20)

// ReadBody reads a request's body, up to MaxBody. If the server has no room for
// it, the part that came is returned with the error.
func ReadBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBody {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errTooLarge
	} else if refusal, refused := errors.AsType[pool.Error](err); refused {
		return body, refusal
	} else if err != nil {
		return nil, pool.Invalid.Errorf("the body did not arrive whole")
	}
	return body, nil
}

// Answer replies with a value, or fails if there is an error.
func Answer(w http.ResponseWriter, value any, err error) {
	if err != nil {
		Fail(w, err)
	} else {
		Reply(w, http.StatusOK, value)
	}
}

// Reply sends a value as JSON.
func Reply(w http.ResponseWriter, status int, value any) { write(w, status, record.Encode(value)) }

func write(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the client has gone
}

var statuses = map[pool.Code]int{
	pool.Invalid:     http.StatusBadRequest,
	pool.TooLarge:    http.StatusRequestEntityTooLarge,
	pool.Unknown:     http.StatusNotFound,
	pool.Skipped:     http.StatusUnprocessableEntity,
	pool.Gone:        http.StatusGone,
	pool.Full:        http.StatusTooManyRequests,
	pool.Unavailable: http.StatusServiceUnavailable,
}

// Failure is an error as clients get it. Only a pool.Error keeps its text,
// since no other is known to be safe to show.
func Failure(err error) pool.Error {
	if failure, ok := errors.AsType[pool.Error](err); ok {
		return failure
	}
	return pool.Error{Message: "the server could not carry out the request", Code: pool.Unavailable}
}

// Fail sends an error, with the status that its code calls for.
func Fail(w http.ResponseWriter, err error) {
	failure := Failure(err)
	if failure.Code == pool.Full {
		w.Header().Set("Retry-After", "1")
	}
	Reply(w, statuses[failure.Code], failure)
}
