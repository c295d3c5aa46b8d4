package scope_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/sharedtest"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/scope"
	"github.com/situate-dev/situate/secrets"
)

// files maps paths to content.
type files map[string]string

func (f files) global() *project.Layer { return load(project.Options{Global: true}, f) }

func (f files) project() *project.Layer { return load(project.Options{}, f) }

func each[T any](list []T, text func(T) string) (texts []string) {
	for _, item := range list {
		texts = append(texts, text(item))
	}
	return texts
}

func profileIDs(list []scope.Profile) []string {
	return each(list, func(p scope.Profile) string { return p.ID })
}

// lastLine leaves out the line that names a skill's folder.
func lastLine(body string) string { return body[strings.LastIndex(body, "\n")+1:] }

func skillNames(list []scope.Skill) []string {
	return each(list, func(s scope.Skill) string { return s.Name })
}

func pendingNames(r *scope.Resolved) []string {
	return each(r.Pending(), func(p scope.Privileged) string { return string(p.Kind) + " " + p.Name })
}

func problems(r *scope.Resolved) []string {
	return each(r.Diagnostics(), diagtest.Place)
}

func TestNothingResolvesToNothing(t *testing.T) {
	r := scope.Resolve(scope.Input{})
	_, hasProfile := r.Profile()
	_, hasPreset := r.Preset()
	_, hasFolder := r.WorkingFolder()
	assert.False(t, hasProfile || hasPreset || hasFolder)
	assert.Empty(t, r.Fallback())
	assert.Empty(t, r.Diagnostics())
	assert.Equal(t, scope.Plugin{Name: "any", Enabled: true}, r.Plugin("any"))
	assert.Equal(t, scope.Include{
		Enabled:        true,
		Pattern:        "*.promptinclude.md",
		MaxDepth:       10,
		MaxFiles:       50,
		MaxFileTokens:  2000,
		MaxTotalTokens: 8000,
		Keys:           map[string]scope.Origin{},
	}, r.Include())
}

func TestSample(t *testing.T) {
	p, err := project.Load(t.Context(), os.DirFS(sharedtest.Path(t, "samples/apc-example")), project.Options{})
	require.NoError(t, err)
	r := scope.Resolve(scope.Input{Project: p.Layer, Profile: "sofia"})
	assert.Equal(t, []string{"martin", "sofia"}, profileIDs(r.Profiles()))
	assert.Equal(t, []string{"apc-session", "apx", "customer-support", "escalation", "pricing", "sales-funnel"},
		skillNames(r.Skills()))
	assert.Equal(t, []string{"server filesystem", "server brave"}, pendingNames(r))
	assert.Empty(t, r.Servers())
	active, _ := r.Profile()
	assert.Contains(t, active.Body.Text, "Handle customer support")
	assert.Equal(t, ".apc/agents/sofia/memory.md", active.Notes.Path)
	assert.Equal(t, []string{"customer-support", "escalation"}, active.Skills)
}

func TestProfileOverridesAreSparse(t *testing.T) {
	r := scope.Resolve(scope.Input{
		Global: files{
			"agents/dev/agent.yaml":      "title: Developer\ndescription: Codes\ncontext: For code",
			"agents/dev/prompts/role.md": "global role",
			"agents/dev/prompts/tone.md": "{{tone}}",
		}.global(),
		Project: files{
			".a0proj/agents/Dev/agent.json":      `{"context": "Ours", "title": null, "description": ""}`,
			".a0proj/agents/Dev/prompts/role.md": "our role",
		}.project(),
		Profile: "DEV",
	})
	active, _ := r.Profile()
	assert.Equal(t, []string{"dev", "Developer", "Codes", "Ours"},
		[]string{active.ID, active.Title, active.Description, active.Context})
	assert.Equal(t, scope.GlobalProfile, active.Keys["title"].Rung)
	assert.Equal(t, scope.ProjectProfile, active.Keys["context"].Rung)
	assert.Equal(t, []string{"our role", "{{tone}}"}, each(r.Prompts(), func(p scope.Prompt) string { return p.Text }))
	assert.Empty(t, r.Diagnostics())
}

func TestNoToolsIsNotUnsetTools(t *testing.T) {
	profiles := scope.Resolve(scope.Input{Global: files{
		"agents/a.md": "---\ntools: []\n---\n", "agents/b/agent.yaml": "tools: []", "agents/c.md": "---\ntools:\n---\n",
	}.global()}).Profiles()
	assert.Equal(t, [][]string{{}, {}, nil}, [][]string{profiles[0].Tools, profiles[1].Tools, profiles[2].Tools})
}

func TestProfileFallback(t *testing.T) {
	global := files{
		"agents/a.md":  "A",
		"agents/b.md":  "B",
		"agents/c.md":  "C",
		"situate.json": `{"default_profile": "c"}`,
	}.global()
	for _, tc := range []struct{ chat, hidden, active, fallback string }{
		{"a", `{}`, "a", ""},
		{"", `{}`, "b", ""},
		{"a", `{"b": false, "c": false}`, "a", ""},
		{"a", `{"a": false}`, "b", `the chat's profile "a" is turned off on the project rung, ` +
			`so the project default is used`},
		{"z", `{"b": false, "z": true}`, "c", `the chat's profile "z" does not exist, so the global default is used`},
		{"", `{"b": false}`, "c", "the project default profile is turned off on the project rung, " +
			"so the global default is used"},
		{"a", `{"a": false, "b": false, "c": false}`, "", `the chat's profile "a" is turned off on the project ` +
			`rung, so no profile is active`},
	} {
		r := scope.Resolve(scope.Input{
			Global: global,
			Project: files{
				".a0proj/agents.json":  tc.hidden,
				".a0proj/situate.json": `{"default_profile": "b"}`,
			}.project(),
			Profile: tc.chat,
		})
		active, ok := r.Profile()
		assert.Equal(t, tc.active, active.ID, tc)
		assert.Equal(t, tc.active != "", ok, tc)
		assert.Equal(t, tc.fallback, r.Fallback(), tc)
		if tc.fallback != "" {
			assert.NotEmpty(t, r.Diagnostics(), tc)
		}
	}
}

func TestDiagnosticsNameTheFolder(t *testing.T) {
	missing := files{"situate.json": `{"default_profile": "x"}`}.global()
	r := scope.Resolve(
		scope.Input{
			Builtin: missing,
			Global:  missing,
			Project: files{".apc/situate.json": `{"default_profile": "x"}`}.project(),
		},
	)
	assert.Equal(
		t,
		[]string{
			"unavailable .apc/situate.json:1",
			"unavailable builtin:situate.json:1",
			"unavailable global:situate.json:1",
		},
		problems(r),
	)
}

func TestSkillsThatOnlyPeopleInvoke(t *testing.T) {
	r := scope.Resolve(scope.Input{
		Global: files{"skills/deploy/SKILL.md": "Global", "skills/review/SKILL.md": "Review"}.global(),
		Project: files{
			".claude/skills/deploy/SKILL.md": "Claude's",
			".agents/skills/deploy/SKILL.md": "---\ndisable-model-invocation: true\n---\nOurs",
		}.project(),
	})
	assert.Equal(t, []string{"review"}, skillNames(r.Skills()))
	assert.Equal(t, []string{"global:skills/deploy/SKILL.md"}, each(r.UserSkills()[0].Shadowed, scope.Source.File))
	for _, name := range []string{"deploy", "absent"} {
		_, ok := r.SkillBody(name)
		assert.False(t, ok, name)
	}
	body, _ := r.UserSkillBody("deploy")
	assert.Equal(t, "Ours", lastLine(body))
}

func TestPresetIsResolvedByName(t *testing.T) {
	in := scope.Input{Project: files{".a0proj/plugins/_model_config/config.json": `{"model_preset": "Fast"}`}.project()}
	slots := func(model, chat string) string {
		in.Global = files{
			"plugins/_model_config/presets.yaml": "- {name: fast, chat: " + model + "}\n- {name: strong, chat: big}",
		}.global()
		in.Preset = chat
		preset, _ := scope.Resolve(in).Preset()
		return string(preset.Slots)
	}
	assert.JSONEq(t, `{"chat": "small"}`, slots("small", ""))
	assert.JSONEq(t, `{"chat": "tiny"}`, slots("tiny", ""), "editing the preset")
	assert.JSONEq(t, `{"chat": "big"}`, slots("tiny", "strong"), "the chat overrides")
	assert.JSONEq(t, `{"chat": "tiny"}`, slots("tiny", ""), "and returns")
	assert.JSONEq(t, `{"chat": "tiny"}`, slots("tiny", "deleted"))
	assert.Equal(t, []string{"unavailable :0"}, problems(scope.Resolve(in)))
}

func TestCollectionsAreJoined(t *testing.T) {
	r := scope.Resolve(scope.Input{
		Global:  files{"agents/dev.md": "Dev"}.global(),
		Profile: "dev",
		Host: scope.Host{
			ProjectCollections: []string{"both", "specs"},
			ProfileCollections: map[string][]string{"dev": {"both", "code"}},
		},
	})
	assert.Equal(
		t,
		[]string{"both project 1", "code global-profile 0", "specs project 0"},
		each(r.Collections(),
			func(g scope.Grant) string { return fmt.Sprint(g.Name, " ", g.Rung, " ", len(g.Shadowed)) }),
	)
}

func TestProjectNeverRaisesABudget(t *testing.T) {
	const config = "plugins/_promptinclude/config.json"
	r := scope.Resolve(scope.Input{
		Global: files{config: `{"max_total_tokens": 20000, "max_file_count": 5, "gitignore": "tmp/"}`}.global(),
		Project: files{
			".a0proj/" + config: `{"max_total_tokens": 9000, "max_file_count": 6, "max_file_tokens": 0, "max_depth": -1,
			"gitignore": "old/"}`,
		}.project(),
		Trust: scope.Trust{All: true},
	})
	got := r.Include()
	assert.Equal(t, []int{9000, 5, 2000, 10}, []int{got.MaxTotalTokens, got.MaxFiles, got.MaxFileTokens, got.MaxDepth})
	assert.Equal(t, "tmp/\nold/", got.Ignore)
	assert.Equal(t, []string{"overridden .a0proj/" + config + ":1"}, problems(r))

	assert.False(t,
		scope.Resolve(scope.Input{Global: files{"plugins/_promptinclude/.toggle-0": ""}.global()}).Include().Enabled)
}

func TestResultsAreCopies(t *testing.T) {
	r := scope.Resolve(scope.Input{
		Global: files{
			"agents/a.md":       "---\ntools: read\n---\n",
			"skills/s/SKILL.md": "S",
			"mcp_servers.json":  `{"name": "s", "command": "c", "args": ["a"]}`,
		}.global(),
		Project: files{".apc/skills/s.md": "S"}.project(),
	})
	before, err := r.MarshalJSON()
	require.NoError(t, err)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			r.Profiles()[0].Tools[0] = "changed"
			r.Skills()[0].Shadowed[0].Path = "changed"
			r.Servers()[0].Args[0] = "changed"
		})
	}
	wg.Wait()
	after, err := r.MarshalJSON()
	require.NoError(t, err)
	assert.Equal(t, string(before), string(after))
}

// BenchmarkScreenIncludes has profiles whose patterns are each compared with the host's.
func BenchmarkScreenIncludes(b *testing.B) {
	for _, profiles := range []int{200, 2000} {
		global, local := files{}, files{}
		for i := range profiles {
			global[fmt.Sprintf("agents/a%d/agent.yaml", i)] = "title: Agent"
			local[fmt.Sprintf(".a0proj/agents/a%d/plugins/_promptinclude/config.json", i)] = `{"name_pattern": "*.md"}`
		}
		in := scope.Input{Global: global.global(), Project: local.project()}
		require.Len(b, scope.Resolve(in).Pending(), profiles)
		b.Run(fmt.Sprint(profiles), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				scope.Resolve(in)
			}
		})
	}
}

func BenchmarkResolve(b *testing.B) {
	for _, skills := range []int{200, 2000} {
		global, local := files{}, files{
			".apc/mcps.json": `{"mcpServers": {"a": {"command": "a"}, "b": {"command": "b"}}}`,
		}
		for i := range skills / 2 {
			global[fmt.Sprintf("skills/g%d/SKILL.md", i)] = "Does one thing well, and says when to use it."
			local[fmt.Sprintf(".apc/skills/p%d.md", i)] = "Does one thing well, and says when to use it."
		}
		for i := range skills / 4 {
			global[fmt.Sprintf("agents/a%d/agent.yaml", i)] = "title: Agent\ndescription: Helps with one thing."
			local[fmt.Sprintf(".apc/agents/a%d.md", i)] = "---\ndescription: Ours.\ntools: read\n---\nHelp."
		}
		in := scope.Input{Global: global.global(), Project: local.project(), Profile: "a1"}
		in.Mask = secrets.New(map[string]string{"TOKEN": "hunter2hunter2"}).Mask
		name := fmt.Sprintf("%d skills, %d profiles", skills, skills/4)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				scope.Resolve(in)
			}
		})
		b.Run(name+", listed", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r := scope.Resolve(in)
				_, _, _ = r.Skills(), r.Profiles(), r.Diagnostics()
			}
		})
	}
}
