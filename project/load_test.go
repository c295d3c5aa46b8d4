package project_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/layer"
	"github.com/situate-dev/situate/internal/sharedtest"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/tree"
)

// folderOf maps paths to content. A content that starts with "-> " is a link.
type folderOf map[string]string

func (f folderOf) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else {
			fsys[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return fsys
}

func (f folderOf) load(tb testing.TB) *project.Project {
	tb.Helper()
	return f.loadWith(tb, project.Options{Name: "shop"})
}

func (f folderOf) loadWith(tb testing.TB, opts project.Options) *project.Project {
	tb.Helper()
	p, err := project.Load(tb.Context(), f.fs(), opts)
	require.NoError(tb, err)
	return p
}

// problemsOf returns "code path:line" for each diagnostic.
func problemsOf(p *project.Project) []string {
	return eachOf(p.Diagnostics, diagtest.Place)
}

func eachOf[T any](list []T, text func(T) string) (texts []string) {
	for _, item := range list {
		texts = append(texts, text(item))
	}
	return texts
}

func textPaths(texts []project.Text) []string {
	return eachOf(texts, func(t project.Text) string { return t.Path })
}

// everything has one of each file that Load reads.
var everything = folderOf{
	".a0proj/project.json": "{\n\"title\": \"Café\",\n\"instructions\": \"Be brief.\"\n}\n",
	".a0proj/situate.json": "{\"version\": 1,\n\"goal\": \"Ship\", " +
		"\"default_profile\": \"dev\"}\n",
	".a0proj/instructions/style.md":              "One.\nTwo.\n",
	".a0proj/documents/brief.txt":                "Brief.\n",
	".a0proj/variables.env":                      "# where\nREGION=eu\n",
	".a0proj/mcp_servers.json":                   "{\"mcpServers\": {\n\"fs\": {\"command\": \"fs\"}}}\n",
	".a0proj/agents.json":                        "{\n\"hacker\": {\"enabled\": false}}\n",
	".a0proj/agents/dev/agent.yaml":              "title: Dev\ncontext: |\n  Code.\n  Tests.\n",
	".a0proj/agents/ops/agent.json":              "{\"title\": \"Ops\"}\n",
	".a0proj/prompts/role.md":                    "{{role}}\n",
	".a0proj/skills/ship/SKILL.md":               "---\nname: ship\ndescription: Ships.\n---\nSteps.\n",
	".a0proj/plugins/web/config.json":            "{\"depth\": 2}\n",
	".a0proj/plugins/_model_config/config.json":  "{\"model_preset\": \"fast\"}\n",
	".a0proj/plugins/_model_config/presets.yaml": "- name: fast\n  chat: {name: small}\n",
	".a0proj/plugins/_promptinclude/config.json": "{\"max_file_count\": 3}\n",
	".apc/project.json":                          "{\"kind\": \"company\"}\n",
	".apc/memory.md":                             "Notes.\n",
	".apc/organization.json":                     "{\"areas\": [{\"slug\": \"ops\"}]}\n",
	".apc/mcps.json":                             "{\"mcpServers\": {\"a\": {\"url\": \"https://a.example\"}}}\n",
	".apc/mcps.local.json":                       "{\"mcpServers\": {\"b\": {\"command\": \"b\"}}}\n",
	".apc/plans/q1.md":                           "---\ntitle: Q1\nstatus: active\n---\n",
	".apc/agents/ana.md":                         "---\nname: Ana\n---\nHelp.\n",
	".apc/agents/ana/memory.md":                  "Likes tea.\n",
	".apc/skills/price.md":                       "# Price\n\nThe list.\n",
	"MEMORY.md":                                  "More notes.\n",

	".mcp.json":                              "{\"mcpServers\": {\n\"db\": {\"command\": \"db\"}}}\n",
	".vscode/mcp.json":                       "{\"servers\": {\n\"db\": {\"command\": \"db\"}}}\n",
	".codex/config.toml":                     "[mcp_servers.db]\ncommand = \"db\"\n",
	".claude/settings.json":                  "{\"skillOverrides\": {\n\"ship\": \"name-only\"}}\n",
	".claude/agents/qa.md":                   "---\nname: qa\ntools: Read, Agent(a, b)\n---\nTest.\n",
	".claude/commands/go/fix.md":             "Fix it.\n",
	".claude/skills/lint":                    "../../.agents/skills/lint\n",
	".agents/skills/lint/SKILL.md":           "---\ndescription: Lints.\n---\nSteps.\n",
	".agents/skills/lint/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
	".a0proj/plugins/_skills/config.json":    "{\"hidden_skills\": [\n{\"name\": \"price\"}]}\n",
}

func TestLoadPlainFolder(t *testing.T) {
	p := folderOf{"main.go": "package main"}.load(t)
	assert.Zero(t, *layer.Of(p.Layer))
	assert.Equal(t, &project.Project{
		Header: project.Header{
			Title:           "shop",
			IncludeAgentsMD: true,
			FileStructure:   project.DefaultFileStructure(),
		},
		Layer: p.Layer,
	}, p)
	assert.Equal(t, project.FileStructure{
		Enabled:    true,
		MaxDepth:   5,
		MaxFiles:   20,
		MaxFolders: 20,
		MaxLines:   250,
		Ignore:     ".git/\nnode_modules/\nvenv/\n__pycache__/\n.npm/\n",
	}, p.FileStructure)
}

func TestLoadHeaderFieldByField(t *testing.T) {
	p := folderOf{
		".apc/project.json": `{"name": "APC", "description": "From APC", "kind": "App", "apx_id": "ea6f", ` +
			`"created": null}`,
		".apc/situate.json": `{"version": 1, "goal": "Grow", "default_profile": "ana"}`,
		".a0proj/project.json": `// typed by hand
			{"title": "Zero", "description": "", "instructions": "One\r\nTwo", "color": "#f00", "git_url": null,
			 "include_agents_md": "Off", /* comment */
			 "file_structure": {"max_depth": "3", "max_lines": 0, "max_files": 7.0, "gitignore": "",},} // end`,
		".a0proj/situate.json": `{"default_profile": "dev"}`,
	}.load(t)
	assert.Empty(t, p.Diagnostics)
	assert.Equal(t, []project.Layout{project.AgentZero, project.APC}, p.Layouts)
	assert.Equal(t, project.Header{
		Title: "Zero", Description: "From APC", Instructions: "One\nTwo", InstructionsPath: ".a0proj/project.json",
		Color: "#f00", Kind: project.App, APXID: "ea6f", Goal: "Grow", DefaultProfile: "dev",
		FileStructure: project.FileStructure{Enabled: true, MaxDepth: 3, MaxFiles: 7, MaxFolders: 20},
	}, p.Header)
}

func TestLoadBadHeaderCostsLittle(t *testing.T) {
	for name, tc := range map[string]struct{ file, content, title, problem string }{
		"syntax":    {"project.json", "{\n\"title\": hunter2\n}", "shop", "malformed .a0proj/project.json:2"},
		"cut short": {"project.json", "{\n\"title\": \"T\"\n", "shop", "malformed .a0proj/project.json:2"},
		"no object": {"project.json", `["hunter2"]`, "shop", "malformed .a0proj/project.json:1"},
		"one key": {"project.json", "{\"title\": \"T\",\n" +
			"\"include_agents_md\": \"hunter2\"}", "T", "malformed .a0proj/project.json:2"},
		"negative cap": {"project.json", `{"title": "T", ` +
			`"file_structure": {"max_lines": -1}}`, "T", "malformed .a0proj/project.json:1"},
		"kind":     {"project.json", `{"title": "T", "kind": "hunter2"}`, "T", "malformed .a0proj/project.json:1"},
		"binary":   {"project.json", "\x00\x01", "shop", "binary .a0proj/project.json:0"},
		"a folder": {"project.json/x", "", "shop", "not-regular .a0proj/project.json:0"},
		"link out": {"project.json", "-> ../../x", "shop", "outside .a0proj/project.json:0"},
		"newer":    {"situate.json", `{"version": 2}`, "shop", "unavailable .a0proj/situate.json:1"},
	} {
		t.Run(name, func(t *testing.T) {
			p := folderOf{".a0proj/" + tc.file: tc.content, ".a0proj/instructions/a.md": "A"}.load(t)
			assert.Equal(t, []string{tc.problem}, problemsOf(p))
			assert.NotContains(t, fmt.Sprint(p.Diagnostics), "hunter2")
			assert.Equal(t, tc.title, p.Title)
			assert.True(t, p.IncludeAgentsMD)
			assert.Equal(t, 250, p.FileStructure.MaxLines)
			assert.Len(t, p.InstructionFiles, 1)
		})
	}
}

func TestLoadGitURLWithoutCredentials(t *testing.T) {
	for written, want := range map[string][]string{
		"https://h.example/a/b.git":                      {"https://h.example/a/b.git"},
		"https://h.example/a/b@v1":                       {"https://h.example/a/b@v1"},
		"git@h.example:a/b.git":                          {"git@h.example:a/b.git"},
		"ssh://git@h.example:22/a":                       {"ssh://git@h.example:22/a"},
		"https://ana@h.example/a":                        {"https://h.example/a"},
		"https://ana:hunter2@h.example/a":                {"https://h.example/a", "hunter2"},
		"https://ana:hun/t@er2@h.example/a":              {"https://h.example/a", "hun/t@er2"},
		"ana:hunter2@h.example/a":                        {"h.example/a", "hunter2"},
		"https://a1b2c3d4e5f6a7b8c9@h.example/a":         {"https://h.example/a", "a1b2c3d4e5f6a7b8c9"},
		"https://h.example/a.git?private_token=hunter22": {"https://h.example/a.git", "hunter22"},
	} {
		p := folderOf{".a0proj/project.json": fmt.Sprintf(`{"git_url": %q}`, written)}.load(t)
		assert.Equal(t, want, append([]string{p.GitURL}, p.Layer.Credentials()...), written)
	}
}

func TestLoadTexts(t *testing.T) {
	p := folderOf{
		".a0proj/instructions/b.yaml":   "b: 1",
		".a0proj/instructions/a.md":     "A",
		".a0proj/instructions/empty.md": "\n",
		".a0proj/instructions/.gitkeep": "",
		".a0proj/instructions/sub/c.md": "C",
		".a0proj/instructions/d.pdf":    "%PDF-1.4",
		".a0proj/instructions/env.md":   "-> ../../.env",
		".apc/instructions/a.md":        "old A",
		".apc/documents/x/y.md":         "Y",
		".apc/documents/.DS_Store":      "\x00",
		".apc/memory.md":                "Fixed",
		".apc/plans/a.md":               "---\ntitle: Use: this\nstatus: Active\n---\n",
		".apc/plans/b.md":               "---\nstatus: done\n---\n",
		".apc/plans/c.md":               "---\nstatus: active\n---\n",
		"MEMORY.md":                     "Workspace",
		".env":                          "A=hunter2",
	}.load(t)
	assert.Equal(t, []project.Text{{".a0proj/instructions/a.md", "A"}, {".a0proj/instructions/b.yaml", "b: 1"}},
		p.InstructionFiles)
	assert.Equal(t, []project.Text{{".apc/documents/x/y.md", "Y"}}, p.Documents)
	assert.Equal(t, []project.Text{{".apc/memory.md", "Fixed"}, {"MEMORY.md", "Workspace"}}, p.Notes)
	assert.EqualExportedValues(t,
		[]project.Plan{{Title: "Use: this", Path: ".apc/plans/a.md"}, {Title: "c", Path: ".apc/plans/c.md"}}, p.Plans)
	assert.Equal(t, []string{
		"binary .a0proj/instructions/d.pdf:0", "refused .a0proj/instructions/env.md:0",
		"not-regular .a0proj/instructions/sub:0", "overridden .apc/instructions/a.md:0",
	}, problemsOf(p))

	linked := folderOf{".apc/memory.md": "Fixed", "MEMORY.md": "-> .apc/memory.md"}.load(t)
	assert.Equal(t, []string{".apc/memory.md"}, textPaths(linked.Notes))
}

func TestLoadOrganization(t *testing.T) {
	areas := strings.Repeat(`{"slug": "a", "name": "A", "goal": "G"},`+"\n", 41)
	roles := strings.Repeat(`{"slug": "r", "area": "a", "description": "D"},`, 201)
	folder := folderOf{
		".apc/project.json":      `{"kind": "company"}`,
		".apc/organization.json": `{"areas": [` + areas + `], "roles": [7,` + "\n" + roles + `]}`,
	}
	p := folder.load(t)
	assert.Equal(t, slices.Repeat([]project.Area{{Slug: "a", Name: "A", Goal: "G"}}, 40), p.Organization.Areas)
	assert.Equal(t, slices.Repeat([]project.Role{{Slug: "r", Name: "r", Area: "a", Description: "D"}}, 200),
		p.Organization.Roles)
	assert.Equal(
		t,
		[]string{
			"limit .apc/organization.json:41",
			"malformed .apc/organization.json:42",
			"limit .apc/organization.json:43",
		},
		problemsOf(p),
	)

	folder[".apc/project.json"] = `{"kind": "app"}`
	p = folder.load(t)
	assert.Zero(t, p.Organization)
	assert.Equal(t, []string{"unavailable .apc/organization.json:0"}, problemsOf(p))
}

func TestLoadVariablesAndSecrets(t *testing.T) {
	p := folderOf{
		".a0proj/variables.env": "# Where we run\nregion=eu\nN=1\n",
		".a0proj/secrets.env":   "# For CI\nTOKEN=hunter2\n",
	}.load(t)
	assert.Empty(t, p.Diagnostics)
	assert.EqualExportedValues(t, []layer.Variable{
		{
			Name:     "REGION",
			Value:    "eu",
			Comment:  "Where we run",
			Position: layer.Position{Path: ".a0proj/variables.env", Line: 2},
		},
		{Name: "N", Value: "1", Position: layer.Position{Path: ".a0proj/variables.env", Line: 3}},
	}, resourcesOf(p).Variables)
	assert.Equal(t, ".a0proj/secrets.env", p.SecretsPath)
	assert.Equal(t, map[string]string{"TOKEN": "hunter2"}, p.Secrets.Values())
	assert.Equal(t, "For CI", p.Secrets.Entries()[0].Comment)

	inAPC := folderOf{".apc/secrets.env": "TOKEN=hunter2"}.load(t)
	assert.Nil(t, inAPC.Secrets)
	assert.Equal(t, []string{"exposed .apc/secrets.env:0"}, problemsOf(inAPC))
}

func TestLoadWarnsOfSecretsThatGitSees(t *testing.T) {
	exposed := []string{"exposed .a0proj/secrets.env:0"}
	folder := folderOf{".a0proj/secrets.env": "TOKEN=hunter2"}
	assert.Empty(t, problemsOf(folder.load(t)), "no repository")
	assert.Equal(t, exposed, problemsOf(folder.loadWith(t, project.Options{Enclosing: &tree.Enclosing{}})))
	folder[".git/HEAD"] = ""
	assert.Equal(t, exposed, problemsOf(folder.load(t)))
	folder[".a0proj/.gitignore"] = "*.env"
	assert.Empty(t, problemsOf(folder.load(t)))
}

func TestLoadFails(t *testing.T) {
	for name, folder := range map[string]folderOf{
		"a folder":  {".a0proj/secrets.env/x": ""},
		"a link":    {".a0proj/secrets.env": "-> ../.env", ".env": "A=hunter2"},
		"too large": {".a0proj/secrets.env": strings.Repeat("A=hunter2\n", 110_000)},
	} {
		_, err := project.Load(t.Context(), folder.fs(), project.Options{})
		require.ErrorContains(t, err, ".a0proj/secrets.env", name)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := project.Load(t.Context(), os.DirFS(t.TempDir()+"/absent"), project.Options{})
	require.ErrorIs(t, err, fs.ErrNotExist)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = project.Load(ctx, everything.fs(), project.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestLoadGlobalFolder(t *testing.T) {
	folder := folderOf{"secrets.env": "TOKEN=hunter2", "MEMORY.md": "Not a project's", ".claude/skills/x/SKILL.md": "X"}
	for name, content := range everything {
		if inside, ok := strings.CutPrefix(name, ".a0proj/"); ok {
			folder[inside] = content
		}
	}
	p := folder.loadWith(t, project.Options{Global: true})
	assert.Empty(t, p.Diagnostics)
	assert.Empty(t, p.Layouts)
	assert.Empty(t, p.Notes)
	assert.Equal(t, "secrets.env", p.SecretsPath)
	assert.Equal(t, "dev", resourcesOf(p).DefaultProfiles[0].Value)
	assert.JSONEq(t, `{"presets": 1, "profiles": 2, "prompts": 1, "servers": 1, "skills": 1, "variables": 1}`,
		fmt.Sprint(p.Layer))
}

func TestLoadAsPeopleSaveFiles(t *testing.T) {
	clean := everything.load(t)
	require.Empty(t, clean.Diagnostics)
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			require.NoError(t, err)
			return encoded
		}
	}
	for name, save := range map[string]func(string) string{
		"BOM":       func(s string) string { return "\ufeff" + s },
		"CRLF":      func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16 LE": utf16(unicode.LittleEndian),
		"UTF-16 BE": utf16(unicode.BigEndian),
	} {
		saved := folderOf{}
		for path, content := range everything {
			saved[path] = save(content)
		}
		assert.Equal(t, clean, saved.load(t), name)
	}

	upper := folderOf{}
	for path, content := range everything {
		upper[strings.ToUpper(path)] = content
	}
	upper[".CLAUDE/SKILLS/LINT"] = strings.ToUpper(everything[".claude/skills/lint"])
	upper[".A0PROJ/PROJECT.JSON"] = `{"Title": "Café"}`
	p := upper.load(t)
	assert.Empty(t, p.Diagnostics)
	assert.Equal(t, "Café", p.Title)
	assert.Equal(t, fmt.Sprint(clean), fmt.Sprint(p), "the counts")
}

func TestLoadPrintsNoSecret(t *testing.T) {
	folder := maps.Clone(everything)
	folder[".a0proj/secrets.env"] = "TOKEN=hunter2"
	folder[".a0proj/project.json"] = `{"title": "hunter2"}`
	folder[".a0proj/skills/hunter2/SKILL.md"] = "hunter2"
	folder[".a0proj/mcp_servers.json"] = `{"mcpServers": {"a": {"command": "a", "env": {"API_KEY": "hunter3"}}}}`
	p := folder.load(t)
	for _, value := range []any{p, *p, p.Layer, *p.Layer, struct{ l project.Layer }{*p.Layer}} {
		var out strings.Builder
		fmt.Fprintf(&out, "%v %+v %#v %s %q", value, value, value, value, value)
		require.NoError(t, json.NewEncoder(&out).Encode(value))
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", value)
		assert.NotContains(t, out.String(), "hunter", "%T", value)
	}
}

func TestLoadSample(t *testing.T) {
	p, err := project.Load(t.Context(), os.DirFS(sharedtest.Path(t, "samples/apc-example")), project.Options{})
	require.NoError(t, err)
	assert.Empty(t, p.Diagnostics)
	assert.Equal(t, "My First APC Project", p.Title)
	assert.EqualExportedValues(t,
		[]project.Plan{{Title: "Support response refresh", Path: ".apc/plans/support-response-refresh.md"}}, p.Plans)
	assert.Empty(t, p.Layer.Credentials())
}

// stalling calls stall whenever something is opened.
type stalling struct{ stall func() }

func (s stalling) Open(string) (fs.File, error) {
	s.stall()
	return nil, fs.ErrNotExist
}

func TestCancellingDoesNotWaitForALongStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := project.Load(ctx, stalling{func() { cancel(); <-t.Context().Done() }}, project.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

// resourcesOf returns what a project defines, with nothing masked.
func resourcesOf(p *project.Project) *layer.Resources {
	return layer.Of(p.Layer).WithMask(func(text string) string { return text })
}
