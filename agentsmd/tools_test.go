package agentsmd_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/formats"
)

func TestFileReadByAnotherRouteIsNotReportedOverridden(t *testing.T) {
	f := folder{"AGENTS.md": "a", "CLAUDE.md": "c"}
	run(t, map[string]scenario{
		"Additions": {f, agentsmd.Options{Additions: []string{"CLAUDE.md"}}, "AGENTS.md CLAUDE.md", ""},
		"Files":     {f, agentsmd.Options{Files: []string{"CLAUDE.md"}}, "AGENTS.md CLAUDE.md", ""},
		"a rule's import": {
			folder: folder{"AGENTS.md": "a", "CLAUDE.md": "c", claude: "See @CLAUDE.md"},
			want:   "AGENTS.md " + claude + " CLAUDE.md",
		},
	})
}

func TestNoInstructionFileIsLost(t *testing.T) {
	run(t, map[string]scenario{
		"CLAUDE.md imports AGENTS.md and adds a rule": {
			folder: folder{"AGENTS.md": "a", "CLAUDE.md": "@AGENTS.md\n\nUse plan mode. @x.md", "x.md": "x"},
			want:   "AGENTS.md CLAUDE.md x.md",
		},
		"the same in a package": {
			folder: folder{"p/AGENTS.md": "a", "p/GEMINI.md": "@./AGENTS.md\nMore."},
			opts:   at("p"), want: "p/AGENTS.md p/GEMINI.md",
		},
		"an override also replaces what extends AGENTS.md": {
			folder: folder{"AGENTS.override.md": "o", "AGENTS.md": "a", "CLAUDE.md": "@AGENTS.md\nMore."},
			want:   "AGENTS.override.md", problems: "overridden AGENTS.md:0, overridden CLAUDE.md:0",
		},
		".claude/CLAUDE.md beside a root file": {
			folder: folder{"AGENTS.md": "a", ".claude/CLAUDE.md": "c", "p/.claude/CLAUDE.md": "p"},
			opts:   at("p"), want: "AGENTS.md .claude/CLAUDE.md p/.claude/CLAUDE.md",
		},
		"but not for a host that does not read CLAUDE.md": {
			folder: folder{"BOT.md": "b", ".claude/CLAUDE.md": "c"},
			opts:   agentsmd.Options{Names: []string{"BOT.md"}}, want: "BOT.md",
		},
		"nor with SkipRoot": {
			folder: folder{".claude/CLAUDE.md": "c"},
			opts:   agentsmd.Options{SkipRoot: true}, problems: "unavailable .claude/CLAUDE.md:0",
		},
		"an empty AGENTS.md replaces nothing": {
			folder: folder{"AGENTS.md": "<!-- to do -->\n", "CLAUDE.md": "c"},
			want:   "CLAUDE.md", problems: "unavailable AGENTS.md:0",
		},
		"a single file stands in for AGENTS.md": {folder: folder{".clinerules": "c"}, want: ".clinerules"},
		"and gives way to it": {
			folder: folder{"AGENTS.md": "a", ".windsurfrules": "w", ".roorules": "r"},
			want:   "AGENTS.md", problems: "overridden .roorules:0, overridden .windsurfrules:0",
		},
		"Agent Zero's behaviour comes before other rules": {
			folder: folder{".a0proj/memory/behaviour.md": "b", ".cursorrules": "c", ".gitignore": ".a0proj"},
			want:   ".a0proj/memory/behaviour.md .cursorrules",
		},
		"crocbot's workspace": {
			folder: folder{"AGENTS.md": "a", "SOUL.md": "s", "IDENTITY.md": "i", "USER.md": "u", "TOOLS.md": "t"},
			want:   "AGENTS.md SOUL.md IDENTITY.md USER.md TOOLS.md",
		},
		"a soul alone":               {folder: folder{"SOUL.md": "s"}, want: "SOUL.md"},
		"an ordinary TOOLS.md":       {folder: folder{"TOOLS.md": "t"}},
		"a workspace's names, below": {folder: folder{"d/SOUL.md": "s"}, opts: at("d")},
	})
}

func TestRulesOfAPackage(t *testing.T) {
	f := folder{
		"p/.claude/rules/always.md": "always",
		"p/.claude/rules/top.md":    ruleFile("paths: '*.md'", "top"),
		"p/.cursor/rules/src.mdc":   ruleFile("globs: src/**, *.sql, !gen/", "See @docs/x.md"),
		"p/.cursor/rules/ask.mdc":   ruleFile("description: Deploying", "steps"),
		"q/.cursor/rules/ask.mdc":   ruleFile("description: Deploying", "steps"),
		"p/docs/x.md":               "x",
	}
	const always, src = "p/.claude/rules/always.md", " p/.cursor/rules/src.mdc p/docs/x.md"
	run(t, map[string]scenario{
		"out of reach":              {f, at("src/a.go", "a.sql"), "", ""},
		"in reach":                  {f, at("p/a.go", "src/a.go", "a.sql", "pp/a.sql"), always, ""},
		"globs start at its folder": {f, at("p/src/a.go"), always + src, ""},
		"at any depth in it":        {f, at("p/db/a.sql", "p/db/a.md"), always + src, ""},
		"anchored in it":            {f, at("p/a.md"), always + " p/.claude/rules/top.md", ""},
	})
	volatile := f.chain(t, at("p/src/a.go", "q/")).Volatile
	if assert.NotEmpty(t, volatile.Rules) {
		assert.Equal(t, "p", volatile.Chain[0].Folder)
		assert.Equal(t, []string{"p/src/**", "p/**/*.sql", "!p/**/gen"}, volatile.Rules[0].Globs)
	}
}

// causes returns "path: cause" for each diagnostic, one a line.
func causes(result *agentsmd.Result) string {
	var lines []string
	for _, d := range result.Diagnostics() {
		lines = append(lines, d.Summary())
	}
	return strings.Join(lines, "\n")
}

func TestEachRuleIsGivenOnce(t *testing.T) {
	result := folder{
		"AGENTS.md": "a", "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "-> AGENTS.md", ".windsurfrules": "w",
		".cursorrules": "<!-- generated -->\na",

		".claude/rules/style.md":   "Style, for Claude.",
		".cursor/rules/Style.mdc":  ruleFile("alwaysApply: true", "Style, for Cursor."),
		".windsurf/rules/style.md": ruleFile("trigger: model_decision\ndescription: d", "Style, for Windsurf."),
		".roo/rules/01-style.txt":  "Style, for Claude.",

		".claude/rules/web/style.md": "Another rule.",
		".cursor/rules/test.mdc":     "Turned off here,",
		".kiro/steering/test.md":     "and on here.",
	}.chain(t, at())
	const used = "AGENTS.md .claude/rules/style.md .claude/rules/web/style.md .kiro/steering/test.md"
	assert.Equal(t, used, names(result.Files()))
	assert.Empty(t, result.Stable.Offered)
	assert.Equal(t, `.cursor/rules/Style.mdc: a copy of .claude/rules/style.md, going by its name
.cursor/rules/test.mdc: off because it has no globs and no description, and is not set to always apply
.cursorrules: a copy of AGENTS.md
.roo/rules/01-style.txt: a copy of .claude/rules/style.md
.windsurf/rules/style.md: a copy of .claude/rules/style.md, going by its name
.windsurfrules: off because AGENTS.md is read instead
CLAUDE.md: a copy of AGENTS.md
GEMINI.md: a copy of AGENTS.md`, causes(result))
}

func TestNamesakesThatAreNoCopies(t *testing.T) {
	goRule, tsRule := ruleFile("paths: '*.go'", "Go"), ruleFile("globs: '*.ts'", "TS")
	run(t, map[string]scenario{
		"of one tool": {
			folder: folder{".apc/rules/a.md": "1", ".apc/rules/a.mdc": "2"}, want: ".apc/rules/a.md .apc/rules/a.mdc",
		},
		"of two packages": {
			folder: folder{claude: "1", "p/.roo/rules/r.md": "2"}, opts: at("p"), want: claude + " p/.roo/rules/r.md",
		},
		"where only the second applies": {
			folder: folder{claude: goRule, ".cursor/rules/r.mdc": tsRule},
			opts:   at("a.ts"), want: ".cursor/rules/r.mdc",
		},
	})
}

func TestClaudeMdExcludes(t *testing.T) {
	excluding := func(patterns string) folder {
		return folder{
			".claude/settings.local.json": `{"claudeMdExcludes": [` + patterns + `]}`,
			claude:                        "r", apc: "apc", "CLAUDE.md": "root",
			"p/CLAUDE.md": "p", "p/.claude/rules/go.md": ruleFile("paths: '*.go'", "go"),
			"q/AGENTS.md": "@../p/CLAUDE.md",
		}
	}
	opts := agentsmd.Options{Paths: []string{"p/a.go", "q"}, Roots: []string{"/home/me/mono"}}
	const kept = "CLAUDE.md " + apc + " q/AGENTS.md"
	const both = "overridden " + claude + ":0, unavailable p/.claude/rules/go.md:0, unavailable p/CLAUDE.md:0"
	run(t, map[string]scenario{
		"at any depth": {excluding(`"**/p/**"`), opts, kept, both},
		"absolute":     {excluding(`"**/mono/p/CLAUDE.md", "/home/me/mono/p/.claude/rules/**"`), opts, kept, both},
		"relative":     {excluding(`"./p/**"`), opts, kept, both},
		"only the files that Claude Code reads": {
			excluding(`"**"`), at("q"), apc,
			"unavailable " + claude + ":0, unavailable CLAUDE.md:0, unavailable q/AGENTS.md:0",
		},
		"by the target of a link": {
			folder: folder{
				".claude/settings.json": `{"claudeMdExcludes": ["**/shared/**"]}`,
				claude:                  "-> ../../shared/r.md", "CLAUDE.md": "shared/c.md",
				"shared/r.md": "r", "shared/c.md": "c",
			},
			problems: "unavailable " + claude + ":0, unavailable CLAUDE.md:0",
		},
	})
	bad := folder{".claude/settings.json": `{"claudeMdExcludes": ["[", "CLAUDE.md",` + repeat(999, `"%d",`) + `"x"]}`}
	bad["CLAUDE.md"] = "c"
	run(t, map[string]scenario{"malformed, and too many": {
		folder:   bad,
		problems: "limit .claude/settings.json:1, malformed .claude/settings.json:1, unavailable CLAUDE.md:0",
	}})
}

func TestIgnoreFilesHideImportsButNoInstructions(t *testing.T) {
	hiders := folder{".claude/settings.json": `{"permissions": {"deny": ["Read(*.md)"]}}`}
	for _, name := range formats.IgnoreFiles() {
		hiders[name] = "*.md"
	}
	for name, content := range hiders {
		result := folder{
			name: content, "AGENTS.md": "@private.md @link @open.txt", claude: "r", "p/CLAUDE.md": "p",
			"private.md": "hidden", "link": "-> private.md", "open.txt": "open",
		}.chain(t, at("p"))
		assert.Equal(t, "AGENTS.md open.txt "+claude+" p/CLAUDE.md", names(result.Files()), name)
		assert.Equal(t, "refused link:0, refused private.md:0", diagtest.Places(result.Diagnostics()), name)
		assert.Contains(t, causes(result), name+" hides")
	}
}

func TestWindsurfsIgnoreFileUnderEachOfItsNames(t *testing.T) {
	for _, name := range []string{".devinignore", ".codeiumignore", ".windsurfignore"} {
		result := folder{name: "a.md", "AGENTS.md": "@a.md", "a.md": "a"}.chain(t, at())
		assert.Equal(t, "AGENTS.md", names(result.Files()), name)
	}
}

func TestBrokenFrontMatterTurnsOnARuleOfClaudeOrCline(t *testing.T) {
	const broken = "---\npaths: src/**\nNever closed."
	run(t, map[string]scenario{
		"Claude Code": {folder: folder{claude: broken}, want: claude, problems: "malformed " + claude + ":1"},
		"Cline":       {folder: folder{cline: broken}, want: cline, problems: "malformed " + cline + ":1"},
		"Cursor":      {folder: folder{cursor: broken}, problems: "malformed " + cursor + ":1"},
	})
	result := folder{claude: broken}.chain(t, at())
	assert.Equal(t, broken, result.Files()[0].Text)
	assert.False(t, result.Diagnostics()[0].Skipped)
}

func TestBlockCommentsAreDropped(t *testing.T) {
	for content, want := range map[string]string{
		"a\n<!-- one\ntwo -->\nb\n":        "a\n\n\nb\n",
		"a\n  <!-- x --> <!-- y --> b":     "a\nb",
		"a\n<!-- x -->\n\n<!-- y -->\n":    "a\n",
		"<!--\n```\n-->a\n<!-- x -->b":     "a\nb",
		"a <!-- inline --> `<!-- b -->`":   "",
		"```html\n<!-- x -->\n```\n":       "",
		"- ~~~\n  <!-- x -->\n  ~~~\n":     "",
		"a\n\n    <!-- indented code -->":  "",
		"a -->\n<!-- never closed\nb\n":    "",
		"a\n<!-->\nb\n<!-- not closed\n\n": "a\n\nb\n<!-- not closed\n",
	} {
		if want == "" {
			want = content
		}
		for _, name := range []string{"AGENTS.md", claude} {
			assert.Equal(t, want, folder{name: content}.chain(t, at()).Files()[0].Text, content)
		}
	}
	files := folder{"AGENTS.md": "<!-- a\nb -->\n\nSee @a.html", "a.html": "<!-- data -->"}.chain(t, at()).Files()
	assert.Equal(t, 4, files[0].FirstLine)
	assert.Equal(t, "<!-- data -->", files[1].Text)

	opts := agentsmd.Options{Mask: strings.NewReplacer("left-->right", "X").Replace}
	assert.Equal(t, "a", folder{"AGENTS.md": "<!-- left-->right -->\na"}.chain(t, opts).Files()[0].Text)
}
