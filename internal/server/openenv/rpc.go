package openenv

import (
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"luca/internal/pool"
	"luca/internal/routes"
)

// codeCapacity is OpenEnv's own, beside those of JSON-RPC.
const codeCapacity = -32000

// serveRPC speaks OpenEnv's dialect of MCP, which has sessions of its own and
// no handshake. An episode's URL has the standard one.
func (e *Env) serveRPC(w http.ResponseWriter, r *http.Request) {
	body, err := routes.ReadBody(w, r)
	if err != nil && routes.Failure(err).Code == pool.Full {
		err = e.refuse(body, err)
	}
	if err != nil {
		routes.Fail(w, err)
		return
	}
	routes.Reply(w, http.StatusOK, e.answerRPC(body, nil))
}

// refuse ends in error the episode that the start of a request names, since
// the server had no room for the rest. Stock clients name it first.
func (e *Env) refuse(start []byte, cause error) error {
	s, err := e.sessionOf(nil, gjson.GetBytes(start, "params.session_id").Str)
	if err != nil {
		return cause
	}
	return s.refuse(cause)
}

// answerRPC carries out a request, on the socket's session if it came by one.
func (e *Env) answerRPC(body []byte, socket *session) object {
	reply := object{"jsonrpc": "2.0", "id": nil}
	fail := func(code int, message string) object {
		reply["error"] = object{"code": code, "message": message}
		return reply
	}
	if !isJSON(body) {
		return fail(jsonrpc.CodeParseError, "the request is not JSON")
	}
	request := gjson.ParseBytes(body)
	if id := request.Get("id"); id.Type == gjson.String {
		reply["id"] = id.Str
	} else if id.Type == gjson.Number && json.Valid([]byte(id.Raw)) {
		reply["id"] = json.Number(id.Raw)
	}
	method := request.Get("method").Str
	if request.Get("jsonrpc").Str != "2.0" || method == "" {
		return fail(jsonrpc.CodeInvalidRequest, `a request needs "jsonrpc": "2.0" and a method`)
	}

	var result object
	var err error
	switch params, id := request.Get("params"), request.Get("params.session_id").Str; method {
	case "openenv/session/create":
		id, err = e.create()
		result = object{"session_id": id}
	case "openenv/session/close":
		var closed bool
		closed, err = e.destroy(id, true)
		result = object{"session_id": id, "closed": closed, "closing": !closed}
	case "tools/list":
		result = e.listTools(socket, id)
	case "tools/call":
		result, err = e.callTool(socket, id, params)
	default:
		return fail(jsonrpc.CodeMethodNotFound, "the method must be tools/list, tools/call, openenv/session/create or openenv/session/close")
	}
	if err == nil {
		reply["result"] = result
		return reply
	}
	switch failure := routes.Failure(err); failure.Code {
	case pool.Full:
		reply["error"] = object{"code": codeCapacity, "message": failure.Message, "data": e.capacity()}
		return reply
	case pool.Unknown, pool.Invalid:
		return fail(jsonrpc.CodeInvalidParams, failure.Message)
	default:
		return fail(jsonrpc.CodeInternalError, failure.Message)
	}
}

// sessionOf returns the socket's session, or else the named one.
func (e *Env) sessionOf(socket *session, id string) (*session, error) {
	if socket != nil {
		return socket, nil
	}
	n, err := e.find(id)
	if err != nil {
		return nil, err
	}
	return &n.session, nil
}

func (e *Env) listTools(socket *session, id string) object {
	offered := e.about.Tools
	if s, err := e.sessionOf(socket, id); err == nil {
		offered = s.tools()
	}
	var tools []object
	for _, tool := range offered {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
	}
	return object{"tools": tools}
}

// callTool tells the reward once the episode has ended, but only a step pays it.
func (e *Env) callTool(socket *session, id string, params gjson.Result) (object, error) {
	s, err := e.sessionOf(socket, id)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	reply, err := s.call(params.Get("name").Str, params.Get("arguments"))
	if err != nil {
		return nil, err
	}
	result := object{"data": reply.JSON, "done": reply.Done}
	if reply.Done {
		result["reward"] = s.episode.Result().Reward
	}
	return result, nil
}
