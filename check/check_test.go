package check_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/check"
	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/foldertest"
)

type files = foldertest.Files

func run(t *testing.T, dir string, opts check.Options) *check.Report {
	t.Helper()
	report, err := check.Dir(t.Context(), dir, opts)
	require.NoError(t, err)
	return report
}

// scenario is a folder with the faults that it has.
type scenario struct {
	files  files
	faults string
}

func runAll(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, s.faults, diagtest.Places(run(t, s.files.Dir(t), check.Options{}).Faults))
		})
	}
}

func withKeys(keys, body string) string { return "---\n" + keys + "\n---\n" + body }

func TestBrokenFilesAreFoundAtAnyDepth(t *testing.T) {
	runAll(t, map[string]scenario{
		"binary":            {files{"a/b/AGENTS.md": "\x00"}, "binary a/b/AGENTS.md:0"},
		"not UTF-8":         {files{"a/claude.md": "a\n\xff"}, "encoding a/claude.md:2"},
		"a link to nothing": {files{"a/AGENTS.md": "-> gone.md"}, "bad-link a/AGENTS.md:0"},
		"one that lost":     {files{"a/AGENTS.md": "a", "a/GEMINI.md": "-> gone.md"}, "bad-link a/GEMINI.md:0"},
		"a cycle":           {files{"a/AGENTS.md": "@b.md", "a/b.md": "\n@AGENTS.md"}, "cycle a/b.md:2"},
		"a package's rule": {
			files{"a/.cursor/rules/r.mdc": withKeys("alwaysApply: often", "r")}, "malformed a/.cursor/rules/r.mdc:2",
		},
		"a rule with the wrong suffix": {
			files{".github/instructions/go.md": withKeys("applyTo: '**'", "r"), ".github/instructions/README.md": "r"},
			"malformed .github/instructions/go.md:0",
		},
		"hidden by an agent's ignore file": {
			files{".cursorignore": "a/", "a/AGENTS.md": "\x00"}, "binary a/AGENTS.md:0",
		},
		"turned off by claudeMdExcludes": {
			files{".claude/settings.json": `{"claudeMdExcludes": ["**", "["]}`, "CLAUDE.md": "\x00"},
			"malformed .claude/settings.json:1, binary CLAUDE.md:0",
		},
	})
}

func TestWhatIsNotTheRepositorysOwnIsPassedOver(t *testing.T) {
	f := files{".git/HEAD": "ref: refs/heads/main", ".gitignore": "out/", "sub/.git/HEAD": "ref: refs/heads/main"}
	for _, dir := range []string{"out", "node_modules/a", "vendor/a", "x/testdata/a", "x/__fixtures__", "sub/a"} {
		f[dir+"/AGENTS.md"] = "\x00"
	}
	dir := f.Dir(t)
	assert.Empty(t, run(t, dir, check.Options{}).Faults)
	for _, asked := range []string{"out", "x/testdata/a", "sub/a"} {
		report := run(t, filepath.Join(dir, asked), check.Options{})
		assert.Equal(t, "binary AGENTS.md:0", diagtest.Places(report.Faults), asked)
	}
}

func TestMissingImports(t *testing.T) {
	for text, isFault := range map[string]bool{
		"See @docs/missing.md.": true, "@missing.mdを読む": true, "(@./Makefile)": true, "@docs/api.json": true,
		"@package.json": true, "@Docs/Here.md": true, "@docs/missing.md#part": true,

		"@docs/here.md, @docs/here.md#part": false, "@./docs": false, "@mine.md": false, "@~/notes.md": false,
		"@scope/pkg @types/node @scope/pkg/index.js @/lib/utils.ts":    false,
		"@param @pytest.mark.slow @jane.doe me@missing.md @Next.js":    false,
		"`@missing.md` @docs/<name>.md @docs/*.md\n\n<!-- @old.md -->": false,
		"```\n@missing.md\n```": false,
	} {
		dir := files{"AGENTS.md": "Title\n" + text, "docs/here.md": "here", ".gitignore": "mine.md"}.Dir(t)
		want := map[bool]string{true: "missing AGENTS.md:2"}[isFault]
		assert.Equal(t, want, diagtest.Places(run(t, dir, check.Options{}).Faults), text)
	}
	runAll(t, map[string]scenario{
		"in an import":     {files{"AGENTS.md": "@a.md", "a.md": "@b.md"}, "missing a.md:1"},
		"in one that lost": {files{"AGENTS.md": "a", ".windsurfrules": "@b.md"}, "missing .windsurfrules:1"},
		"in a rule that is offered": {
			files{".cursor/rules/r.mdc": withKeys("description: d", "@a.md @b.md"), "a.md": "a"},
			"missing .cursor/rules/r.mdc:4",
		},
		"outside":            {files{"AGENTS.md": "@../a.md"}, "outside AGENTS.md:1"},
		"a credentials file": {files{"AGENTS.md": "@.env", ".env": "A=b"}, "refused AGENTS.md:1"},
		"a hidden file, twice": {
			files{".cursorignore": "x/", "x/a.md": "a", "AGENTS.md": "\n@x/a.md", "p/AGENTS.md": "@../x/a.md"},
			"refused AGENTS.md:2, refused p/AGENTS.md:1",
		},
		"as Kiro writes it": {
			files{".kiro/steering/r.md": "#[[file:api/a.yaml]]\n#[[file:api/b.yaml]]", "api/a.yaml": "a"},
			"missing .kiro/steering/r.md:2",
		},
	})
	report := run(t, files{"api/AGENTS.md": "@docs/a.md", "docs/a.md": "a"}.Dir(t), check.Options{})
	require.Len(t, report.Faults, 1)
	const want = "api/AGENTS.md:1: the import @docs/a.md names no file; from this file, the path is ../docs/a.md"
	assert.Equal(t, want, report.Faults[0].Summary())
}

func TestGlobsThatMatchNothing(t *testing.T) {
	const rule = "p/.claude/rules/r.md"
	for globs, want := range map[string]string{
		"src/**/*.go": "", "src": "", "src/*/*.{go,rs}": "", "'!src/**'": "", "src/api/a.go": "",
		"dist/**": "", "'**/*.gen.ts'": "", // git ignores these, and a fresh checkout lacks them
		"'**/*.go, **/*.rs'": "note", "'**/*.rs'": "fault", "src/**, lib/**": "fault",
		"'*.go'": "fault", "p/src/**": "fault", "top/**": "fault",
	} {
		report := run(t, files{
			rule: withKeys("paths: "+globs, "r"), "p/src/api/a.go": "", "top/a.go": "", ".gitignore": "dist/\n*.gen.ts",
		}.Dir(t), check.Options{})
		found := map[string]string{"fault": diagtest.Places(report.Faults), "note": diagtest.Places(report.Notes)}
		expected := map[string]string{"fault": "", "note": ""}
		if want != "" {
			expected[want] = "missing " + rule + ":2"
		}
		assert.Equal(t, expected, found, globs)
	}
}

func TestShadowedInstructionFiles(t *testing.T) {
	runAll(t, map[string]scenario{
		"it says more":   {files{"AGENTS.md": "a", "CLAUDE.md": "# Claude\na\nb"}, "overridden CLAUDE.md:3"},
		"by an override": {files{"p/AGENTS.override.md": "o", "p/AGENTS.md": "a"}, "overridden p/AGENTS.md:1"},
		"by a personal override": {
			files{"AGENTS.override.md": "o", "AGENTS.md": "a", ".gitignore": "*.override.md"}, "",
		},
		"only its heading differs":   {files{"AGENTS.md": "# Agents\na\nb", "CLAUDE.md": "# Claude\n\na"}, ""},
		"a link":                     {files{"AGENTS.md": "a", "CLAUDE.md": "-> AGENTS.md"}, ""},
		"it imports the winner":      {files{"AGENTS.md": "a", "CLAUDE.md": "@AGENTS.md\nb"}, ""},
		"it points to the winner":    {files{"AGENTS.md": "a", "CLAUDE.md": "Read AGENTS.md."}, ""},
		"the winner points to it":    {files{"AGENTS.md": "Read CLAUDE.md.", "CLAUDE.md": "c"}, ""},
		"a stand-in":                 {files{"AGENTS.md": "a", ".windsurfrules": "w"}, ""},
		"pages about models":         {files{"docs/claude.md": "c", "docs/gemini.md": "g"}, ""},
		"another tool's rule's copy": {files{".claude/rules/r.md": "1", ".roo/rules/r.md": "2"}, ""},
	})
}

func TestLimitsOfTheFormats(t *testing.T) {
	const skill, agent, windsurf = "any/s/SKILL.md", ".github/agents/a.agent.md", ".windsurf/rules/r.md"
	for _, over := range []int{0, 1} {
		long := func(chars int) string { return strings.Repeat("é", chars+over) }
		keys := "name: " + long(64) + "\ndescription: " + long(1024) + "\ncompatibility: " + long(500)
		report := run(t, files{
			skill: withKeys(keys, "s"), agent: withKeys("description: d", long(30_000)),
			windsurf:    withKeys("trigger: manual", long(12_000)),
			"AGENTS.md": strings.Repeat("a", 32<<10-4), "p/AGENTS.md": "b\nc\n" + strings.Repeat("d", over),
		}.Dir(t), check.Options{})
		want := "limit " + agent + ":4, limit " + windsurf + ":4, limit " + skill + ":2, limit " + skill + ":3, " +
			"limit " + skill + ":4, limit p/AGENTS.md:3"
		assert.Equal(t, strings.Repeat(want, over), diagtest.Places(report.Faults))
	}
	large := strings.Repeat("a", 40_000)
	runAll(t, map[string]scenario{
		"only the file where Codex stops": {files{"AGENTS.md": large, "p/AGENTS.md": "p"}, "limit AGENTS.md:1"},
		"Codex's limit is raised": {
			files{"AGENTS.md": large, ".codex/config.toml": "project_doc_max_bytes = 65536"}, "",
		},
		"a page of a skill": {files{".agents/skills/s/AGENTS.md": large}, ""},
	})
}

func TestSkills(t *testing.T) {
	const skill = "p/.agents/skills/my-skill/SKILL.md"
	runAll(t, map[string]scenario{
		"good":           {files{skill: withKeys("name: my-skill\ndescription: Use when: asked", "s")}, ""},
		"never closed":   {files{skill: "---\nname: my-skill\n"}, "malformed " + skill + ":1"},
		"no description": {files{skill: withKeys("name: my-skill", "s")}, "malformed " + skill + ":0"},
		"capitals":       {files{skill: withKeys("description: d\nname: My-Skill", "s")}, "malformed " + skill + ":3"},
		"another name":   {files{skill: withKeys("description: d\nname: other", "s")}, "malformed " + skill + ":3"},
		"published":      {files{"tool/skill/SKILL.md": withKeys("description: d\nname: tool", "s")}, ""},
		"a single file": {
			files{".claude/skills/s.md": withKeys("description: d", "s"), ".claude/skills/notes.md": "n"},
			"malformed .claude/skills/s.md:0",
		},
		"named like fixtures": {
			files{".claude/skills/fixtures/SKILL.md": "---\nname: x\n"}, "malformed .claude/skills/fixtures/SKILL.md:1",
		},
	})
}

// token is put together here, so that no scanner finds it in this file.
var token = "ghp_" + "Zq8XvT3mLk92RbWc7YdN4sHf6JpA1uEo5GiK"

func TestCredentials(t *testing.T) {
	const password = "kV9x2LqZ7mWp4RtY"
	report := run(t, files{
		"AGENTS.md":                 "@docs/a.md\n<!-- " + token + " -->\n\n@docs/" + token + ".md",
		"docs/a.md":                 "Run it with\nDB_PASSWORD=" + password,
		".claude/skills/s/SKILL.md": withKeys("description: d", token),
		".claude/agents/a.md":       withKeys("description: "+token, "a"),
		"p/.mcp.json": `{"mcpServers": {"a": {"command": "a", "env": {` + "\n" +
			`"API_KEY": "` + password + `",` + "\n" + `"OTHER_KEY": "${OTHER_KEY}"}}}}`,

		"CLAUDE.local.md": "Mine is " + token, ".gitignore": "*.local.md",
		"p/AGENTS.md": "Set `API_KEY=sk-ant-api03-...`, or KEY = 'test-mock-key-for-the-tests-of-this-package'.\n" +
			`{"rowKey": "550e8400-e29b-41d4-a716-446655440000"} postgres://user:password@localhost/db`,
	}.Dir(t), check.Options{})
	assert.Equal(t, "exposed .claude/agents/a.md:2, exposed .claude/skills/s/SKILL.md:4, exposed AGENTS.md:2, "+
		"exposed AGENTS.md:4, missing AGENTS.md:4, exposed docs/a.md:2, exposed p/.mcp.json:2",
		diagtest.Places(report.Faults))
	whole, err := json.Marshal(report)
	require.NoError(t, err)
	assert.NotContains(t, string(whole), token)
	assert.NotContains(t, string(whole), password)
}

func TestAProjectsSecretIsACredential(t *testing.T) {
	report := run(t, files{
		"p/.a0proj/secrets.env": "DEPLOY=plain-words-only\nMODE=true", "p/q/AGENTS.md": "true\n@plain-words-only.md",
	}.Dir(t), check.Options{})
	require.Equal(t, "exposed p/q/AGENTS.md:2, missing p/q/AGENTS.md:2", diagtest.Places(report.Faults))
	assert.Contains(t, report.Faults[1].Cause, "@***.md")
}

func TestAgentsAndServers(t *testing.T) {
	skill := func(body string) string { return withKeys("name: s\ndescription: d", body) }
	const server = `{"mcpServers": {"a": {"command": "a"}}}`
	runAll(t, map[string]scenario{
		"pending is no fault": {files{".mcp.json": server, ".cursor/mcp.json": server}, ""},
		"not JSON":            {files{"p/.vscode/mcp.json": "{\n\"servers\" {}}"}, "malformed p/.vscode/mcp.json:2"},
		"no command":          {files{"p/.mcp.json": `{"mcpServers": {"a": {}}}`}, "malformed p/.mcp.json:1"},
		"a server twice": {
			files{".mcp.json": "{\"mcpServers\": {\"a\": {\"command\": \"a\"},\n\"A\": {\"command\": \"b\"}}}"},
			"overridden .mcp.json:1",
		},
		"a plugin's": {
			files{"plugin/mcp.json": `{"a": {"env": {"TOKEN": "letmein-42"}}}`}, "exposed plugin/mcp.json:1",
		},
		"a credential is one fault": {
			files{
				".git/HEAD": "ref: refs/heads/main",
				".mcp.json": "{\"a\": {\"command\": \"a\",\n\"env\": {\"TOKEN\": \"letmein-42\"}}}",
			},
			"exposed .mcp.json:2",
		},
		"an agent twice": {
			files{".claude/agents/a.md": skill("1"), ".claude/agents/b.md": skill("2")},
			"overridden .claude/agents/b.md:0",
		},
		"a broken agent": {files{"p/.claude/agents/a.md": "---\nname: a\n"}, "malformed p/.claude/agents/a.md:1"},
		"a skill twice": {
			files{".claude/skills/a/s/SKILL.md": skill("1"), ".claude/skills/b/s/SKILL.md": skill("2")},
			"overridden .claude/skills/a/s/SKILL.md:0",
		},
		"a skill for two tools": {
			files{".claude/skills/s/SKILL.md": skill("1"), ".cursor/skills/s/SKILL.md": skill("2")}, "",
		},
		"a skill's link to nothing": {files{"p/.claude/skills/s": "-> gone"}, "bad-link p/.claude/skills/s:0"},
		"a project inside": {
			files{"p/.apc/project.json": "{", "p/.apc/mcps.local.json": server}, "malformed p/.apc/project.json:1",
		},
		"unreadable secrets": {files{".a0proj/secrets.env/": ""}, "unreadable .:0"},
	})
}

func TestDataThatIsOnlyNamedLikeServers(t *testing.T) {
	report := run(t, files{
		"data/mcp.json": `{"namespace": "mcp", "attributes": {}}`, "plugin/mcp.json": `{"a": {"command": "a"}}`,
	}.Dir(t), check.Options{})
	assert.Equal(t, []check.File{{Path: "plugin/mcp.json", Kind: check.Server}}, report.Files)
}

func TestFromAPackage(t *testing.T) {
	dir := files{
		".git/HEAD": "ref: refs/heads/main", "AGENTS.md": "@gone.md", "docs/a.md": "a", "web/a.ts": "",
		".claude/rules/web.md": withKeys("paths: web/**", "r"), ".mcp.json": `{"mcpServers": {"a": {"command": "a"}}}`,
		"api/AGENTS.md": "@../docs/a.md", "api/v2/AGENTS.md": "\x00", "web/AGENTS.md": "\x00",
		"api/.agents/skills/s/SKILL.md": withKeys("description: d", "s"), "api/skill/SKILL.md": "s",
	}.Dir(t)
	report := run(t, filepath.Join(dir, "api"), check.Options{})
	assert.Equal(t, "missing ../AGENTS.md:1, binary v2/AGENTS.md:0", diagtest.Places(report.Faults))
	assert.Equal(t, []check.File{
		{Path: "../.claude/rules/web.md", Kind: check.Rule, Folder: ".."},
		{Path: "../.mcp.json", Kind: check.Server, Folder: ".."},
		{Path: "../AGENTS.md", Kind: check.Rule, Folder: ".."},
		{Path: "../docs/a.md", Kind: check.Import, Folder: "."},
		{Path: ".agents/skills/s/SKILL.md", Kind: check.Skill, Folder: "."},
		{Path: "AGENTS.md", Kind: check.Rule, Folder: "."},
		{Path: "skill/SKILL.md", Kind: check.Skill, Folder: ""},
	}, report.Files)

	report = run(t, filepath.Join(dir, "api"), check.Options{WholeRepository: true})
	assert.Contains(t, diagtest.Places(report.Faults), "binary ../web/AGENTS.md:0")
}

func TestOptions(t *testing.T) {
	dir := files{"a/BOT.md": "@x.md", "b/AGENTS.md": "@x.md", "b2/c/AGENTS.md": "@x.md"}.Dir(t)
	assert.Equal(t, "missing a/BOT.md:1", diagtest.Places(run(t, dir, check.Options{Names: []string{"BOT.md"}}).Faults))
	assert.Equal(t, "missing b2/c/AGENTS.md:1",
		diagtest.Places(run(t, dir, check.Options{Skip: []string{"./b/"}}).Faults))
	assert.Empty(t, run(t, dir, check.Options{Skip: []string{"**/AGENTS.md"}}).Files)
}

func TestErrors(t *testing.T) {
	dir := t.TempDir()
	_, err := check.Dir(t.Context(), filepath.Join(dir, "absent"), check.Options{})
	require.ErrorContains(t, err, "absent")
	_, err = check.Dir(t.Context(), dir, check.Options{Skip: []string{"["}})
	require.ErrorContains(t, err, `"["`)
	_, err = check.Dir(t.Context(), dir, check.Options{Names: []string{"a/b"}})
	require.ErrorContains(t, err, `"a/b"`)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = check.Dir(ctx, dir, check.Options{})
	require.ErrorIs(t, err, context.Canceled)
}
