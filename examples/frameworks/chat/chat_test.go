package chat_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/examples/frameworks/chat"
	"github.com/situate-dev/situate/examples/frameworks/internal/scripted"
	"github.com/situate-dev/situate/secrets"
)

func news(t *testing.T, c *chat.Chat) string {
	t.Helper()
	text, err := c.News(t.Context())
	require.NoError(t, err)
	return text
}

func TestAPathRuleIsToldOnceHoweverPathsAlternate(t *testing.T) {
	p := scripted.NewProject(t)
	p.Write("api/AGENTS.md", "Version every route.")
	c := p.Chat()
	assert.Empty(t, news(t, c))
	c.WorkOn("api/server.go")
	assert.Contains(t, news(t, c), "Version every route.")
	c.WorkOn("README.md")
	assert.Empty(t, news(t, c))
	c.WorkOn("api/server.go")
	assert.Empty(t, news(t, c))
}

func TestAStaleCheckpointSendsTheWholeText(t *testing.T) {
	p := scripted.NewProject(t)
	c := p.ChatWithin(400)
	// Each is told in its own news. Together, their names alone pass the budget.
	for i := range 60 {
		folder := fmt.Sprintf("services/billing-and-invoices-%d", i)
		p.Write(folder+"/AGENTS.md", "Round down.")
		c.WorkOn(folder)
		require.Contains(t, news(t, c), "Round down.")
	}
	require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, "services")))

	text := news(t, c)
	assert.True(t, strings.HasPrefix(text, "This replaces all earlier project context."), text)
	assert.Contains(t, text, scripted.Rule)
	assert.Empty(t, news(t, c), "the checkpoint is good again")
}

func TestNewsIsToldAgainAfterTheHistoryShrinks(t *testing.T) {
	p := scripted.NewProject(t)
	c := p.Chat()
	p.Write("AGENTS.md", "Use tabs.")
	with := func(history ...string) []string {
		messages, err := chat.WithNews(t.Context(), c, history, strings.Clone)
		require.NoError(t, err)
		return messages
	}
	first := with("a", "b", "c")
	require.Len(t, first, 4)
	assert.Contains(t, first[3], "Use tabs.")
	assert.Equal(t, []string{"a", "b", "c", first[3], "d"}, with("a", "b", "c", "d"))
	assert.Equal(t, []string{"summary", first[3]}, with("summary"))
}

func TestCallLeavesTheArgumentsAloneAndAcceptsNone(t *testing.T) {
	c := scripted.NewProject(t).Chat()
	echo := func(args []byte) (string, error) { return string(args), nil }
	args := []byte(`["` + scripted.Placeholder + `"]`)
	out, _, err := chat.Call(t.Context(), c, scripted.Deploy, args, echo)
	require.NoError(t, err)
	assert.JSONEq(t, fmt.Sprintf("[%q]", scripted.Secret), out)
	assert.Equal(t, `["`+scripted.Placeholder+`"]`, string(args))

	_, _, err = chat.Call(t.Context(), c, scripted.Deploy, nil, echo)
	require.NoError(t, err)
	_, _, err = chat.Call(t.Context(), c, scripted.Deploy, []byte(`{"cut`), echo)
	require.ErrorIs(t, err, chat.ErrRefused)
}

func TestAResultIsWithheldIfTheSecretsCannotBeRead(t *testing.T) {
	p := scripted.NewProject(t)
	out, _, err := chat.Call(t.Context(), p.Chat(), scripted.Deploy, nil, func([]byte) (string, error) {
		p.Write(scripted.SecretsFile, strings.Repeat("#", secrets.MaxFileSize+1))
		return "output", nil
	})
	require.Error(t, err)
	assert.Empty(t, out)
}

func TestMaskedCopiesOrWithholds(t *testing.T) {
	vault := secrets.New(map[string]string{"API_TOKEN": scripted.Secret})
	original := map[string]string{scripted.Secret: scripted.Secret}
	masked, err := chat.Masked[any](vault, original)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{scripted.Placeholder: scripted.Placeholder}, masked)
	assert.Equal(t, map[string]string{scripted.Secret: scripted.Secret}, original)

	data, err := chat.Masked(vault, []byte(scripted.Secret))
	require.ErrorContains(t, err, "withheld")
	assert.Nil(t, data)
}

func TestJSONInsideJSONIsMasked(t *testing.T) {
	vault, err := scripted.NewProject(t).Chat().Secrets(t.Context())
	require.NoError(t, err)
	body, err := json.Marshal(map[string]string{"token": scripted.Secret})
	require.NoError(t, err)
	result, err := json.Marshal(map[string]string{"body": string(body)})
	require.NoError(t, err)
	scripted.NoLeak(t, vault.MaskResult(string(result)))

	back, err := vault.AllowAll().Reveal(vault.MaskResult(string(body)))
	require.NoError(t, err)
	assert.Equal(t, string(body), back, "plain JSON can still be written back")
}
