package scope_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/sharedtest"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/scope"
)

// files maps paths to content.
type files map[string]string

func (f files) layer(opts project.Options) *project.Layer {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	p, err := project.Load(context.Background(), fsys, opts)
	if err != nil {
		panic(err)
	}
	return p.Layer
}

func (f files) global() *project.Layer { return f.layer(project.Options{Global: true}) }

func (f files) project() *project.Layer { return f.layer(project.Options{}) }

func each[T any](list []T, text func(T) string) (texts []string) {
	for _, item := range list {
		texts = append(texts, text(item))
	}
	return texts
}

func profileIDs(list []scope.Profile) []string {
	return each(list, func(p scope.Profile) string { return p.ID })
}

func skillNames(list []scope.Skill) []string {
	return each(list, func(s scope.Skill) string { return s.Name })
}

func pendingNames(r *scope.Resolved) []string {
	return each(r.Pending(), func(p scope.Privileged) string { return string(p.Kind) + " " + p.Name })
}

func problems(r *scope.Resolved) []string {
	return each(r.Diagnostics(), func(d scope.Diagnostic) string { return fmt.Sprintf("%s %s:%d", d.Code, d.Path, d.Line) })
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
		Enabled: true, Pattern: "*.promptinclude.md", MaxDepth: 10, MaxFiles: 50, MaxFileTokens: 2000, MaxTotalTokens: 8000,
		Keys: map[string]scope.Origin{},
	}, r.Include())
}

func TestSample(t *testing.T) {
	p, err := project.Load(t.Context(), os.DirFS(sharedtest.Path(t, "samples/apc-example")), project.Options{})
	require.NoError(t, err)
	r := scope.Resolve(scope.Input{Project: p.Layer, Profile: "sofia"})
	assert.Equal(t, []string{"martin", "sofia"}, profileIDs(r.Profiles()))
	assert.Equal(t, []string{"apc-session", "apx", "customer-support", "escalation", "pricing", "sales-funnel"}, skillNames(r.Skills()))
	assert.Equal(t, []string{"server filesystem", "server brave"}, pendingNames(r))
	assert.Empty(t, r.Servers())
	active, _ := r.Profile()
	assert.Contains(t, active.Body.Text, "Handle customer support")
	assert.Equal(t, ".apc/agents/sofia/memory.md", active.Notes.Path)
	assert.Equal(t, []string{"customer-support", "escalation"}, active.Skills)
}
