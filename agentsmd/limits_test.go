package agentsmd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/diagtest"
)

// numbered returns a folder of n files, whose names and contents are formats
// that are given the file's number.
func numbered(n int, name, content string) folder {
	f := folder{}
	for i := range n {
		f[fmt.Sprintf(name, i)] = fmt.Sprintf(content, i)
	}
	return f
}

func TestImportLimits(t *testing.T) {
	f := numbered(300, "%d.md", "file %d")
	f["AGENTS.md"], f["api/AGENTS.md"] = repeat(300, "@%d.md\n"), "@../299.md"
	result := f.chain(t, at("api"))
	assert.Len(t, result.Stable.Root, 1+256)
	assert.Equal(t, "limit AGENTS.md:257", diagtest.Places(result.Diagnostics()))
	assert.Equal(t, "api/AGENTS.md 299.md", names(result.Volatile.Chain), "each half has its own limit")

	run(t, map[string]scenario{
		"words": {
			folder: folder{"AGENTS.md": repeat(1001, "@w%d\n")}, want: "AGENTS.md", problems: "limit AGENTS.md:1001",
		},
		"bytes": {
			folder: folder{"AGENTS.md": "@a.md\n" + strings.Repeat("x", 1<<20) + "\n@b.md", "a.md": "a", "b.md": "b"},
			want:   "AGENTS.md a.md", problems: "cut AGENTS.md:2, limit AGENTS.md:2",
		},
	})
}

func TestEveryFileImportsEveryOther(t *testing.T) {
	f := numbered(200, "%d.md", "file %d "+repeat(200, "@%d.md "))
	f["AGENTS.md"] = "@0.md"
	result := f.chain(t, at())
	assert.LessOrEqual(t, len(result.Files()), 201)
	assert.Contains(t, fmt.Sprint(result.Diagnostics()), "10,000 @words in all files")
}

func TestRuleLimits(t *testing.T) {
	result := numbered(1002, ".claude/rules/%04d.md", "rule %d").chain(t, at())
	assert.Len(t, result.Files(), 1000)
	assert.Equal(t, "limit .claude/rules/1000.md:0", diagtest.Places(result.Diagnostics()))

	result = numbered(50, ".claude/rules/%02d.md", ruleFile("paths: "+strings.Repeat("{a,b}", 8), "rule %d")).chain(t,
		at("aaaaaaaa"))
	assert.Len(t, result.Volatile.Rules, 40)
	assert.Equal(t, "limit .claude/rules/40.md:0", diagtest.Places(result.Diagnostics()))

	result = numbered(20, ".claude/rules/%02d.md", ruleFile("a: "+strings.Repeat("x", 60_000), "rule %d")).chain(t,
		at())
	assert.Equal(t, "limit .claude/rules/18.md:0", diagtest.Places(result.Diagnostics()))

	result = folder{".claude/rules/1/2/3/4/5/6/7/r.md": "a", ".claude/rules/1/2/3/4/5/6/7/8/r.md": "b"}.chain(t, at())
	assert.Len(t, result.Files(), 1)
	assert.Equal(t, "limit .claude/rules/1/2/3/4/5/6/7/8:0", diagtest.Places(result.Diagnostics()))
}

func TestRuleLimitsSpanPackages(t *testing.T) {
	f := numbered(1000, "a/.claude/rules/%04d.md", "rule %d")
	f["b/.claude/rules/r.md"], f["b/AGENTS.md"], f[claude] = "late", "b", "stable"
	result := f.chain(t, at("a", "b"))
	assert.Len(t, result.Files(), 1002)
	assert.Equal(t, "over 1,000 rules; those of further folders are left out", causes(result))
}

func TestCostlyGlobCostsOnlyItsRule(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	f := numbered(20, ".apc/rules/other%d.md", ruleFile("globs: '*.sql'", "%d"))
	f[apc], f[claude] = ruleFile("globs: '*"+strings.Repeat("a", 500)+"[b]*'", "slow"), ruleFile("paths: last", "quick")
	paths := strings.Fields(repeat(100, strings.Repeat("a", 2000)+"%d ") + "last")
	result := f.chain(t, at(paths...))
	assert.Equal(t, claude, names(result.Files()))
	assert.Equal(t, "limit "+apc+":0", diagtest.Places(result.Diagnostics()))
}

func TestPathLimits(t *testing.T) {
	f := folder{"999/AGENTS.md": "in", "1000/AGENTS.md": "out"}
	run(t, map[string]scenario{
		"number":  {f, at(strings.Fields(repeat(1001, "%d "))...), "999/AGENTS.md", "limit :0"},
		"length":  {f, at("1000/"+strings.Repeat("x", 4096), "999"), "999/AGENTS.md", "limit :0"},
		"folders": {f, at(strings.Fields(repeat(10, "%d"+strings.Repeat("/d", 1000)+" ") + "999")...), "", "limit :0"},
	})
}

func TestLimitOnBytesRead(t *testing.T) {
	f := folder{"big.md": strings.Repeat("x", 8<<20), ".claude/rules/last.md": "last"}
	for i := range 4 {
		f[fmt.Sprintf(".claude/rules/%d.md", i)] = "-> ../../big.md"
	}
	result := f.chain(t, at())
	assert.Equal(t, ".claude/rules/0.md", names(result.Files()))
	assert.Equal(t, "cut .claude/rules/0.md:1, overridden .claude/rules/1.md:0, overridden .claude/rules/2.md:0, "+
		"overridden .claude/rules/3.md:0, limit .claude/rules/last.md:0", diagtest.Places(result.Diagnostics()))
}

func FuzzChain(f *testing.F) {
	f.Add("See @x.md and `@y`\n```\n@z\n```\n<!-- @q -->", "globs: {a,b}/**, !*.md\ndescription: d", "a/b.go")
	f.Add("body", `paths: ["*.@(a|b)?(c), x"]`+"\n"+`globs: a\**\*.go`, "a/b.go")
	f.Fuzz(func(t *testing.T, body, frontMatter, path string) {
		files := folder{"AGENTS.md": "# " + body, "x.md": body, cursor: ruleFile(frontMatter, body), ".env": "A=b"}
		result := files.chain(t, at(path))
		require.Equal(t, files.chain(t, at()).Stable, result.Stable)
		for _, file := range result.Files() {
			require.Contains(t, files, file.Path)
			require.NotEqual(t, ".env", file.Path)
		}
	})
}
