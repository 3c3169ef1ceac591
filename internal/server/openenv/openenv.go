// Package openenv serves a world in OpenEnv's protocol, as its stock clients
// speak it: a WebSocket for reset and step, and JSON-RPC for tools.
package openenv

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"

	"luca/internal/pool"
	"luca/internal/routes"
	"luca/world"
)

// An Env is one world's routes.
type Env struct {
	ctx   context.Context
	pool  *pool.Pool
	about world.About

	mu       sync.Mutex
	sessions map[string]*named
}

// New serves a world from a pool. Its sockets close when ctx ends.
func New(ctx context.Context, p *pool.Pool, about world.About) *Env {
	return &Env{ctx: ctx, pool: p, about: about, sessions: map[string]*named{}}
}

// Serve answers a request for a route below the world's base URL. The caller
// has checked its token and its origin.
func (e *Env) Serve(w http.ResponseWriter, r *http.Request, route string) {
	switch r.Method + " " + route {
	case "GET ws":
		e.serveSocket(w, r)
	case "POST mcp":
		e.serveRPC(w, r)
	case "GET health":
		routes.Reply(w, http.StatusOK, object{"status": "healthy"})
	case "GET metadata", "GET ":
		routes.Reply(w, http.StatusOK, object{"name": "luca-" + e.about.Name, "description": e.about.Summary, "version": strconv.Itoa(e.about.Version)})
	case "GET schema":
		routes.Reply(w, http.StatusOK, schemas)
	case "GET openapi.json":
		routes.Reply(w, http.StatusOK, document)
	default:
		routes.Fail(w, pool.Unknown.Errorf("this world answers GET health, metadata, schema and openapi.json, and POST mcp; reset and step go through the WebSocket at ws"))
	}
}

type object = map[string]any

// The action's title tells verifiers to list the tools, and show them to its model.
var schemas = json.RawMessage(`{
"action": {"title": "CallToolAction", "type": "object", "required": ["tool_name"], "properties": {
  "type": {"type": "string", "enum": ["call_tool", "list_tools"], "default": "call_tool"},
  "tool_name": {"type": "string", "description": "One of the tools that list_tools gives."},
  "arguments": {"type": "object", "description": "The tool's arguments."}}},
"observation": {"title": "Observation", "type": "object", "properties": {
  "prompt": {"type": "string", "description": "After a reset: the task."},
  "budget": {"type": "integer", "description": "After a reset: how many measurements may be taken."},
  "tools": {"type": "array", "items": {"type": "object"}, "description": "After list_tools."},
  "tool_name": {"type": "string", "description": "After call_tool."},
  "result": {"type": ["object", "null"], "description": "After call_tool: the tool's result, or its refusal, under data."},
  "error": {"type": ["object", "null"], "description": "Why the action could not be read."},
  "scores": {"type": "object", "description": "With the reward: every score."}}},
"state": {"title": "State", "type": "object", "properties": {
  "episode_id": {"type": ["string", "null"]}, "step_count": {"type": "integer"}}}}`)

// The version is that of OpenEnv's HTTP profile.
var document = json.RawMessage(`{"openapi": "3.1.0", "info": {"title": "LUCA for OpenEnv", "version": "1.0.0"}, "paths": {
"/health": {"get": {"responses": {"200": {"description": "The server is up."}}}},
"/metadata": {"get": {"responses": {"200": {"description": "The world's name and description."}}}},
"/schema": {"get": {"responses": {"200": {"description": "The schemas of an action, an observation and the state."}}}},
"/mcp": {"post": {"responses": {"200": {"description": "A JSON-RPC reply."}}}},
"/ws": {"get": {"responses": {"101": {"description": "A WebSocket that takes reset, step, state and close."}}}}}}`)
