package main

import (
	"context"

	"charm.land/fantasy"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/secrets"
)

// situated returns the options of an agent with this instruction and these tools.
func situated(c *projectctx.Conversation, instruction string, tools ...fantasy.AgentTool) []fantasy.AgentOption {
	guarded := make([]fantasy.AgentTool, len(tools))
	for i, tool := range tools {
		guarded[i] = guardedTool{tool, c}
	}
	return []fantasy.AgentOption{
		// Never as a step's System, which overwrites message 0 whatever its role.
		fantasy.WithSystemPrompt(instruction + "\n\n" + c.First().Text()),
		fantasy.WithTools(guarded...),
		// What a step adds to Messages is gone by the next one, so WithNews puts it back.
		fantasy.WithPrepareStep(func(ctx context.Context, step fantasy.PrepareStepFunctionOptions) (context.Context, fantasy.PrepareStepResult, error) {
			messages, err := projectctx.WithNews(ctx, c, step.Messages, func(news string) fantasy.Message { return fantasy.NewUserMessage(news) })
			return ctx, fantasy.PrepareStepResult{Messages: messages}, err
		}),
	}
}

type guardedTool struct {
	fantasy.AgentTool
	chat *projectctx.Conversation
}

func (t guardedTool) Run(ctx context.Context, call fantasy.ToolCall) (fantasy.ToolResponse, error) {
	out, err := projectctx.CallTool(ctx, t.chat, call.Name, call.Input, secrets.MaskResultValue, func(args string) (fantasy.ToolResponse, error) {
		return t.AgentTool.Run(ctx, fantasy.ToolCall{ID: call.ID, Name: call.Name, Input: args})
	})
	if err != nil { // as an error it would end the run, and Generate would not say why
		return fantasy.NewTextErrorResponse(err.Error()), nil
	}
	return out, nil
}
