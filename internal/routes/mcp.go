package routes

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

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

// A Greeter is a Caller that is told the name of its MCP client, which may be
// empty, before each request is answered.
type Greeter interface {
	Greet(client string) error
}

// RunMCP serves an episode over a transport until its client or ctx ends. It
// does not wait for a reply in progress, which the client may never read.
func RunMCP(ctx context.Context, c Caller, transport mcp.Transport) error {
	ended := make(chan error, 1)
	go func() { ended <- mcpServer().Run(context.WithValue(ctx, callerKey{}, c), ordered{transport}) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func serveMCP(w http.ResponseWriter, r *http.Request, c Caller) {
	mcpHandler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, c)))
}

// callerKey finds a request's episode in its context, which lets all the
// episodes share one server.
type callerKey struct{}

// toolKey finds the name of the tool that was called.
type toolKey struct{}

var mcpHandler = mcp.NewStreamableHTTPHandler(
	func(*http.Request) *mcp.Server { return mcpServer() },
	// NewServer checks the host, and knows the names that the operator allows.
	&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: MaxBody},
)

var mcpServer = sync.OnceValue(func() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "luca", Version: version.Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	server.AddTool(mcpTool(Instructions), callTool)
	server.AddReceivingMiddleware(forEpisode)
	return server
})

func mcpTool(tool world.Tool) *mcp.Tool {
	return &mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema}
}

// forEpisode gives the episode's own prompt and tools, and passes on every
// call, so that the world refuses an unknown tool as by any other route.
func forEpisode(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		c := ctx.Value(callerKey{}).(Caller)
		if greeter, ok := c.(Greeter); ok {
			if err := greeter.Greet(clientName(request)); err != nil {
				return nil, rpcError(err)
			}
		}
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil {
			// The SDK must see a tool that it knows, and completes the result for the client's revision.
			ctx, call.Params.Name = context.WithValue(ctx, toolKey{}, call.Params.Name), Instructions.Name
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			result.Instructions = c.Brief().Prompt
		case *mcp.DiscoverResult:
			result.Instructions = c.Brief().Prompt
		case *mcp.ListToolsResult:
			for _, tool := range c.Brief().Tools {
				result.Tools = append(result.Tools, mcpTool(tool))
			}
		}
		return result, nil
	}
}

func clientName(request mcp.Request) string {
	var client *mcp.Implementation
	if first, ok := request.GetParams().(*mcp.InitializeParams); ok && first != nil {
		client = first.ClientInfo
	} else if later, ok := request.(interface{ ClientInfo() *mcp.Implementation }); ok {
		client = later.ClientInfo()
	}
	if client == nil {
		return ""
	}
	return client.Name
}

func rpcError(err error) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: Failure(err).Message}
}

func callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c, tool := ctx.Value(callerKey{}).(Caller), ctx.Value(toolKey{}).(string)
	if tool == Instructions.Name {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: c.Brief().Prompt}}}, nil
	}
	reply, err := c.Call(tool, withoutClientFields(request.Params.Arguments))
	if err != nil {
		return nil, rpcError(err)
	}
	_, refused := reply.Result.(world.Refusal)
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(reply.JSON)}}, StructuredContent: reply.JSON, IsError: refused}, nil
}

// withoutClientFields removes what n8n adds to every call, which the model did
// not write and cannot mend: the call's id, and the fields of the chat message.
func withoutClientFields(arguments []byte) []byte {
	if !gjson.GetBytes(arguments, "toolCallId").Exists() {
		return arguments
	}
	fields := []string{"toolCallId", "sessionId", "chatInput"}
	if gjson.GetBytes(arguments, "action").Str == "sendMessage" {
		fields = append(fields, "action")
	}
	for _, field := range fields {
		if rest, err := sjson.DeleteBytes(arguments, field); err == nil {
			arguments = rest
		}
	}
	return arguments
}
