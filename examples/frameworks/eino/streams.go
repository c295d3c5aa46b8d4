package main

import (
	"context"
	"errors"
	"io"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	"github.com/situate-dev/situate/examples/frameworks/chat"
)

func (m *middleware) WrapStreamableToolCall(_ context.Context, next adk.StreamableToolCallEndpoint, t *adk.ToolContext) (adk.StreamableToolCallEndpoint, error) {
	return func(ctx context.Context, args string, opts ...tool.Option) (*schema.StreamReader[string], error) {
		out, vault, err := chat.Call(ctx, m.chat, t.Name, []byte(args), func(args []byte) (*schema.StreamReader[string], error) {
			return next(ctx, string(args), opts...)
		})
		if errors.Is(err, chat.ErrRefused) {
			return schema.StreamReaderFromArray([]string{vault.Mask(err.Error())}), nil
		} else if err != nil {
			return nil, maskError(vault, err)
		}
		text := vault.Stream() // a value may straddle chunks
		return schema.StreamReaderWithConvert(out, func(chunk string) (string, error) { return text.Push(chunk), nil },
			schema.WithOnEOF(func() (any, error) { return text.Flush(), nil }),
			schema.WithErrWrapper(func(err error) error { return maskError(vault, err) })), nil
	}, nil
}

func (m *middleware) WrapEnhancedStreamableToolCall(_ context.Context, next adk.EnhancedStreamableToolCallEndpoint, t *adk.ToolContext) (adk.EnhancedStreamableToolCallEndpoint, error) {
	return func(ctx context.Context, args *schema.ToolArgument, opts ...tool.Option) (*schema.StreamReader[*schema.ToolResult], error) {
		out, vault, err := chat.Call(ctx, m.chat, t.Name, []byte(args.Text), func(args []byte) (*schema.StreamReader[*schema.ToolResult], error) {
			return next(ctx, &schema.ToolArgument{Text: string(args)}, opts...)
		})
		if errors.Is(err, chat.ErrRefused) {
			return schema.StreamReaderFromArray([]*schema.ToolResult{textResult(vault.Mask(err.Error()))}), nil
		} else if err != nil {
			return nil, maskError(vault, err)
		}
		text := vault.Stream()
		return schema.StreamReaderWithConvert(out, func(chunk *schema.ToolResult) (*schema.ToolResult, error) {
			if chunk == nil {
				return nil, schema.ErrNoValue
			}
			masked := new(schema.ToolResult)
			for _, part := range chunk.Parts {
				delta := part.Text
				part.Text = "" // the stream masks the text, and Masked the rest
				if part, err = chat.Masked(vault, part); err != nil {
					return nil, err
				}
				part.Text = text.Push(delta)
				masked.Parts = append(masked.Parts, part)
			}
			return masked, nil
		}, schema.WithOnEOF(func() (any, error) {
			if rest := text.Flush(); rest != "" {
				return textResult(rest), nil
			}
			return nil, io.EOF
		}), schema.WithErrWrapper(func(err error) error { return maskError(vault, err) })), nil
	}, nil
}
