package scripted

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/examples/frameworks/internal/demo"
)

// Tool is the body of a tool.
type Tool func(token string) (string, error)

// Agent wires a framework to the model at url, with tool as both Deploy and
// Search. What it returns runs the agent loop on the user's next message.
type Agent func(t *testing.T, c *projectctx.Conversation, url string, tool Tool) (ask func(task string) error)

// Promises tests what must hold for every framework.
func Promises(t *testing.T, agent Agent) {
	deploy := Step{{Deploy, Placeholder}}
	play := func(t *testing.T, p Project, tool Tool, steps ...Step) ([]Request, error) {
		model := NewModel(t, steps...)
		err := agent(t, p.Chat(), model.URL, tool)("Ship it.")
		return model.Requests(), err
	}

	t.Run("the tool gets the value and the model does not", func(t *testing.T) {
		var got []string
		requests, err := play(t, NewProject(t), func(token string) (string, error) {
			got = append(got, token)
			return Echo(token) + " tk", nil // ends as the secret begins, which a stream holds back
		}, deploy)
		require.NoError(t, err)
		assert.Equal(t, []string{Secret}, got)
		require.Len(t, requests, 2)
		assert.Contains(t, requests[0].String(), Rule)
		assert.Contains(t, requests[0].String(), "Ship it.")
		assert.Contains(t, requests[1].String(), "plain §§secret(API_TOKEN")
		assert.Contains(t, requests[1].String(), "hex §§secret(API_TOKEN:hex). tk")
	})

	t.Run("a placeholder that a tool reads is not written back as the value", func(t *testing.T) {
		requests, err := play(t, NewProject(t), func(string) (string, error) { return "key: " + Placeholder, nil }, deploy)
		require.NoError(t, err)
		require.Len(t, requests, 2)
		assert.Contains(t, requests[1].last(), "key: §§secret(!API_TOKEN)")
	})

	t.Run("a name that is not allowed is an error that the model can mend", func(t *testing.T) {
		var got []string
		requests, err := play(t, NewProject(t), func(token string) (string, error) {
			got = append(got, token)
			return "ok", nil
		}, Step{{Search, Placeholder}}, Step{{Deploy, "§§secret(TOKEN)"}}, deploy)
		require.NoError(t, err)
		assert.Equal(t, []string{Secret}, got, "only the last call runs")
		require.Len(t, requests, 4)
		assert.Regexp(t, "the tool was not run.*API_TOKEN", requests[1].last())
		assert.Regexp(t, "the tool was not run.*[^_]TOKEN.*API_TOKEN", requests[2].last(), "it names what is allowed")
	})

	for name, tool := range map[string]Tool{
		"an error is masked": func(token string) (string, error) { return "", errors.New(Echo(token)) },
		"a panic is masked":  func(token string) (string, error) { panic(Echo(token)) },
	} {
		t.Run(name, func(t *testing.T) {
			// Some frameworks give it to the model, and others end the run with it.
			requests, err := play(t, NewProject(t), tool, deploy)
			report := fmt.Sprintf("%s %+v", requests, err)
			assert.Contains(t, report, "plain "+Placeholder)
			NoLeak(t, report)
		})
	}

	t.Run("a secret that the tool has just saved is masked", func(t *testing.T) {
		p := NewProject(t)
		p.Write(SecretsFile, "")
		requests, err := play(t, p, func(string) (string, error) {
			p.Write(SecretsFile, "API_TOKEN='"+Secret+"'\n")
			return Echo(Secret), nil
		}, Step{{Search, "new"}})
		require.NoError(t, err)
		require.Len(t, requests, 2)
		assert.Contains(t, requests[1].String(), "plain §§secret(API_TOKEN")
	})

	t.Run("an edited rule arrives at once and each request extends the last", func(t *testing.T) {
		const midRun, betweenRuns = "Never deploy on Friday.", "Tag every release."
		p := NewProject(t)
		model := NewModel(t, deploy, Step{{Search, "a"}, {Search, "b"}, deploy[0]}, nil, deploy)
		var edited atomic.Bool
		ask := agent(t, p.Chat(), model.URL, func(string) (string, error) {
			if !edited.Swap(true) {
				p.Write("AGENTS.md", midRun)
			}
			return "ok", nil
		})
		require.NoError(t, ask("Ship it."))
		p.Write("AGENTS.md", betweenRuns)
		require.NoError(t, ask("Again."))

		requests := model.Requests()
		require.Len(t, requests, 5)
		assert.Contains(t, requests[1].last(), midRun)
		for _, rule := range []string{Rule, midRun, betweenRuns} {
			assert.Equal(t, 1, strings.Count(requests[4].String(), rule), rule)
		}
		for i, next := range requests[1:] {
			require.Greater(t, len(next.Messages), len(requests[i].Messages))
			next.Messages = next.Messages[:len(requests[i].Messages)]
			assert.Equal(t, requests[i].String(), next.String(), "request %d", i)
		}
	})
}

func (r Request) last() string { return string(r.Messages[len(r.Messages)-1]) }

// API starts a server that wants the secret and echoes it, and returns the flags
// that give a program this server and a project.
func API(t *testing.T) []string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/me", r.URL.Path)
		assert.Equal(t, "Bearer "+Secret, r.Header.Get("Authorization"))
		fmt.Fprint(w, "welcome, "+r.Header.Get("Authorization"))
	}))
	t.Cleanup(api.Close)
	return []string{"-dir", NewProject(t).Dir, "-api", api.URL, "-allow", "API_TOKEN"}
}

// Program tests a program from its command line to its output.
func Program(t *testing.T, program demo.Program) {
	model, flags := NewModel(t, Step{{demo.ToolName, Placeholder}}), API(t)
	var out strings.Builder
	require.ErrorContains(t, demo.Run(t.Context(), program, flags, "", &out), "give -url")

	args := slices.Concat(flags, []string{"-url", model.URL, "-model", "scripted", "Who is", Secret})
	require.NoError(t, demo.Run(t.Context(), program, args, "made-up-key", &out))
	assert.Equal(t, Answer+"\n", out.String())
	requests := model.Requests()
	require.Len(t, requests, 2)
	assert.Contains(t, requests[0].String(), Rule)
	assert.Contains(t, requests[0].last(), "Who is "+Placeholder)
	assert.Contains(t, requests[1].last(), "welcome, Bearer "+Placeholder)
}
