package main

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/secrets"
)

// system is a thread's System, which cannot change later. Chats in the same
// project share the cache up to the breakpoint.
func system(c *projectctx.Conversation) []anthropic.BetaTextBlockParam {
	blocks := []anthropic.BetaTextBlockParam{{Text: c.First().Stable(), CacheControl: anthropic.NewBetaCacheControlEphemeralParam()}}
	if volatile := c.First().Volatile(); volatile != "" { // the API refuses an empty block
		blocks = append(blocks, anthropic.BetaTextBlockParam{Text: volatile})
	}
	return blocks
}

type situatedThread struct {
	*anthropic.BetaMessageThread
	chat *projectctx.Conversation
	mu   sync.Mutex // tools run at the same time, and a thread has no lock
}

// tell stages the news. Call it before each message of the user's.
func (t *situatedThread) tell(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	news, err := t.chat.News(ctx)
	if news != "" {
		t.Append(anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock(news)))
	}
	return err
}

type guardedTool struct {
	anthropic.BetaTool
	thread *situatedThread
}

type blocks = []anthropic.BetaToolResultBlockParamContentUnion

func (t guardedTool) Execute(ctx context.Context, input json.RawMessage) (blocks, error) {
	out, err := projectctx.CallTool(ctx, t.thread.chat, t.Name(), input, secrets.MaskResultValue, func(args json.RawMessage) (blocks, error) {
		return t.BetaTool.Execute(ctx, args)
	})
	// No hook lies between the tools and the next request. The runner puts the
	// results ahead of what is staged here, and gives an error to the model.
	return out, errors.Join(err, t.thread.tell(ctx))
}
