package main

import (
	"context"
	"errors"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/situate-dev/situate/examples/frameworks/chat"
	"github.com/situate-dev/situate/secrets"
)

// Each wrapper fires only for its own kind of tool. The other two are in streams.go.

func (m *middleware) WrapInvokableToolCall(_ context.Context, next adk.InvokableToolCallEndpoint, t *adk.ToolContext) (adk.InvokableToolCallEndpoint, error) {
	return func(ctx context.Context, args string, opts ...tool.Option) (string, error) {
		out, vault, err := chat.Call(ctx, m.chat, t.Name, []byte(args), func(args []byte) (string, error) {
			return next(ctx, string(args), opts...)
		})
		if errors.Is(err, chat.ErrRefused) { // an error would end the run
			return vault.Mask(err.Error()), nil
		}
		return vault.MaskResult(out), maskError(vault, err)
	}, nil
}

func (m *middleware) WrapEnhancedInvokableToolCall(_ context.Context, next adk.EnhancedInvokableToolCallEndpoint, t *adk.ToolContext) (adk.EnhancedInvokableToolCallEndpoint, error) {
	return func(ctx context.Context, args *schema.ToolArgument, opts ...tool.Option) (*schema.ToolResult, error) {
		out, vault, err := chat.Call(ctx, m.chat, t.Name, []byte(args.Text), func(args []byte) (*schema.ToolResult, error) {
			return next(ctx, &schema.ToolArgument{Text: string(args)}, opts...)
		})
		if errors.Is(err, chat.ErrRefused) {
			return textResult(vault.Mask(err.Error())), nil
		} else if err != nil {
			return nil, maskError(vault, err)
		}
		return chat.Masked(vault, out)
	}, nil
}

func textResult(text string) *schema.ToolResult {
	return &schema.ToolResult{Parts: []schema.ToolOutputPart{{Type: schema.ToolPartTypeText, Text: text}}}
}

// maskError spares an interrupt, which is for the host and not the model: Eino
// finds it with errors.As, and that does not see through a masked error.
func maskError(vault *secrets.Vault, err error) error {
	if _, ok := compose.IsInterruptRerunError(err); ok {
		return err
	}
	return vault.MaskError(err)
}
