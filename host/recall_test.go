package host_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/host/memory"
)

type brokenEmbedder struct{}

func (brokenEmbedder) Model() string { return "m" }

func (brokenEmbedder) Embed(context.Context, []string) ([][]float32, error) {
	return nil, errors.New("alpha-secret has no credit")
}

func TestATurnSaysWhatRecallLeftOut(t *testing.T) {
	ctx := t.Context()
	h := fixture{must(host.Open(ctx, t.TempDir(), host.Options{Embedder: brokenEmbedder{}})), t}
	defer func() { require.NoError(t, h.Close()) }()
	dir := h.create("alpha").Dir
	require.NoError(t, h.SetSecret(ctx, "alpha", "KEY", "alpha-secret"))
	write(t, dir, files{".a0proj/knowledge/a.pdf": "", ".a0proj/knowledge/refunds.md": "Refunds take a week."})
	for i := range 30 {
		write(t, dir, files{fmt.Sprintf(".a0proj/knowledge/p%d.png", i): "\x00"})
	}
	chat := h.chatIn("alpha")

	turn := must(h.Turn(ctx, chat, aboutRefunds))
	assert.Contains(t, turn.Volatile(), "a week")
	assert.Contains(t, turn.Volatile(), "a.pdf: PDF files are not indexed")
	assert.Contains(t, turn.Volatile(), "26 more knowledge files")
	assert.Contains(t, fmt.Sprint(turn.Diagnostics()), "§§secret(KEY) has no credit")

	tight := must(h.Turn(ctx, chat, host.TurnOptions{Message: aboutRefunds.Message, RecallTokens: 10}))
	assert.Contains(t, fmt.Sprint(tight.Diagnostics()), "1 of 1 recalled texts were cut or left out")

	omitted := must(h.Turn(ctx, chat, host.TurnOptions{Message: aboutRefunds.Message, Omit: []string{host.SectionRecall}}))
	assert.Equal(t, h.turn(chat).Diagnostics(), omitted.Diagnostics())
}

func TestAnOrphanKeepsNoSecretOfItsProject(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	h.create("alpha")
	must(must(h.Memory().Open(ctx, memory.Scope{Project: "alpha"})).Remember(ctx, memory.Note{Text: "Log in with swordfish."}))
	require.NoError(t, h.SetSecret(ctx, "alpha", "KEY", "swordfish"))
	must(h.DeleteProject(ctx, "alpha", host.DeleteOptions{}))
	var exported strings.Builder
	require.NoError(t, h.Memory().ExportOrphan(ctx, &exported, must(h.Memory().Orphans(ctx))[0]))
	assert.Contains(t, exported.String(), "Log in with §§secret(KEY).")
}
