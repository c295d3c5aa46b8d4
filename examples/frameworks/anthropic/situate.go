package main

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/situate-dev/situate/examples/frameworks/chat"
)

// system is a thread's System, which cannot change later. Chats in the same
// project share the cache up to the breakpoint.
func system(c *chat.Chat) []anthropic.BetaTextBlockParam {
	blocks := []anthropic.BetaTextBlockParam{{Text: c.First.Stable(), CacheControl: anthropic.NewBetaCacheControlEphemeralParam()}}
	if volatile := c.First.Volatile(); volatile != "" { // the API refuses an empty block
		blocks = append(blocks, anthropic.BetaTextBlockParam{Text: volatile})
	}
	return blocks
}

type situatedThread struct {
	*anthropic.BetaMessageThread
	chat *chat.Chat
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
	out, vault, err := chat.Call(ctx, t.thread.chat, t.Name(), input, func(args []byte) (blocks, error) {
		return t.BetaTool.Execute(ctx, args)
	})
	// No hook lies between the tools and the next request. The runner puts the
	// results ahead of what is staged here.
	if err := errors.Join(err, t.thread.tell(ctx)); err != nil {
		return nil, vault.MaskError(err) // the runner gives it to the model
	}
	return chat.Masked(vault, out)
}
