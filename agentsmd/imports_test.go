package agentsmd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/internal/diagtest"
)

func TestWhatIsAnImport(t *testing.T) {
	for content, want := range map[string]string{
		"@x.md":                            "x.md",
		"See @./x.md, (@d/y.md) **@z**.":   "x.md d/y.md z",
		"@x.md#part [@z](z)":               "x.md z",
		`@a\ b.md @d\y.md`:                 "a b.md d/y.md",
		"参照：@x.md。":                        "x.md",
		"@x.mdを読む":                         "x.md",
		"詳細は@d/y.mdと@zを参照":                 "d/y.md z",
		"@API設計.mdを読む":                     "API設計.md",
		"@x.md @x.md @d/../x.md":           "x.md",
		"a ` tick @x.md":                   "x.md",
		"`a\n\n@x.md `":                    "x.md",
		"- `a\n- @x.md `":                  "x.md",
		"\\`@z @x.md`":                     "x.md",
		"```a``` @x.md":                    "x.md",
		"```\n@z\n```\n@x.md":              "x.md",
		"<!--\n@z\n--> @x.md":              "x.md",
		"`@x.md` ``a ` @z`` `b\n@d/y.md `": "",
		"````md\n```\n@x.md\n```\n````":    "",
		"1. ~~~\n   @x.md\n   ~~~":         "",
		"> ```\n> @x.md":                   "",
		"@scope/pkg @param me@x.md @d @":   "",
		"@/components/Button @absent.md":   "",
		"See:#[[file:a b.md]]#[[file:z]]":  "a b.md z",
		"`#[[file:z]]` #[[file:x.md\n]]":   "",
	} {
		f := folder{"AGENTS.md": content, "x.md": "x", "d/y.md": "y", "z": "z", "a b.md": "ab", "API設計.md": "j"}
		result := f.chain(t, at())
		assert.Equal(t, strings.TrimPrefix(content, "<!--\n@z\n--> "), result.Files()[0].Text)
		assert.Equal(t, want, names(result.Files()[1:]), content)
		assert.Empty(t, result.Diagnostics(), content)
	}
}

func TestImports(t *testing.T) {
	run(t, map[string]scenario{
		"relative to the importer, each once": {
			folder: folder{
				"AGENTS.md": "@d/a.md @d/b.md", "d/a.md": "@b.md @c.md", "d/b.md": "b @c.md", "d/c.md": "c",
				"b.md": "no",
			},
			want: "AGENTS.md d/a.md d/b.md d/c.md",
		},
		"absolute, inside": {
			folder: folder{"AGENTS.md": "@/app/a.md", "a.md": "a"}, opts: agentsmd.Options{Roots: []string{"/app"}},
			want: "AGENTS.md a.md",
		},
		"code is not searched": {folder: folder{"AGENTS.md": "@a.py", "a.py": "@b", "b": "b"}, want: "AGENTS.md a.py"},
		"cycles": {
			folder: folder{"AGENTS.md": "@a.md", "a.md": "\n@link.md\n\n@a.md", "link.md": "-> AGENTS.md"},
			want:   "AGENTS.md a.md", problems: "cycle a.md:2, cycle a.md:4",
		},
		"confined": {
			folder: folder{
				"AGENTS.md": "@../up.md\n@~/mine.md\n@/etc/motd\n" +
					"@.env @.git/config @private.md @out.md @d/CLAUDE.local.md",
				".gitignore": "private.md\n*.local.md", ".env": "A=b", ".git/config": "c", "private.md": "p",
				"out.md":            "-> ../x",
				"d/CLAUDE.local.md": "l",
			},
			want: "AGENTS.md d/CLAUDE.local.md",
			problems: "refused .env:0, refused .git/config:0, outside AGENTS.md:1, " +
				"outside AGENTS.md:2, outside AGENTS.md:3, " +
				"outside out.md:0, refused private.md:0",
		},
		"a rule's lines count its front matter": {
			folder: folder{".claude/rules/r.md": ruleFile("a: b", "@../../../x.md")},
			want:   ".claude/rules/r.md", problems: "outside .claude/rules/r.md:4",
		},
	})
}

func TestImportDepth(t *testing.T) {
	f := folder{"AGENTS.md": "@1.md"}
	for i := 1; i <= 6; i++ {
		f[fmt.Sprintf("%d.md", i)] = fmt.Sprintf("@%d.md", i+1)
	}
	result := f.chain(t, at())
	assert.Equal(t, "AGENTS.md 1.md 2.md 3.md 4.md 5.md", names(result.Files()))
	assert.Equal(t, "limit 5.md:1", diagtest.Places(result.Diagnostics()))

	f["AGENTS.md"] = "@1.md @5.md"
	result = f.chain(t, at())
	assert.Equal(t, "AGENTS.md 1.md 2.md 3.md 4.md 5.md 6.md", names(result.Files()), "a shorter route reaches further")
	assert.Empty(t, result.Diagnostics())
}

// repeat joins format, given each number from 0 to n-1.
func repeat(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}
