package projectctx_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/context/contexttest"
	"github.com/situate-dev/situate/context/tokens"
	"github.com/situate-dev/situate/secrets"
)

func ExampleConversation() {
	ctx := context.Background()
	b, err := projectctx.NewBuilder(projectctx.Options{})
	if err != nil {
		panic(err)
	}
	defer b.Close() //nolint:errcheck // nothing is written

	c, err := b.StartConversation(ctx, projectctx.Request{
		FS:      fstest.MapFS{"api/AGENTS.md": {Data: []byte("Handlers return JSON.")}}, // or Dir: "/path/to/shop"
		Secrets: map[string]string{"DEPLOY_KEY": "k-12345678"},
	}, projectctx.ToolSecrets{"deploy": {"DEPLOY_KEY"}})
	if err != nil {
		panic(err)
	}
	_ = c.System() // the system prompt

	deploy := func(args string) (string, error) {
		fmt.Println("the tool gets", args)
		return "deployed with k-12345678", nil
	}
	// Around each tool:
	fmt.Println(projectctx.CallTool(ctx, c, "deploy", `{"path": "api", "key": "§§secret(DEPLOY_KEY)"}`, nil, deploy))

	// Before each request:
	news, err := c.News(ctx)
	if err != nil {
		panic(err)
	}
	fmt.Print(news)
	// Output:
	// the tool gets {"path": "api", "key": "k-12345678"}
	// deployed with §§secret(DEPLOY_KEY) <nil>
	// <ctx name="update">
	// Changes to the context follow. Each file, text or list shown replaces its earlier version; the rest stands.
	// </ctx>
	// <ctx name="path-rules">
	// Each file governs its own folder, or its globs. The deeper one wins.
	// <ctx-file path="api/AGENTS.md">
	// Handlers return JSON.
	// </ctx-file>
	// </ctx>
}

const secretsFile = ".a0proj/secrets.env"

// converse starts a conversation in files, which the test may then change.
func converse(t *testing.T, req projectctx.Request) (*projectctx.Conversation, fstest.MapFS) {
	files := contexttest.Archive(t, twoAreas+"-- "+secretsFile+" --\nKEY="+budgetSecret)
	req.FS = files
	c, err := builderCounting(t, nil).StartConversation(t.Context(), req, projectctx.ToolSecrets{"deploy": {"KEY"}})
	require.NoError(t, err)
	return c, files
}

func textFile(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func newsOf(t *testing.T, c *projectctx.Conversation, paths ...string) string {
	t.Helper()
	c.WorkOn(paths...)
	news, err := c.News(t.Context())
	require.NoError(t, err)
	return news
}

func TestAConversationTellsARuleOnce(t *testing.T) {
	c, _ := converse(t, projectctx.Request{Paths: []string{"web"}})
	assert.Contains(t, c.First().Text(), "No inline styles.")
	assert.Contains(t, newsOf(t, c, "api"), "Version every route.")
	for _, path := range []string{"web", "api", "README.md"} {
		assert.Empty(t, newsOf(t, c, path))
	}
}

func TestConcurrentNewsIsToldOnce(t *testing.T) {
	c, _ := converse(t, projectctx.Request{})
	var (
		group sync.WaitGroup
		all   [8]string
	)
	for i := range all {
		group.Go(func() {
			var err error
			c.WorkOn("api")
			all[i], err = c.News(t.Context())
			assert.NoError(t, err)
		})
	}
	group.Wait()
	assert.Equal(t, 1, strings.Count(fmt.Sprint(all), "Version every route."))
}

func TestAHostsConversationFollowsItToAnotherProject(t *testing.T) {
	b := builderCounting(t, nil)
	req, failure := projectctx.Request{FS: contexttest.Archive(t, twoAreas), ID: "one"}, error(nil)
	c, err := projectctx.NewConversation(
		t.Context(),
		func(ctx context.Context, paths []string) (*projectctx.Turn, error) {
			req.Paths = paths
			turn, err := b.Build(ctx, req)
			return turn, errors.Join(err, failure)
		},
		nil,
	)
	require.NoError(t, err)

	failure = io.ErrClosedPipe
	c.WorkOn("api")
	_, err = c.News(t.Context())
	require.ErrorIs(t, err, failure)
	failure = nil
	assert.Contains(t, newsOf(t, c, "api"), "Version every route.", "a failure loses no news")

	req = projectctx.Request{FS: fstest.MapFS{"AGENTS.md": textFile("Use tabs.")}, ID: "other"}
	news := newsOf(t, c)
	assert.Equal(t, "This replaces all earlier project context.\n\n"+turnOf(t, b, req).Text(), news)
	assert.Empty(t, newsOf(t, c))
}

func TestWithNewsKeepsItsPlaceUntilTheHistoryIsRewritten(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	with := func(history string) string {
		messages, err := projectctx.WithNews(t.Context(), c, strings.Fields(history), func(news string) string {
			return strings.TrimSpace(sentFile.FindStringSubmatch(news)[2])
		})
		require.NoError(t, err)
		return strings.Join(messages, " ")
	}
	assert.Equal(t, "a", with("a"))
	files["AGENTS.md"] = textFile("TABS")
	assert.Equal(t, "a b TABS", with("a b"))
	assert.Equal(t, "a b TABS", with("a b"), "a retry")
	files["AGENTS.md"] = textFile("SPACES")
	assert.Equal(t, "a b TABS c SPACES", with("a b c"))
	assert.Equal(t, "a b TABS c SPACES d", with("a b c d"))
	assert.Equal(t, "b c d e SPACES", with("b c d e"), "a window moved")
	assert.Equal(t, "summary SPACES", with("summary"))
	assert.Equal(t, "SPACES", with(""))
}

func TestTheWholeTextAsNewsIsWithinMaxTokens(t *testing.T) {
	b := builderCounting(t, nil)
	files := fstest.MapFS{"api/AGENTS.md": textFile(strings.Repeat("Version every route.\n", 300))}
	files["AGENTS.md"] = textFile(strings.Repeat("Use tabs.\n", 300))
	for budget := 50; budget < 400; budget += 7 {
		req := projectctx.Request{FS: files, Paths: []string{"api"}, MaxTokens: budget}
		c, err := projectctx.NewConversation(
			t.Context(),
			func(ctx context.Context, _ []string) (*projectctx.Turn, error) {
				return b.Build(ctx, req)
			},
			nil,
		)
		if _, small := errors.AsType[*projectctx.BudgetError](err); small && budget < 100 {
			continue
		}
		require.NoError(t, err)
		req.ID = "other"
		news := newsOf(t, c)
		assert.LessOrEqual(t, tokens.CL100K().Count(news), budget)
		assert.Contains(t, news, c.First().Stable())
		assert.True(t, budget < 100 || strings.HasPrefix(news, "This replaces"), budget)
		assert.LessOrEqual(t, tokens.CL100K().Count(newsOf(t, c)), budget, "what gave way")
		assert.Empty(t, newsOf(t, c), budget)
	}
}

func TestAConversationGoesOnMaskingARetiredValue(t *testing.T) {
	printed := func(c *projectctx.Conversation) string {
		out, err := projectctx.CallTool(
			t.Context(),
			c,
			"cat",
			"{}",
			secrets.MaskResultValue,
			func(string) (string, error) { return budgetSecret, nil },
		)
		require.NoError(t, err)
		return out
	}
	c, files := converse(t, projectctx.Request{})
	files[secretsFile], files["AGENTS.md"] = textFile("KEY=made-up-and-new"), textFile("It was "+budgetSecret)
	assert.Contains(t, newsOf(t, c), "It was §§secret(REDACTED:hidden)")
	assert.Equal(t, "§§secret(REDACTED:hidden)", printed(c))

	b, req := builderCounting(t, nil), projectctx.Request{Secrets: map[string]string{"KEY": budgetSecret}}
	c, err := projectctx.NewConversation(
		t.Context(),
		func(ctx context.Context, _ []string) (*projectctx.Turn, error) { return b.Build(ctx, req) },
		nil,
	)
	require.NoError(t, err)
	req.Secrets = nil
	assert.Equal(t, "§§secret(REDACTED:hidden)", printed(c))
}

func TestEveryPathSinceTheLastNewsCounts(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	c.WorkOn("api/a.go")
	c.WorkOn("web/b.ts")
	news := newsOf(t, c)
	assert.Contains(t, news, "Version every route.")
	assert.Contains(t, news, "No inline styles.")

	files["db/AGENTS.md"] = textFile("Never drop a column.")
	c.WorkOn("db/schema.sql")
	for i := range 3000 {
		c.WorkOn(fmt.Sprintf("api/%d.go", i))
	}
	assert.Contains(t, newsOf(t, c), "Never drop a column.", "more paths than a turn takes")
}

func TestTheModelHearsOfAChangeToARuleThatItHasMovedAwayFrom(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	newsOf(t, c, "api/a.go")
	newsOf(t, c, "web/b.ts")
	files["api/AGENTS.md"] = textFile("Version no route.")
	assert.Contains(t, newsOf(t, c, "web/b.ts"), "Version no route.")
}

func TestDeletingAnOfferedRuleRevokesNoOther(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	files[".claude/rules/safety.md"] = textFile("Never force-push.")
	files[".cursor/rules/db.mdc"] = textFile("---\ndescription: Migrations\n---\nNever drop a column.")
	newsOf(t, c)
	delete(files, ".cursor/rules/db.mdc")
	assert.Contains(t, newsOf(t, c), "no longer in force:\n- .cursor/rules/db.mdc (from the rules list)\n</ctx>")
}

func TestAfterACompactionTheNewsRestatesWhatStillApplies(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	c.Compacted()
	assert.Empty(t, newsOf(t, c), "the system prompt has it all")

	newsOf(t, c, "api/a.go")
	newsOf(t, c, "web/b.ts")
	files["AGENTS.md"] = textFile("Run all the tests.")
	delete(files, "web/AGENTS.md")
	newsOf(t, c)
	c.Compacted()
	model := readerOf(t, c.System()+newsOf(t, c))
	assert.Equal(t,
		[]string{"Routes are plural.\n", "Run all the tests.\n", "Version every route. @routes.md\n", "Wrap errors.\n"},
		model.rulesFor([]string{"api/a.go", "web/b.ts"}))
	assert.Empty(t, newsOf(t, c))
}

func TestACompactionLeavesOldRulesUntilTheAgentReturns(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	for i := range 30 {
		files[fmt.Sprintf("p%d/AGENTS.md", i)] = textFile(fmt.Sprintf("Rule %d.", i))
		newsOf(t, c, fmt.Sprintf("p%d/a.ts", i))
	}
	c.Compacted()
	news := newsOf(t, c)
	assert.Equal(t, 20, strings.Count(news, "<ctx-file"))
	assert.Contains(t, news, "Rule 29.")
	assert.NotContains(t, news, "no longer in force")
	assert.Contains(t, newsOf(t, c, "p0/a.ts"), "Rule 0.")
}

func TestAOneWordEditOfALongFileIsAShortUpdate(t *testing.T) {
	c, files := converse(t, projectctx.Request{})
	long := numberedRules("Root", 420)
	require.Greater(t, len(long), 15_000)
	files["AGENTS.md"] = textFile(long)
	model := readerOf(t, newsOf(t, c))

	edited := strings.Replace(long, "150", "150 (never)", 1)
	files["AGENTS.md"] = textFile(edited)
	news := newsOf(t, c)
	assert.Less(t, len(news), 700)
	model.read(t, news)
	assert.Equal(t, edited, model.files["AGENTS.md"].text)
}

func TestEachMessageBringsItsOwnFilesAndNoneTwice(t *testing.T) {
	files := contexttest.Archive(t, twoAreas+`
-- api/discount.go --
func ApplyDiscount() {}
-- api/invoice.go --
func PrintInvoice() {}
-- web/basket.ts --
function renderBasket() {}
`)
	req := projectctx.Request{
		FS:      files,
		Query:   "ApplyDiscount is wrong",
		Secrets: map[string]string{"KEY": budgetSecret},
	}
	c, err := builderCounting(t, nil).StartConversation(t.Context(), req, nil)
	require.NoError(t, err)
	assert.Contains(t, c.System(), "- api/discount.go: ApplyDiscount")
	assert.Empty(t, newsOf(t, c), "a suggestion is not withdrawn")
	say := func(text string) {
		masked, err := c.UserMessage(t.Context(), text+" "+budgetSecret)
		require.NoError(t, err)
		assert.Equal(t, text+" §§secret(KEY)", masked)
	}

	say("PrintInvoice leaves out what ApplyDiscount did")
	news := newsOf(t, c)
	assert.Contains(t, news, "- api/invoice.go: PrintInvoice")
	assert.NotContains(t, news, "discount.go")
	assert.Contains(t, news, "Best first. Those that were suggested before are left out, even if they fit better.\n")
	assert.NotContains(t, news, "no longer in force")
	assert.NotContains(t, news, "replaces its earlier version", "the first list still stands")
	assert.NotContains(t, news, "Version every route.", "the rules wait until the agent turns to a file")

	say("renderBasket must call PrintInvoice")
	c = resumed(t, c, req)
	news = newsOf(t, c)
	assert.Contains(t, news, "- web/basket.ts: renderBasket")
	assert.NotContains(t, news, "invoice.go")

	say("thanks, go on")
	assert.Empty(t, newsOf(t, c))
}

func TestASubAgentHasItsOwnConversation(t *testing.T) {
	files := contexttest.Archive(t, twoAreas+`
-- api/v2/AGENTS.md --
Answer in JSON.
-- .a0proj/agents/reviewer/agent.json --
{"title": "Reviewer", "description": "Reads diffs."}
-- `+secretsFile+` --
KEY=`+budgetSecret)
	req := projectctx.Request{Dir: contexttest.Dir(t, files)}
	c, err := builderCounting(t, nil).StartConversation(t.Context(), req, projectctx.ToolSecrets{"write": {"KEY"}})
	require.NoError(t, err)
	c.SetTool("write", projectctx.ToolOptions{Writes: true})

	sub, err := c.Delegate(t.Context(), projectctx.SubAgent{Folder: "api", Profile: "reviewer"})
	require.NoError(t, err)
	assert.Contains(t, sub.System(), "You are the agent reviewer.")
	const args = `{"path": "v2/a.txt", "text": "§§secret(KEY)"}`
	_, err = argsGiven(t, sub, "write", args)
	require.ErrorIs(t, err, projectctx.ErrToolNotRun)
	model := readerOf(t, sub.System()+newsOf(t, sub))
	given, err := argsGiven(t, sub, "write", args)
	require.NoError(t, err)
	assert.Contains(t, given, budgetSecret)
	assert.Len(t, model.files, 4)
	for name, file := range model.files {
		data, err := os.ReadFile(filepath.Join(req.Dir, "api", name))
		require.NoError(t, err, "each file opens from the sub-agent's folder")
		assert.Equal(t, string(data), file.text)
	}
	assert.Equal(t, "AGENTS.md\n", runReadyTool(t, sub, "list_folder", `{"path": "v2"}`))
	assert.Empty(t, newsOf(t, c), "the main agent hears none of it")

	again := resumed(t, sub, req)
	assert.Equal(t, sub.System(), again.System())
	assert.Empty(t, newsOf(t, again))

	for to, want := range map[projectctx.SubAgent]string{
		{Folder: ".."}:      "is not inside this agent's",
		{Folder: "missing"}: "missing",
		{Profile: "nobody"}: `there is no profile "nobody"`,
	} {
		_, err := c.Delegate(t.Context(), to)
		assert.ErrorContains(t, err, want)
	}
}

// "unchanged turn" is the floor: a call and its news look at the folder twice.
func BenchmarkCallToolAndNews(b *testing.B) {
	req := projectctx.Request{Dir: os.Getenv("SITUATE_LARGE")}
	if req.Dir == "" {
		req.Dir = contexttest.Dir(b, contexttest.Archive(b, twoAreas+"-- "+secretsFile+" --\nKEY="+budgetSecret))
	}
	newPaths := make([]string, 10_000) // more than a builder keeps turns for
	for i := range newPaths {
		newPaths[i] = fmt.Sprintf(`{"path": "api/%d.go"}`, i)
	}
	for _, noWatches := range []bool{false, true} {
		b.Run(fmt.Sprint("NoWatches=", noWatches), func(b *testing.B) {
			builder := openBuilder(b, projectctx.Options{NoWatches: noWatches})
			b.Run("unchanged turn", func(b *testing.B) {
				turnOf(b, builder, req)
				for b.Loop() {
					if _, err := builder.Build(b.Context(), req); err != nil {
						b.Fatal(err)
					}
				}
			})
			b.Run("no path", func(b *testing.B) { benchmarkCalls(b, builder, req, `{"pattern": "TODO"}`) })
			b.Run("the same path", func(b *testing.B) { benchmarkCalls(b, builder, req, `{"path": "api/a.go"}`) })
			b.Run("a new path", func(b *testing.B) { benchmarkCalls(b, builder, req, newPaths...) })
		})
	}
}

// benchmarkCalls times a tool call and the news after it, with each of args in turn.
func benchmarkCalls(b *testing.B, builder *projectctx.ContextBuilder, req projectctx.Request, args ...string) {
	c, err := builder.StartConversation(b.Context(), req, nil)
	require.NoError(b, err)
	read := func(string) (string, error) { return "package api\n", nil }
	step := func(i int) string {
		if _, err := projectctx.CallTool(b.Context(), c, "read", args[i%len(args)], nil, read); err != nil {
			b.Fatal(err)
		}
		news, err := c.News(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		return news
	}
	step(0)
	b.ReportAllocs()
	for i := 1; b.Loop(); i++ {
		if news := step(i); news != "" {
			b.Fatal(news)
		}
	}
}
