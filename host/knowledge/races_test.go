package knowledge_test

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/internal/store/storetest"
	"github.com/situate-dev/situate/host/knowledge"
)

// lateEmbedder runs between a search's sync and its query.
type lateEmbedder func()

func (lateEmbedder) Model() string { return "none" }

func (e lateEmbedder) Embed(context.Context, []string) ([][]float32, error) {
	e()
	return nil, os.ErrClosed
}

// searchOvertaking lets a sync of f list its folder, calls change, and has another
// process search. The first sync writes when the other's has, before its query.
func (f *fixture) searchOvertaking(change func(other *knowledge.Store)) []string {
	listed, resume, done, calls := make(chan struct{}), make(chan struct{}), make(chan struct{}), 0
	f.onMask = func() {
		if calls++; calls == 2 { // the first is the handle's, and this the update's
			close(listed)
			<-resume
		}
	}
	go func() {
		defer close(done)
		_, err := f.handle.Sync(f.t.Context())
		assert.NoError(f.t, err)
	}()
	<-listed
	other := knowledge.New(storetest.Open(f.t, f.db.Home(), store.Options{}), lateEmbedder(func() { close(resume); <-done }))
	defer func() { require.NoError(f.t, other.Close()) }()
	change(other)
	return f.texts(other.Bind(f.a, []string{"manual"}), "topic")
}

func TestALateSyncKeepsAFileThatCameBack(t *testing.T) {
	f := newFixture(t)
	path := f.write(f.own, "a.md", "topic old")
	f.sync()
	require.NoError(t, os.Remove(path)) // as some editors do to save it
	assert.Equal(t, []string{"topic new"}, f.searchOvertaking(func(*knowledge.Store) { f.write(f.own, "a.md", "topic new") }))
}

func TestALateSyncIndexesNoFolderThatWasGivenUp(t *testing.T) {
	f, dir := newFixture(t), t.TempDir()
	f.define("manual", "topic old")
	f.write(dir, "doc.md", "topic new")
	require.NoError(t, f.SetProjectGrants(t.Context(), "a", "manual"))
	assert.Equal(t, []string{"topic new"}, f.searchOvertaking(func(other *knowledge.Store) {
		require.NoError(t, other.Define(t.Context(), "manual", dir))
	}))
}
