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
	if err != nil {
		routes.Fail(w, err)
		return
	}
	routes.Reply(w, http.StatusOK, e.answerRPC(body, nil))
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
		result = e.listTools()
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

func (e *Env) listTools() object {
	var tools []object
	for _, tool := range e.about.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema})
	}
	return object{"tools": tools}
}

// callTool tells the reward once the episode has ended, but only a step pays it.
func (e *Env) callTool(s *session, id string, params gjson.Result) (object, error) {
	if s == nil {
		n, err := e.find(id)
		if err != nil {
			return nil, err
		}
		s = &n.session
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	reply, err := s.call(params.Get("name").Str, params.Get("arguments"))
	if err != nil {
		return nil, err
	}
	result := object{"data": reply.JSON, "done": reply.Done}
	if reply.Done {
		result["reward"] = s.seat.Result().Reward
	}
	return result, nil
}
