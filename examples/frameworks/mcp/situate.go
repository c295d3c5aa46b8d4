package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/secrets"
)

// newServer returns a situated server. It is for one client, as a conversation is.
func newServer(c *projectctx.Conversation, name string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: name}, &mcp.ServerOptions{Instructions: c.First().Text()})
	server.AddReceivingMiddleware(guardTools(c))
	server.AddSendingMiddleware(maskSent(c))
	return server
}

func guardTools(c *projectctx.Conversation) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			call, ok := req.(*mcp.CallToolRequest)
			if !ok {
				return next(ctx, method, req)
			}
			out, err := projectctx.CallTool(ctx, c, call.Params.Name, call.Params.Arguments, secrets.MaskResultValue, func(args json.RawMessage) (mcp.Result, error) {
				params := *call.Params
				params.Arguments = args
				return next(ctx, method, &mcp.CallToolRequest{Session: call.Session, Params: &params, Extra: call.Extra})
			})
			result, _ := out.(*mcp.CallToolResult)
			if _, protocol := errors.AsType[*jsonrpc.Error](err); err != nil && !protocol { // a client may keep an error from its model
				result = new(mcp.CallToolResult)
				result.SetError(err)
			} else if result == nil || result.NeedsInput() { // then the call will come again
				return out, err
			}
			news, err := c.News(ctx) // a server has no other way into the history
			if news != "" {
				result = new(*result) // a tool may return the same one again
				result.Content = append(slices.Clip(result.Content), &mcp.TextContent{Text: news})
			}
			return result, err
		}
	}
}

// maskSent masks what a tool sends while it runs, such as progress and logs.
func maskSent(c *projectctx.Conversation) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			vault, err := c.Secrets(ctx)
			if err != nil {
				return nil, err
			}
			params, err := secrets.MaskResultValue(vault, req.GetParams())
			if err != nil {
				return nil, err
			}
			return next(ctx, method, &mcp.ServerRequest[mcp.Params]{Session: req.GetSession().(*mcp.ServerSession), Params: params})
		}
	}
}
