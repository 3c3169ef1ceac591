package routes

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ordered reads nothing while a request is unanswered. Left to itself the SDK
// plays a model's parallel calls in any order, and drops those that are in
// hand when its input ends.
type ordered struct{ mcp.Transport }

func (o ordered) Connect(ctx context.Context) (mcp.Connection, error) {
	conn, err := o.Transport.Connect(ctx)
	return &orderedConnection{Connection: conn}, err
}

type orderedConnection struct {
	mcp.Connection
	answered chan struct{} // of the last request; only the reader uses it
	pending  sync.Map      // of answered channels, by request id
}

func (c *orderedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	if c.answered != nil {
		<-c.answered
	}
	message, err := c.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.answered = make(chan struct{})
		c.pending.Store(request.ID, c.answered)
	}
	return message, err
}

func (c *orderedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer c.release(response.ID)
	}
	return c.Connection.Write(ctx, message)
}

func (c *orderedConnection) Close() error {
	c.pending.Range(func(id, _ any) bool {
		c.release(id)
		return true
	})
	return c.Connection.Close()
}

func (c *orderedConnection) release(id any) {
	if answered, ok := c.pending.LoadAndDelete(id); ok {
		close(answered.(chan struct{}))
	}
}
