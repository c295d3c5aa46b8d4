package projectctx_test

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/context/find"
	"github.com/situate-dev/situate/internal/foldertest"
)

var uploader = foldertest.Files{
	"api/AGENTS.md":   "Wrap errors.",
	"api/upload.go":   "package api\n\nfunc retryUpload() {}\n",
	"docs/uploads.md": "# Upload with k-12345678\n",
	"web/cart.ts":     "export function total() {}\n",
}

func TestAQueryNamesTheLikelyFilesAndLoadsNoRule(t *testing.T) {
	b := openBuilder(t, projectctx.Options{})
	req := projectctx.Request{Dir: uploader.Dir(t), Secrets: map[string]string{"KEY": "k-12345678"}}
	plain := turnOf(t, b, req)

	req.Query = "uploads are retried for ever"
	turn := turnOf(t, b, req)
	assert.Equal(t, plain.Text()+`<ctx name="likely-files">
A guess, from the words of the user's message, at the files that it is about. Best first.
- api/upload.go: retryUpload, line 3
- docs/uploads.md: Upload with §§secret(KEY), line 1
</ctx>
`, turn.Text())

	matches, err := b.Find(t.Context(), req, 1)
	require.NoError(t, err)
	assert.Equal(t, []find.Match{{Path: "api/upload.go", Line: 3, Name: "retryUpload"}}, matches)

	req.Omit = []string{projectctx.SectionLikelyFiles}
	assert.Equal(t, plain.Text(), turnOf(t, b, req).Text())
	req.Omit, req.Query = nil, "thanks, go on"
	assert.Equal(t, plain.Text(), turnOf(t, b, req).Text())
	assert.NotContains(t, turnOf(t, b, projectctx.Request{Query: "upload"}).Text(), projectctx.SectionLikelyFiles)
}

func TestAQueryLeavesOtherTurnsUntouchedByEdits(t *testing.T) {
	inEveryMode(t, func(t *testing.T, warm *projectctx.ContextBuilder) {
		req := projectctx.Request{Dir: uploader.Dir(t)}
		asking := req
		asking.Query = "the total of a cart"
		ageStamps(t, warm, asking)
		before := turnOf(t, warm, req)

		foldertest.Files{"web/cart.ts": "export function taxes() {}\n"}.Write(t, req.Dir)
		assert.Same(t, before, turnOf(t, warm, req))
		assert.NotContains(t, turnOf(t, warm, asking).Text(), "total, line")
	})
}

func TestAnEditShowsWhereverTheFileIsAmongMany(t *testing.T) {
	inEveryMode(t, func(t *testing.T, warm *projectctx.ContextBuilder) {
		files := foldertest.Files{}
		for i := range 100 {
			files[fmt.Sprintf("f%02d.go", i)] = "func other() {}"
		}
		req := projectctx.Request{Dir: files.Dir(t), Query: "walrus"}
		found := func() []find.Match {
			matches, err := warm.Find(t.Context(), req, 0)
			require.NoError(t, err)
			return matches
		}
		require.Empty(t, found())
		for _, name := range []string{"f99.go", "f00.go", "f32.go", "a.go", "f31.go"} {
			foldertest.Files{name: "func walrus() {}"}.Write(t, req.Dir)
			assert.Equal(t, []find.Match{{Path: name, Line: 1, Name: "walrus"}}, found())
			require.NoError(t, os.Remove(filepath.Join(req.Dir, name)))
			assert.Empty(t, found())
		}
	})
}

// The Go distribution's net folder stands for real text.
func TestWhatAQueryKeepsIsSmallAndCounts(t *testing.T) {
	dir := filepath.Join(foldertest.GoRoot(t), "src", "net")
	var textBytes int64
	require.NoError(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				textBytes += info.Size()
			}
		}
		return err
	}))
	b, req := openBuilder(t, projectctx.Options{}), projectctx.Request{Dir: dir}
	turnOf(t, b, req)
	turnOf(t, b, req)
	heapBefore, countedBefore := heapInUse(), b.CacheSize()

	req.Query = "parse a cookie header"
	assert.Contains(t, turnOf(t, b, req).Text(), "- http/cookie.go")
	held, counted := int64(heapInUse())-int64(heapBefore), b.CacheSize()-countedBefore
	assert.Less(t, held, textBytes/4)
	assert.InEpsilon(t, held, counted, 0.25)
}

// hookedFS calls onOpen when one file is opened. Listing and measuring do not pass through it.
type hookedFS struct {
	fstest.MapFS
	name   string
	onOpen func()
}

func (h hookedFS) Open(name string) (fs.File, error) {
	if name == h.name {
		h.onOpen()
	}
	return h.MapFS.Open(name)
}

func TestNoSourceIsReadUntilThereIsAQuery(t *testing.T) {
	var opens atomic.Int32
	files := hookedFS{uploader.FS(), "api/upload.go", func() { opens.Add(1) }}
	b, req := openBuilder(t, projectctx.Options{}), projectctx.Request{FS: files, Paths: []string{"api/upload.go"}}
	assert.Contains(t, turnOf(t, b, req).Text(), "upload.go")
	assert.Zero(t, opens.Load())

	req.Query = "retry the upload"
	turnOf(t, b, req)
	assert.EqualValues(t, 1, opens.Load())
}

func TestCancellingAQueryDoesNotWaitForARead(t *testing.T) {
	b := openBuilder(t, projectctx.Options{})
	stuckRequest := func() (context.Context, projectctx.Request) {
		ctx, cancel := context.WithCancel(t.Context())
		files := hookedFS{uploader.FS(), "api/upload.go", func() {
			cancel()
			<-t.Context().Done() // the read lasts as long as the test
		}}
		return ctx, projectctx.Request{FS: files, Query: "retry the upload"}
	}
	ctx, req := stuckRequest()
	_, err := b.Find(ctx, req, 0)
	require.ErrorIs(t, err, context.Canceled)

	ctx, req = stuckRequest()
	_, err = b.Build(ctx, req)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAQueryRunsNoGitAndWritesNoFile(t *testing.T) {
	req := projectctx.Request{Dir: uploader.Dir(t), Query: "retry the upload"}
	foldertest.Commit(t, req.Dir, "first")
	before := foldertest.Read(t, req.Dir)
	// This git leaves a file behind, in the folder that also stands for the home and temporary ones.
	outside := t.TempDir()
	git := filepath.Join(outside, "git")
	require.NoError(t, os.WriteFile(git, []byte("#!/bin/sh\n: > \"$0.ran\"\n"), 0o700))
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "XDG_CACHE_HOME"} {
		t.Setenv(name, outside)
	}

	matches, err := openBuilder(t, projectctx.Options{}).Find(t.Context(), req, 0)
	require.NoError(t, err)
	assert.NotEmpty(t, matches)
	assert.Equal(t, before, foldertest.Read(t, req.Dir))
	assert.Len(t, foldertest.Read(t, outside), 1)
}

// Each query has fewer batches of files than the last, and the rest must not keep their old lists.
func TestAShrinkingFolderLeavesLittleBehind(t *testing.T) {
	skipIfShort(t)
	const count, step = 3200, 32
	files := foldertest.Files{}
	for i := range count {
		files[fmt.Sprintf("d%03d/f%d.go", i/step, i)] = "walrus"
	}
	b, req := openBuilder(t, projectctx.Options{}), projectctx.Request{Dir: files.Dir(t), Query: "walrus"}
	turnOf(t, b, req)
	before := heapInUse()
	for folder := range count/step - 1 {
		require.NoError(t, os.RemoveAll(filepath.Join(req.Dir, fmt.Sprintf("d%03d", folder))))
		_, err := b.Find(t.Context(), req, 0)
		require.NoError(t, err)
	}
	assert.Less(t, heapInUse(), before+1<<20)
}

func TestWarmFindEqualsNew(t *testing.T) {
	inEveryMode(t, func(t *testing.T, warm *projectctx.ContextBuilder) {
		home := foldertest.Files{"top/.git/": "", "top/middle/project/": "", "global/": ""}.Dir(t)
		c := &churn{
			Rand: rand.New(rand.NewPCG(3, 4)), top: filepath.Join(home, "top"),
			dir: filepath.Join(home, "top", "middle", "project"), spare: t.TempDir(),
		}
		matched := 0
		for range rounds(200) {
			req := projectctx.Request{Dir: c.dir, Query: "rule x"}
			if c.IntN(16) == 0 {
				ageStamps(t, warm, req)
			}
			did := c.step()
			// An edit that keeps the size and changes what is found.
			edit := fmt.Sprintf("func rule%03d() {}", c.steps)
			_ = os.WriteFile(c.at("x.go"), []byte(edit), 0o644)
			requireFresh(t, warm, req, did)
			if matches, _ := warm.Find(t.Context(), req, 0); len(matches) > 1 {
				matched++
			}
		}
		assert.Positive(t, matched)
	})
}
