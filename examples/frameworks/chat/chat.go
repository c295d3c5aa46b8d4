// Package chat is the part of the wiring that every framework needs: what one
// conversation has been told, and the way into and out of a tool. Copy it along
// with the folder of your framework.
package chat

import (
	"context"
	"errors"
	"slices"
	"sync"

	projectctx "github.com/situate-dev/situate/context"
)

// Allow lists, by tool name, the secrets that a tool may be given. Any other tool gets none.
type Allow map[string][]string

// Chat is one conversation. It is safe for concurrent use.
type Chat struct {
	First *projectctx.Turn // frozen: its Text is the system prompt to the end

	builder *projectctx.ContextBuilder
	allow   Allow

	mu      sync.Mutex
	request projectctx.Request
	told    projectctx.Checkpoint
	notes   []note // the news that WithNews has sent
	seen    int    // the length of the history that WithNews last had
}

type note struct {
	after int // how many of the host's messages come before it
	text  string
}

// Start builds the first turn of a conversation.
func Start(ctx context.Context, b *projectctx.ContextBuilder, req projectctx.Request, allow Allow) (*Chat, error) {
	first, err := b.Build(ctx, req)
	if err != nil {
		return nil, err
	}
	return &Chat{First: first, builder: b, allow: allow, request: req, told: first.Checkpoint()}, nil
}

// WorkOn sets the paths whose rules the next news brings. A tool may call it.
func (c *Chat) WorkOn(paths ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.request.Paths = slices.Clone(paths)
}

// News returns what has changed since the last news, which is usually "". The
// caller must add it to the history, since it is told only once.
func (c *Chat) News(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.news(ctx)
}

func (c *Chat) news(ctx context.Context) (string, error) {
	turn, err := c.builder.Build(ctx, c.request)
	if err != nil {
		return "", err
	}
	news, err := turn.Since(c.told)
	if errors.Is(err, projectctx.ErrStaleCheckpoint) {
		news = "This replaces all earlier project context.\n\n" + turn.Text()
	} else if err != nil {
		return "", err
	}
	c.told = turn.CheckpointAfter(c.told)
	return news, nil
}

// WithNews is News for a framework whose history keeps nothing that a hook adds.
// It returns a copy of history with the latest news at the end and all earlier
// news where it was before, so that each request is a prefix of the next.
func WithNews[M any](ctx context.Context, c *Chat, history []M, message func(text string) M) ([]M, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(history) < c.seen { // compacted or rewound: the old places mean nothing
		c.told, c.notes = c.First.Checkpoint(), nil
	}
	c.seen = len(history)
	news, err := c.news(ctx)
	if err != nil {
		return nil, err
	}
	if news != "" {
		c.notes = append(c.notes, note{len(history), news})
	}
	history = slices.Clone(history)
	for i, n := range c.notes {
		history = slices.Insert(history, n.after+i, message(n.text))
	}
	return history, nil
}
