package agentsmd_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/sharedtest"
)

const (
	apc      = ".apc/rules/r.mdc"
	cursor   = ".cursor/rules/sub/r.mdc"
	claude   = ".claude/rules/r.md"
	copilot  = ".github/instructions/r.instructions.md"
	windsurf = ".windsurf/rules/r.md"
	cline    = ".clinerules/r.md"
	roo      = ".roo/rules/r.txt"
	kiro     = ".kiro/steering/r.md"
)

func TestWhenARuleIsOn(t *testing.T) {
	for _, c := range []struct{ path, frontMatter, want string }{
		{apc, "", "always"},
		{apc, "description: d", "offered"},
		{apc, "globs:\n  - \"a/**\"\nalwaysApply: false", "by path"},
		{cursor, "globs: *.ts\nalwaysApply: true", "always"},
		{cursor, "description: d\nglobs: *.ts,*.tsx", "by path"},
		{cursor, "description: Use when: deploying\nglobs:\nalwaysApply: false", "offered"},
		{cursor, "", "unavailable"},
		{".Cursor/Rules/R.MDC", "AlwaysApply: True", "always"},
		{".cursor/rules/notes.txt", "alwaysApply: true", ""},
		{".cursor/rules/._r.mdc", "alwaysApply: true", ""},
		{claude, "", "always"},
		{claude, "description: d", "always"},
		{claude, "description: d\nalwaysApply: false", "offered"},
		{claude, "paths: {src,lib}/**", "by path"},
		{claude, "globs: src/**", "by path"},
		{claude, "paths: '*'", "by path"},
		{copilot, `applyTo: "**"`, "always"},
		{copilot, `applyTo: "*"`, "always"},
		{copilot, `applyTo: "**/*, !docs/**"`, "by path"},
		{copilot, "description: d", "offered"},
		{copilot, "", "unavailable"},
		{copilot, "applyTo: '**'\nexcludeAgent: coding-agent", "unavailable"},
		{copilot, "applyTo: '**'\nexcludeAgent: [code-review, cloud-agent]", "unavailable"},
		{copilot, "applyTo: '**'\nexcludeAgent: code-review", "always"},
		{windsurf, "trigger: always_on\nglobs: *.ts", "always"},
		{windsurf, "trigger: glob\nglobs: *.ts", "by path"},
		{windsurf, "trigger: model_decision\ndescription: d\nglobs: *.ts", "offered"},
		{windsurf, "trigger: manual\ndescription: d", "unavailable"},
		{windsurf, "trigger: glob", "malformed"},
		{windsurf, "trigger: often", "malformed"},
		{windsurf, "", "always"},
		{cline, "", "always"},
		{cline, "paths: [src/**]", "by path"},
		{cline, "paths: []", "unavailable"},
		{".cline/rules/r.md", "", "always"},
		{".clinerules/workflows/r.md", "", ""},
		{".clinerules/hooks/README.md", "", ""},
		{roo, "Not front matter.", "always"},
		{".roo/rules/style", "", "always"},
		{".roo/rules/1_workflow.xml", "", "always"},
		{".roo/rules/r.md.bak", "", ""},
		{".roo/rules/.gitkeep", "", ""},
		{".devin/rules/r.md", "trigger: glob\nglobs: *.ts", "by path"},
		{kiro, "description: d", "always"},
		{kiro, "inclusion: fileMatch\nfileMatchPattern: '*.ts'", "by path"},
		{kiro, "inclusion: auto\ndescription: d", "offered"},
		{kiro, "inclusion: manual", "unavailable"},
		{".github/instructions/README.md", `applyTo: "**"`, ""},
	} {
		result := folder{c.path: ruleFile(c.frontMatter, "body")}.chain(t, at("a/x", "x.ts", "src/x"))
		stable := result.Stable
		got := strings.Repeat("always", len(stable.Always)) + strings.Repeat("offered", len(stable.Offered)) +
			strings.Repeat("by path", len(result.Volatile.Rules))
		for _, d := range stable.Diagnostics {
			got += string(d.Code)
		}
		assert.Equal(t, c.want, got, "%s with %q", c.path, c.frontMatter)
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct{ path, globs, matches, misses string }{
		{cursor, "*.ts,*.tsx", "a.ts src/a.tsx", "a.js a.ts/b src"},
		{claude, "*.md", "a.md", "docs/a.md"},
		{claude, "{src,lib}/**/*.{ts,go}", "src/a.ts lib/x/a.go src lib/new/", "app/a.ts src/a.js x/src/a.ts"},
		{copilot, "./src/*.py, /top.py", "src/a.py top.py", "src/x/a.py x/top.py"},
		{cursor, "src/api, docs/", "src/api/a/b.go docs/a x/docs/a", "src/api2/a src"},
		{cursor, "Dockerfile", "Dockerfile x/Dockerfile", "dockerfile"},
		{cursor, "src/**, !**/*_test.go", "src src/a.go src/.hidden", "src/a_test.go b.go"},
		{cursor, "!vendor/**", "a.go", "vendor/a.go"},
		{cursor, "app/[id]/*.tsx", "app/[id]/page.tsx app/i/page.tsx", "app/x/page.tsx"},
		{claude, "src/**/*.@(ts|tsx)", "src/a.ts src/x/a.tsx", "src/a.js"},
		{claude, "(src|lib)/*.ts?(x)", "src/a.ts lib/a.tsx", "app/a.ts src/a.tsy"},
		{cursor, "*.+(ts|js)", "a.ts x/a.js", "a.json"},
		{claude, "v+([[:digit:]])/a*(b)", "v1/a v123/abb", "v/a v1x/a v1/ac"},
		{claude, "v{1..3}/**, w{08..10}/**", "v1/a v3/a w09/a w10/a", "v4/a w9/a"},
		{claude, "src/!(gen|mock)/**, src/gen/keep.go", "src/a/b.go src/gen/keep.go", "src/gen/a.go src/mock/a"},
		{claude, "!(vendor)/**", "a/b.go", "vendor/a.go"},
		{cursor, "!(*.test).ts", "a.ts x/a.ts", "a.test.ts x/a.test.ts a.js"},
		{claude, "app/(auth)/@modal/[...all]/*", "app/(auth)/@modal/[...all]/a", "app/auth/@modal/[...all]/a"},
		{claude, `app/\(auth\)/\[id\]/*\.ts`, "app/(auth)/[id]/a.ts", "app/(auth)/i/a.ts"},
		{copilot, `src\**\*.cs, .\app\[id]\, lib/x\*.go`, "src/x/a.cs app/[id]/a lib/x/a.go", "a.cs app/a lib/a.go"},
		{claude, "\n  - \"src/*.{ts,go}, lib/**\"\n  - a.md,b.md", "src/a.go lib/a a.md b.md", "c.md"},
	} {
		f := folder{c.path: ruleFile("globs: "+c.globs, "body"), "src/x": ""}
		for _, path := range strings.Fields(c.matches) {
			assert.Equal(t, c.path, names(f.chain(t, at(path)).Volatile.Rules), "%s on %s", c.globs, path)
		}
		assert.Empty(t, f.chain(t, at(strings.Fields(c.misses)...)).Files(), c.globs)
	}
}

func TestUnsupportedGlobIsNamed(t *testing.T) {
	for _, glob := range []string{"!(a)/!(b)", "@(a|@(b|c))", "v{a..c}/**", "v{1..999}", "a[[:graph:]]", `"src\test"`} {
		result := folder{claude: ruleFile("paths: "+glob, "body")}.chain(t, at("x"))
		assert.Equal(t, "malformed "+claude+":2", diagtest.Places(result.Stable.Diagnostics), glob)
	}
}

func TestMalformedRuleCostsOnlyItself(t *testing.T) {
	result := folder{
		".apc/rules/a.md": "---\nglobs: x\nnever closed",
		".apc/rules/b.md": ruleFile("description: d\nglobs: src/[a", "b"),
		".apc/rules/c.md": ruleFile("alwaysApply: sometimes", "c"),
		".apc/rules/d.md": ruleFile("globs: "+strings.Repeat("{a,b}", 30), "d"),
		".apc/rules/e.md": ruleFile("globs: "+repeat(257, "%d,"), "e"),
		".apc/rules/f.md": "fine",
	}.chain(t, at("x"))
	assert.Equal(t, ".apc/rules/f.md", names(result.Files()))
	assert.Equal(t, "malformed .apc/rules/a.md:1, malformed .apc/rules/b.md:3, malformed .apc/rules/c.md:2, "+
		"limit .apc/rules/d.md:2, limit .apc/rules/e.md:2", diagtest.Places(result.Stable.Diagnostics))
	for _, d := range result.Diagnostics() {
		assert.True(t, d.Skipped)
	}
}

func TestRuleKeptForSeveralTools(t *testing.T) {
	result := folder{
		apc: ruleFile("globs: web/**", "style"), cursor: ruleFile("globs: *.go", "style"),
		claude:                     ruleFile("paths: '**/*.go'", "style\n"),
		".cursor/rules/deploy.mdc": ruleFile("description: |\n  Use when\n  deploying", "steps"),
		".github/instructions/deploy.instructions.md": ruleFile("description: Deploying", "steps"),
	}.chain(t, at("a.go"))
	assert.Equal(t, claude, names(result.Files()))
	assert.Equal(t, cursor, names(result.Volatile.Repeats))
	assert.Equal(t, []agentsmd.Offer{
		{Path: ".cursor/rules/deploy.mdc", Description: "Use when deploying", Folder: "."},
	}, result.Stable.Offered)
}

func TestAPCExample(t *testing.T) {
	fsys := os.DirFS(sharedtest.Path(t, "samples/apc-example"))
	result, err := agentsmd.Chain(t.Context(), fsys, at("support/drafts/refund.md"))
	require.NoError(t, err)
	assert.Equal(t, "AGENTS.md .apc/rules/support.mdc", names(result.Files()))
	assert.Empty(t, result.Diagnostics())
}

func TestFrontMatterIsMaskedBeforeItIsParsed(t *testing.T) {
	opts := at("a.go")
	opts.Mask = strings.NewReplacer("left,right", "X", "left #right", "Y", `left\tright`, "Z").Replace
	result := folder{
		".apc/rules/a.md": ruleFile("globs: a.go,left,right", "a"),
		".apc/rules/b.md": ruleFile("description: Log in with left #right", "b"),
		".apc/rules/c.md": ruleFile(`description: "With left\tright"`, "c"),
	}.chain(t, opts)
	assert.Equal(t, []string{"a.go", "X"}, result.Volatile.Rules[0].Globs)
	assert.Equal(t, "Log in with Y", result.Stable.Offered[0].Description)
	assert.Equal(t, "With Z", result.Stable.Offered[1].Description)
}
