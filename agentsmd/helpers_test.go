package agentsmd_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/internal/diagtest"
	"github.com/situate-dev/situate/internal/foldertest"
)

type folder foldertest.Files

func (f folder) fs() fs.FS { return foldertest.Files(f).FS() }

func (f folder) chain(t *testing.T, opts agentsmd.Options) *agentsmd.Result {
	t.Helper()
	result, err := agentsmd.Chain(t.Context(), f.fs(), opts)
	require.NoError(t, err)
	return result
}

func at(paths ...string) agentsmd.Options { return agentsmd.Options{Paths: paths} }

// names returns the files' paths, with spaces between them.
func names(files []agentsmd.File) string {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " ")
}

// scenario is a folder with the files and diagnostics that it should give.
type scenario struct {
	folder         folder
	opts           agentsmd.Options
	want, problems string
}

func run(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			result := s.folder.chain(t, s.opts)
			require.Equal(t, s.want, names(result.Files()))
			require.Equal(t, s.problems, diagtest.Places(result.Diagnostics()))
		})
	}
}

func ruleFile(frontMatter, body string) string { return "---\n" + frontMatter + "\n---\n" + body }
