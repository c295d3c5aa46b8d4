//go:build unix

package agentsmd_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/foldertest"
)

func TestFIFODoesNotHang(t *testing.T) {
	dir := foldertest.Files{"CLAUDE.md": "See @pipe", ".claude/rules/a.md": "a"}.Dir(t)
	for _, name := range []string{"AGENTS.md", "pipe", ".claude/rules/b.md"} {
		require.NoError(t, syscall.Mkfifo(filepath.Join(dir, name), 0o644))
	}
	result, err := agentsmd.Chain(t.Context(), os.DirFS(dir), at())
	require.NoError(t, err)
	assert.Equal(t, "CLAUDE.md .claude/rules/a.md", names(result.Files()))
	assert.Equal(t, "not-regular .claude/rules/b.md:0, not-regular AGENTS.md:0, not-regular pipe:0",
		diagtest.Places(result.Diagnostics()))
}

func TestUnreadableFolderCostsOnlyItself(t *testing.T) {
	foldertest.SkipIfRoot(t)
	dir := foldertest.Files{"open/AGENTS.md": "a"}.Dir(t)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "locked"), 0))
	result, err := agentsmd.Chain(t.Context(), os.DirFS(dir), at("locked/a/x.go", "open"))
	require.NoError(t, err)
	assert.Equal(t, "open/AGENTS.md", names(result.Files()))
	assert.Equal(t, "unreadable locked:0", diagtest.Places(result.Diagnostics()))
}
