package projectctx_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/tree"
)

// These are for profiling. internal/bench has the comparison with ripgrep.

func largeFolder(b *testing.B) string {
	dir := os.Getenv("SITUATE_LARGE")
	if dir == "" {
		b.Skip("set SITUATE_LARGE to a large folder")
	}
	return dir
}

func BenchmarkFirstTurn(b *testing.B) { firstTurns(b, projectctx.Request{Dir: largeFolder(b)}) }

func firstTurns(b *testing.B, req projectctx.Request) {
	b.Helper()
	for b.Loop() {
		builder, err := projectctx.NewBuilder(projectctx.Options{})
		require.NoError(b, err)
		turnOf(b, builder, req)
		require.NoError(b, builder.Close())
	}
}

func BenchmarkUnchangedTurn(b *testing.B) {
	for name, opts := range map[string]projectctx.Options{"watches": {}, "stamps": {NoWatches: true}} {
		b.Run(name, func(b *testing.B) {
			builder, req := openBuilder(b, opts), projectctx.Request{Dir: largeFolder(b)}
			turnOf(b, builder, req)
			turnOf(b, builder, req)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if _, err := builder.Build(b.Context(), req); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}

func BenchmarkWholeTree(b *testing.B) {
	fsys := os.DirFS(largeFolder(b))
	for b.Loop() {
		_, err := tree.Build(b.Context(), fsys, tree.Options{})
		require.NoError(b, err)
	}
}

// Each tenfold step should cost at most twelve times the one before.
func BenchmarkScaling(b *testing.B) {
	for _, folders := range []int{100, 1000, 10_000} {
		b.Run(strconv.Itoa(folders), func(b *testing.B) {
			project := folderOf{}
			for i := range folders {
				dir := fmt.Sprintf("%d/%d/", i/100, i%100)
				project[dir+".gitignore"], project[dir+"a.go"], project[dir+"a.promptinclude.md"] = "*.log", "", "Rule."
			}
			firstTurns(b, projectctx.Request{Dir: project.Dir(b)})
		})
	}
}

func BenchmarkFileComesAndGoes(b *testing.B) {
	builder, req := openBuilder(b, projectctx.Options{}), projectctx.Request{Dir: largeFolder(b)}
	name := filepath.Join(req.Dir, "comes-and-goes")
	for b.Loop() {
		require.NoError(b, os.WriteFile(name, nil, 0o644))
		turnOf(b, builder, req)
		require.NoError(b, os.Remove(name))
		turnOf(b, builder, req)
	}
}

func BenchmarkSaveByRename(b *testing.B) {
	builder, req := openBuilder(b, projectctx.Options{}), projectctx.Request{Dir: largeFolder(b)}
	name := filepath.Join(req.Dir, "saved")
	for b.Loop() {
		require.NoError(b, os.WriteFile(name+"~", nil, 0o644))
		require.NoError(b, os.Rename(name+"~", name))
		turnOf(b, builder, req)
	}
	require.NoError(b, os.Remove(name))
}
