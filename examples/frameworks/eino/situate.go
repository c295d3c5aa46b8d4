package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/secrets"
)

// middleware situates an agent. Put it last in Handlers, so that the others see
// placeholders and masked results.
type middleware struct {
	adk.BaseChatModelAgentMiddleware
	chat *projectctx.Conversation
}

// BeforeModelRewriteState supplies the prompt as a message. As the Instruction it
// would be a template whenever the run has session values, and a brace in a rule
// would end the run or be replaced.
func (m *middleware) BeforeModelRewriteState(ctx context.Context, state *adk.ChatModelAgentState, _ *adk.ModelContext) (context.Context, *adk.ChatModelAgentState, error) {
	ours := func(role schema.RoleType, text string) adk.Message {
		return &schema.Message{Role: role, Content: text, Extra: map[string]any{"situate": true}}
	}
	// The state keeps our messages within a run, and the host's history never has them.
	history := slices.DeleteFunc(slices.Clone(state.Messages), func(msg adk.Message) bool { return msg.Extra["situate"] != nil })
	messages, err := projectctx.WithNews(ctx, m.chat, history, func(news string) adk.Message { return ours(schema.User, news) })
	afterInstruction := max(0, slices.IndexFunc(messages, func(msg adk.Message) bool { return msg.Role != schema.System }))
	state.Messages = slices.Insert(messages, afterInstruction, ours(schema.System, m.chat.First().Text()))
	return ctx, state, err
}

// Each of the four wrappers fires only for its own kind of tool.

func (m *middleware) WrapInvokableToolCall(_ context.Context, next adk.InvokableToolCallEndpoint, t *adk.ToolContext) (adk.InvokableToolCallEndpoint, error) {
	return guard(m.chat, t.Name, next, asIs, asIs, secrets.MaskResultValue, asIs), nil
}

func (m *middleware) WrapStreamableToolCall(_ context.Context, next adk.StreamableToolCallEndpoint, t *adk.ToolContext) (adk.StreamableToolCallEndpoint, error) {
	return guard(m.chat, t.Name, next, asIs, asIs, maskTexts, streamOf(asIs)), nil
}

func (m *middleware) WrapEnhancedInvokableToolCall(_ context.Context, next adk.EnhancedInvokableToolCallEndpoint, t *adk.ToolContext) (adk.EnhancedInvokableToolCallEndpoint, error) {
	return guard(m.chat, t.Name, next, argumentText, textArgument, secrets.MaskResultValue, textResult), nil
}

func (m *middleware) WrapEnhancedStreamableToolCall(_ context.Context, next adk.EnhancedStreamableToolCallEndpoint, t *adk.ToolContext) (adk.EnhancedStreamableToolCallEndpoint, error) {
	return guard(m.chat, t.Name, next, argumentText, textArgument, maskResults, streamOf(textResult)), nil
}

type endpoint[Args, T any] = func(context.Context, Args, ...tool.Option) (T, error)

// guard reveals and masks, given how a kind of tool's arguments turn into text and
// back. It makes a refusal a result, since an error would end the run.
func guard[Args, T any](c *projectctx.Conversation, name string, next endpoint[Args, T], textOf func(Args) string, argsOf func(string) Args,
	mask func(*secrets.Vault, T) (T, error), result func(string) T,
) endpoint[Args, T] {
	return func(ctx context.Context, args Args, opts ...tool.Option) (T, error) {
		out, err := projectctx.CallTool(ctx, c, name, textOf(args), mask, func(text string) (T, error) { return next(ctx, argsOf(text), opts...) })
		if errors.Is(err, projectctx.ErrToolNotRun) {
			return result(err.Error()), nil
		}
		return out, err
	}
}

func asIs(text string) string                       { return text }
func argumentText(args *schema.ToolArgument) string { return args.Text }
func textArgument(text string) *schema.ToolArgument { return &schema.ToolArgument{Text: text} }

func textResult(text string) *schema.ToolResult {
	if text == "" { // some providers refuse an empty part
		return &schema.ToolResult{}
	}
	return &schema.ToolResult{Parts: []schema.ToolOutputPart{{Type: schema.ToolPartTypeText, Text: text}}}
}

func streamOf[T any](chunk func(string) T) func(string) *schema.StreamReader[T] {
	return func(text string) *schema.StreamReader[T] { return schema.StreamReaderFromArray([]T{chunk(text)}) }
}

func maskTexts(vault *secrets.Vault, in *schema.StreamReader[string]) (*schema.StreamReader[string], error) {
	text := vault.ResultStream() // a value may straddle chunks
	return schema.StreamReaderWithConvert(in, func(chunk string) (string, error) { return text.Push(chunk), nil },
		schema.WithOnEOF(func() (any, error) { return text.Flush(), nil }), schema.WithErrWrapper(vault.MaskError)), nil
}

func maskResults(vault *secrets.Vault, in *schema.StreamReader[*schema.ToolResult]) (*schema.StreamReader[*schema.ToolResult], error) {
	text := vault.ResultStream()
	return schema.StreamReaderWithConvert(in, func(chunk *schema.ToolResult) (*schema.ToolResult, error) {
		parts, err := projectctx.MaskParts(vault, text, cmp.Or(chunk, &schema.ToolResult{}).Parts, func(p *schema.ToolOutputPart) *string { return &p.Text })
		return &schema.ToolResult{Parts: parts}, err
	}, schema.WithOnEOF(func() (any, error) { return textResult(text.Flush()), nil }), schema.WithErrWrapper(vault.MaskError)), nil
}
