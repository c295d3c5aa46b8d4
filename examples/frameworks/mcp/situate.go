package main

import (
	"context"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/situate-dev/situate/examples/frameworks/chat"
)

// newServer returns a situated server. It is for one client, as a chat is.
func newServer(c *chat.Chat, name string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: name}, &mcp.ServerOptions{Instructions: c.First.Text()})
	server.AddReceivingMiddleware(guardTools(c))
	server.AddSendingMiddleware(maskSent(c))
	return server
}

func guardTools(c *chat.Chat) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			call, ok := req.(*mcp.CallToolRequest)
			if !ok {
				return next(ctx, method, req)
			}
			out, vault, err := chat.Call(ctx, c, call.Params.Name, call.Params.Arguments, func(args []byte) (mcp.Result, error) {
				params := *call.Params
				params.Arguments = args
				return next(ctx, method, &mcp.CallToolRequest{Session: call.Session, Params: &params, Extra: call.Extra})
			})
			result, _ := out.(*mcp.CallToolResult)
			if errors.Is(err, chat.ErrRefused) { // a client may keep a protocol error from its model
				result = errorResult(vault.MaskError(err))
			} else if err != nil || result == nil {
				return nil, maskError(vault, err)
			} else if result, err = maskResult(vault, result); err != nil {
				result = errorResult(err)
			}
			if result.NeedsInput() { // it has no content, and the call will come again
				return result, nil
			}
			news, err := c.News(ctx) // a server has no other way into the history
			if news != "" {
				result.Content = append(slices.Clip(result.Content), &mcp.TextContent{Text: news})
			}
			return result, err
		}
	}
}

func errorResult(err error) *mcp.CallToolResult {
	result := new(mcp.CallToolResult)
	result.SetError(err)
	return result
}
