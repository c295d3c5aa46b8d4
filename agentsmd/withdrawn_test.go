package agentsmd_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/internal/foldertest"
)

func TestWithdrawnTellsDeletedFromOutOfReach(t *testing.T) {
	folder := foldertest.Files{
		"api/AGENTS.override.md": "new", "api/AGENTS.md": "old", "api/v2/AGENTS.md": "new", "web/AGENTS.md": "web",
		".cursor/rules/ts.mdc": "---\nglobs: *.ts\n---\nts",
	}
	found, err := agentsmd.Chain(t.Context(), folder.FS(), agentsmd.Options{Paths: []string{"api/v2/a.go"}})
	require.NoError(t, err)
	for name, want := range map[string]bool{
		"api/AGENTS.md": true, "api/CLAUDE.local.md": true, ".cursor/rules/gone.mdc": true,
		"api/AGENTS.override.md": false, "api/v2/AGENTS.md": false, "web/AGENTS.md": false, ".cursor/rules/ts.mdc": false, "api/imported.md": false,
	} {
		assert.Equal(t, want, found.Withdrawn(name), name)
	}
}
