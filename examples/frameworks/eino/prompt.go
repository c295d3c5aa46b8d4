package main

import (
	"context"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/schema"

	"github.com/situate-dev/situate/examples/frameworks/chat"
)

// middleware situates an agent. Put it last in Handlers, so that the others see
// placeholders and masked results.
type middleware struct {
	adk.BaseChatModelAgentMiddleware
	chat *chat.Chat
}

const ours = "situate" // the key in Extra that marks the messages added here

// BeforeModelRewriteState supplies the prompt as a message. As the Instruction it
// would be a template whenever the run has session values, and a brace in a rule
// would end the run or be replaced.
func (m *middleware) BeforeModelRewriteState(ctx context.Context, state *adk.ChatModelAgentState, _ *adk.ModelContext) (context.Context, *adk.ChatModelAgentState, error) {
	// The state keeps our messages within a run, and the host's history never has them.
	history := slices.DeleteFunc(slices.Clone(state.Messages), func(msg adk.Message) bool { return msg.Extra[ours] != nil })
	messages, err := chat.WithNews(ctx, m.chat, history, func(news string) adk.Message { return marked(schema.User, news) })
	if err != nil {
		return ctx, nil, err
	}
	afterInstruction := max(0, slices.IndexFunc(messages, func(msg adk.Message) bool { return msg.Role != schema.System }))
	state.Messages = slices.Insert(messages, afterInstruction, marked(schema.System, m.chat.First.Text()))
	return ctx, state, nil
}

func marked(role schema.RoleType, text string) adk.Message {
	return &schema.Message{Role: role, Content: text, Extra: map[string]any{ours: true}}
}
