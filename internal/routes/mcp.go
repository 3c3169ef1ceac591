package routes

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"luca/internal/version"
	"luca/world"
)

// Instructions gives the prompt to clients that do not show a server's
// instructions. It never reaches the world, and is not recorded.
var Instructions = world.Tool{
	Name:        "get_instructions",
	Description: "Read the task: what to find out, the rules and the scoring. Call this first. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{}}`),
}

// RunMCP serves an episode over a transport until its client or ctx ends.
func RunMCP(ctx context.Context, c Caller, transport mcp.Transport) error {
	return mcpServer(c).Run(context.WithValue(ctx, callerKey{}, c), ordered{transport})
}

func serveMCP(w http.ResponseWriter, r *http.Request, c Caller) {
	mcpHandler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, c)))
}

// callerKey finds a request's episode in its context, which lets all the
// episodes of a world share one server.
type callerKey struct{}

// toolKey finds the name of the tool that was called.
type toolKey struct{}

var mcpHandler = mcp.NewStreamableHTTPHandler(
	func(r *http.Request) *mcp.Server { return mcpServer(r.Context().Value(callerKey{}).(Caller)) },
	// NewServer checks the host, and knows the names that the operator allows.
	&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: MaxBody},
)

var mcpServers sync.Map // of *mcp.Server, by world

func mcpServer(c Caller) *mcp.Server {
	brief := c.Brief()
	if server, ok := mcpServers.Load(brief.World); ok {
		return server.(*mcp.Server)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "luca", Version: version.Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, tool := range append([]world.Tool{Instructions}, brief.Tools...) {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}, callTool)
	}
	server.AddReceivingMiddleware(forEpisode)
	mcpServers.Store(brief.World, server)
	return server
}

// forEpisode gives the episode's own prompt as the instructions, and passes on
// every call, so that the world refuses an unknown tool as by any other route.
func forEpisode(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			// The SDK must see a tool that it knows, and completes the result for the client's revision.
			ctx, call.Params.Name = context.WithValue(ctx, toolKey{}, call.Params.Name), Instructions.Name
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		prompt := ctx.Value(callerKey{}).(Caller).Brief().Prompt
		switch result := result.(type) {
		case *mcp.InitializeResult:
			result.Instructions = prompt
		case *mcp.DiscoverResult:
			result.Instructions = prompt
		}
		return result, nil
	}
}

func callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c, tool := ctx.Value(callerKey{}).(Caller), ctx.Value(toolKey{}).(string)
	if tool == Instructions.Name {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: c.Brief().Prompt}}}, nil
	}
	reply, err := c.Call(tool, request.Params.Arguments)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: Failure(err).Message}
	}
	_, refused := reply.Result.(world.Refusal)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(reply.JSON)}}, StructuredContent: reply.JSON, IsError: refused}, nil
}
