package host_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/host"
)

func next(t *testing.T, notices <-chan host.Notice) (notice host.Notice, open bool) {
	t.Helper()
	select {
	case notice, open = <-notices:
	case <-time.After(20 * time.Second):
		t.Fatal("no notice")
	}
	return notice, open
}

func TestSubscribersHearOfEachKindOfChange(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	p := h.register("app", files{".apc/project.json": "{}", ".apc/skills/ship.md": "Ship.", "AGENTS.md": "One."})
	other := openHost(t, h.Home())
	for name, change := range map[string]func(){
		"AGENTS.md":    func() { write(t, p.Dir, files{"AGENTS.md": "Two."}) },
		"an include":   func() { write(t, p.Dir, files{"a/b.promptinclude.md": "Test first."}) },
		"a skill":      func() { write(t, p.Dir, files{".apc/skills/ship.md": "Ship.\n\nWith care."}) },
		"another host": func() { must(other.EditProject(ctx, "app", server("db", "x"))) },
		"a secret":     func() { require.NoError(t, other.SetSecret(ctx, "app", "A", "value")) },
		"trust":        func() { require.NoError(t, other.ApproveAll(ctx, "app")) },
	} {
		t.Run(name, func(t *testing.T) {
			notices := must(h.Subscribe(t.Context(), "app"))
			change()
			notice, _ := next(t, notices)
			assert.Equal(t, host.Notice{Project: "app"}, notice)
		})
	}
	notices := must(h.Subscribe(ctx, "app"))
	require.NoError(t, os.Rename(p.Dir, p.Dir+"-away"))
	for notice, _ := next(t, notices); notice.Err == nil; { // a look may straddle the rename
		notice, _ = next(t, notices)
	}
}

func TestSubscribersHearNothingOfTheRest(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	p := h.register("app", files{"AGENTS.md": "One."})
	notices := must(h.Subscribe(ctx, "app"))
	h.turn(h.chatIn("app"))
	write(t, p.Dir, files{"main.go": "package main"})
	h.create("other", instructions("x"))
	time.Sleep(30 * time.Millisecond) // several polls
	must(h.DeleteProject(ctx, "app", host.DeleteOptions{}))
	notice, _ := next(t, notices)
	assert.Equal(t, host.Notice{Project: "app", Deleted: true}, notice)
	_, open := next(t, notices)
	assert.False(t, open)
}

func TestASubscriptionEnds(t *testing.T) {
	h := newHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	first, second := must(h.Subscribe(ctx, "default")), must(h.Subscribe(t.Context(), "default"))
	cancel()
	_, open := next(t, first)
	assert.False(t, open)
	require.NoError(t, h.Close())
	_, open = next(t, second)
	assert.False(t, open)
	_, err := h.Subscribe(t.Context(), "default")
	require.Error(t, err)
}
