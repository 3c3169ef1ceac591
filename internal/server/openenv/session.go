package openenv

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"luca/agent"
	"luca/episode"
	"luca/internal/pool"
	"luca/internal/routes"
	"luca/record"
	"luca/world"
)

// A session is one client's run of episodes. It is safe for concurrent use.
type session struct {
	env *Env

	mu        sync.Mutex
	episode   *pool.Session // nil before a reset
	episodeID string
	steps     int
	paid      float64 // of the episode's return
	scored    bool    // a step has given the scores
	closed    bool
}

// A client that loses its socket opens another without a word, so a step must
// never open an episode: the policy would find itself in a different world.
var errNoEpisode = pool.Invalid.Errorf("there is no episode: reset first. An episode ends when its connection does")

// Python writes these where JSON has no spelling. In a step they are the policy's mistake.
var nonFinite = strings.NewReplacer("NaN", "0", "Infinity", "0")

func isJSON(text []byte) bool {
	return json.Valid(text) || json.Valid([]byte(nonFinite.Replace(string(text))))
}

// handle answers one message of a socket, or returns nil if it asks to close.
func (s *session) handle(ctx context.Context, message []byte) []byte {
	if !isJSON(message) {
		return errorFrame("INVALID_JSON", object{"message": "the message is not JSON"})
	}
	parsed := gjson.ParseBytes(message)
	var reply []byte
	var err error
	switch data := parsed.Get("data"); parsed.Get("type").Str {
	case "step":
		reply, err = s.step(ctx, data)
	case "reset":
		reply, err = s.reset(ctx, data)
	case "state":
		reply = frame("state", s.state())
	case "mcp":
		reply = frame("mcp", s.env.answerRPC([]byte(data.Raw), s))
	case "close":
	default:
		reply = errorFrame("UNKNOWN_TYPE", object{"message": "a message's type must be reset, step, state, mcp or close"})
	}
	if err != nil {
		return s.env.failureFrame(err)
	}
	return reply
}

func (s *session) reset(ctx context.Context, data gjson.Result) ([]byte, error) {
	fields, err := pool.Fields([]byte(data.Raw))
	if err != nil {
		return nil, err
	}
	episodeID, index := pool.Take(fields, "episode_id").String(), pool.Take(fields, "index")
	if gjson.ParseBytes(fields["seed"]).Type == gjson.Null && index.Exists() {
		fields["seed"] = []byte(index.Raw) // OpenEnv's name for a task's place in its split
	}
	request := pool.Request{World: s.env.about.Name, Split: "train", Via: "openenv"}
	if err := request.Read(fields); err != nil {
		return nil, err
	} else if request.World != s.env.about.Name {
		return nil, pool.Invalid.Errorf("this URL serves the %s world: each world has its own", s.env.about.Name)
	} else if request.Journal {
		return nil, pool.Invalid.Errorf("an OpenEnv episode ends when its connection does: open a resumable one with POST /v1/episodes")
	} else if len(episodeID) > 255 {
		return nil, pool.Invalid.Errorf("episode_id must be at most 255 bytes")
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errNoSession
	}
	if err := s.leave("its client reset before the end"); err != nil {
		return nil, err
	}
	if s.episode, err = s.env.pool.Open(ctx, request); err != nil {
		return nil, err
	}
	s.episodeID = cmp.Or(episodeID, s.episode.ID)
	brief := s.episode.Brief()
	return observation(object{"prompt": brief.Prompt, "budget": brief.Budget}), s.episode.Advance(episode.Briefed)
}

// tools are the episode's, or the world's before a reset.
func (s *session) tools() []world.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.episode == nil {
		return s.env.about.Tools
	}
	return s.episode.Brief().Tools
}

// refuse ends the episode in error, since the server could not take a message for it.
func (s *session) refuse(cause error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.episode == nil {
		return cause
	}
	return s.episode.Refuse(cause)
}

func (s *session) leave(why string) error {
	if s.episode != nil {
		if err := s.episode.Leave(agent.Stop{Ending: pool.EndingAbandoned, Detail: why}); err != nil {
			return err
		}
	}
	s.episode, s.episodeID, s.steps, s.paid, s.scored = nil, "", 0, 0, false
	return nil
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	_ = s.leave("its client left before the end") // the pool keeps what it could not store
}

func (s *session) state() object {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.episode == nil {
		return object{"episode_id": nil, "step_count": 0}
	}
	return object{"episode_id": s.episodeID, "step_count": s.steps}
}

// call needs the lock.
func (s *session) call(tool string, arguments gjson.Result) (agent.Reply, error) {
	if s.episode == nil {
		return agent.Reply{}, errNoEpisode
	}
	reply, err := s.episode.Call(tool, json.RawMessage(arguments.Raw))
	if err == nil {
		s.steps++
	}
	return reply, err
}

const unreadable = `"result":null,"error":{"error_type":"invalid_args","message":` +
	`"an action looks like {\"type\": \"call_tool\", \"tool_name\": \"<tool>\", \"arguments\": {...}}"}`

// step takes any action at all, since a policy wrote it. One that names no
// tool is recorded as a refused call, so that it counts towards the call limit.
func (s *session) step(ctx context.Context, action gjson.Result) ([]byte, error) {
	kind, tool, arguments := readAction(action)
	if kind == "list_tools" {
		return observation(object{"tools": s.tools()}), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	reply, err := s.call(tool, arguments)
	if err != nil {
		return nil, err
	}
	total, err := s.episode.Return(ctx)
	if ctx.Err() != nil { // its client has gone, which is no way out of a score
		return nil, ctx.Err()
	} else if err != nil {
		return nil, s.episode.Refuse(err)
	}
	due := total - s.paid

	// This is the hot path, and the result is already encoded.
	text := make([]byte, 0, len(reply.JSON)+256)
	text = gjson.AppendJSONString(append(text, `{"type":"observation","data":{"observation":{"tool_name":`...), tool[:min(len(tool), 200)])
	if tool == "" {
		text = append(text, ","+unreadable...)
	} else {
		text = append(append(append(text, `,"result":{"data":`...), reply.JSON...), `},"error":null`...)
	}
	if reply.Done && !s.scored {
		text = append(append(text, `,"scores":`...), record.Encode(reply.Scores)...)
	}
	// The reward stands beside the observation, which is all that a policy is shown.
	text = strconv.AppendFloat(append(text, `},"reward":`...), due, 'f', -1, 64)
	if due == math.Trunc(due) {
		text = append(text, ".0"...) // so that Python reads a float
	}
	s.paid, s.scored = total, reply.Done
	return append(strconv.AppendBool(append(text, `,"done":`...), reply.Done), "}}"...), nil
}

// readAction gives no tool for an action that holds anything that would go unread.
func readAction(action gjson.Result) (kind, tool string, arguments gjson.Result) {
	whole := true
	action.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			kind = value.Str
		case "tool_name":
			tool = strings.Clone(value.Str) // or the record would hold the whole message
		case "arguments":
			arguments = value
		case "metadata":
		default:
			whole = false
		}
		return true
	})
	if !whole || tool == "" {
		return kind, "", action
	}
	return kind, tool, arguments
}

func frame(kind string, data any) []byte { return record.Encode(object{"type": kind, "data": data}) }

func observation(of object) []byte {
	return frame("observation", object{"observation": of, "reward": nil, "done": false})
}

func errorFrame(code string, data object) []byte {
	data["code"] = code
	return frame("error", data)
}

func (e *Env) failureFrame(err error) []byte {
	failure := routes.Failure(err)
	switch failure.Code {
	case pool.Full:
		data := e.capacity()
		data["message"] = failure.Message
		return errorFrame("CAPACITY_REACHED", data)
	case pool.Unknown:
		return errorFrame("SESSION_ERROR", object{"message": failure.Message})
	}
	// Not VALIDATION_ERROR, which verifiers takes for the policy's mistake and scores.
	return errorFrame("EXECUTION_ERROR", object{"message": failure.Message})
}

func (e *Env) capacity() object {
	load := e.pool.Load()
	return object{"active_sessions": load.Episodes, "max_sessions": load.MaxEpisodes}
}
