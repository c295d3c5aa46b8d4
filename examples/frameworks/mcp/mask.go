package main

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/situate-dev/situate/examples/frameworks/chat"
	"github.com/situate-dev/situate/secrets"
)

// maskResult returns a masked copy: content of every kind, structured content and _meta.
func maskResult(vault *secrets.Vault, result *mcp.CallToolResult) (*mcp.CallToolResult, error) {
	rest := *result
	rest.StructuredContent = nil // masked apart, since the SDK would decode its numbers as float64
	masked, err := chat.Masked(vault, &rest)
	if err != nil {
		return nil, err
	}
	masked.StructuredContent, err = chat.Masked(vault, result.StructuredContent)
	return masked, err
}

// maskError keeps the code and data of a protocol error, which MaskError alone would hide.
func maskError(vault *secrets.Vault, err error) error {
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
		data, _ := vault.MaskJSON(wire.Data) // nil unless it is JSON
		return &jsonrpc.Error{Code: wire.Code, Message: vault.Mask(err.Error()), Data: data}
	}
	return vault.MaskError(err)
}

// maskSent masks what a tool sends while it runs, such as progress and logs.
func maskSent(c *chat.Chat) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			vault, err := c.Secrets(ctx)
			if err != nil {
				return nil, err
			}
			params, err := chat.Masked(vault, req.GetParams())
			if err != nil {
				return nil, err
			}
			return next(ctx, method, &mcp.ServerRequest[mcp.Params]{Session: req.GetSession().(*mcp.ServerSession), Params: params})
		}
	}
}
