package tree_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/context/tokens"
	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/diags"
	"github.com/situate-dev/situate/internal/foldertest"
	"github.com/situate-dev/situate/tree"
)

func build(t *testing.T, fsys fs.FS, opts tree.Options) *tree.Tree {
	t.Helper()
	got, err := tree.Build(t.Context(), fsys, opts)
	require.NoError(t, err)
	return got
}

func TestLimits(t *testing.T) {
	fsys := files{"a/1.c": "", "a/2.c": "", "a/3.c": "", "b.go": "", "c/d/e": "", "empty/": "", "f": "-> a"}.FS()
	const whole = "./: b.go f empty/\na/: 1.c 2.c 3.c\nc/d/: e\n"
	for _, c := range []struct {
		opts tree.Options
		want string
	}{
		{tree.Options{}, whole},
		{tree.Options{Room: 1200}, whole},
		{tree.Options{MaxLines: 3}, whole},
		{tree.Options{MaxDepth: 1}, "./: b.go f a/ c/ empty/\n"},
		{tree.Options{MaxDepth: 2, Room: 1200}, "./: b.go f empty/\na/: 1.c 2.c 3.c\nc/: d/\n"},
		{tree.Options{MaxFiles: 1}, "./: b.go empty/ +1\na/: 1.c +2\nc/d/: e\n"},
		{tree.Options{MaxFolders: 1}, "./: b.go f +2\na/: 1.c 2.c 3.c\n"},
		{tree.Options{MaxLines: 1}, "./: b.go f a/ c/ empty/\n"},
		{tree.Options{Room: 1}, "./: +5\n"},
	} {
		got := build(t, fsys, c.opts)
		assert.Equal(t, c.want, got.String(), "%+v", c.opts)
		assert.Equal(t, c.want != whole, len(got.Diagnostics()) == 1, "%+v", c.opts)
	}
	got := build(t, fsys, tree.Options{})
	assert.Equal(t, []string{"a/", "a/1.c", "a/2.c", "a/3.c", "b.go", "c/", "c/d/", "c/d/e", "empty/", "f"},
		got.Paths())
	assert.Equal(t, []string{"a/1.c", "a/2.c", "a/3.c", "b.go", "c/d/e", "f"}, got.Files())
	assert.Empty(t, build(t, fstest.MapFS{}, tree.Options{Room: 100}).String())
}

// readBack is a map as a model would read it.
type readBack struct {
	paths map[string]bool // with the folders on the way to them
	more  map[string]int  // by folder, where the top one is ""
}

func readMap(t *testing.T, text string) readBack {
	t.Helper()
	read := readBack{map[string]bool{}, map[string]int{}}
	word := func(rest string) (string, string) {
		if quoted, err := strconv.QuotedPrefix(rest); err == nil && rest[0] == '"' {
			name, _ := strconv.Unquote(quoted)
			return name, strings.TrimPrefix(strings.TrimPrefix(rest[len(quoted):], ":"), " ")
		}
		name, rest, _ := strings.Cut(rest, " ")
		return strings.TrimSuffix(name, ":"), rest
	}
	for line := range strings.Lines(text) {
		dir, rest := word(strings.TrimSuffix(line, "\n"))
		require.True(t, strings.HasSuffix(dir, "/"), line)
		dir = strings.TrimPrefix(dir, "./")
		require.NotContains(t, read.more, dir, "a folder has one line")
		read.more[dir] = 0
		for above := dir; above != ""; above = parentOf(above) {
			read.paths[above] = true
		}
		for name := ""; rest != ""; {
			if more, err := strconv.Atoi(rest); err == nil && rest[0] == '+' {
				read.more[dir] = more
				break
			}
			name, rest = word(rest)
			read.paths[dir+name] = true
		}
	}
	return read
}

func parentOf(name string) string {
	parent, _ := path.Split(strings.TrimSuffix(name, "/"))
	return parent
}

// requireTrueMap checks that the text says what Paths does, that each open folder's
// entries are shown or counted, and that the limits hold.
func requireTrueMap(t *testing.T, got, whole *tree.Tree, opts tree.Options) {
	t.Helper()
	read := readMap(t, got.String())
	require.Equal(t, slices.Sorted(maps.Keys(read.paths)), slices.Sorted(slices.Values(got.Paths())), got.String())
	entries, shownFiles, shownFolders := map[string]int{}, map[string]int{}, map[string]int{}
	for _, name := range whole.Paths() {
		entries[parentOf(name)]++
		if read.paths[name] && strings.HasSuffix(name, "/") {
			shownFolders[parentOf(name)]++
		} else if read.paths[name] {
			shownFiles[parentOf(name)]++
		}
		isTooDeep := opts.MaxDepth > 0 && strings.Count(parentOf(name), "/") >= opts.MaxDepth
		require.False(t, isTooDeep && read.paths[name], name)
		delete(read.paths, name)
	}
	require.Empty(t, read.paths, "these are hidden or made up")
	within := func(n, limit int) bool { return limit == 0 || n <= limit }
	for dir, count := range entries {
		if shown := shownFiles[dir] + shownFolders[dir]; shown > 0 || dir == "" {
			require.Equal(t, count, shown+read.more[dir], "%q in\n%s", dir, got)
		}
		require.True(t, within(shownFiles[dir], opts.MaxFiles) && within(shownFolders[dir], opts.MaxFolders), dir)
	}
	require.True(t, within(strings.Count(got.String(), "\n"), opts.MaxLines), got.String())
}

func TestRandomFoldersUnderRandomLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(words string) string {
		list := strings.Split(words, ",")
		return list[random.IntN(len(list))]
	}
	for range 300 {
		project, inHand := files{".gitignore": "out/\n*.log\n"}, []string{"absent/x", "../x"}
		for range random.IntN(120) {
			name := ""
			for range random.IntN(5) {
				name += pick("src/,api/,tests/,out/,.hidden/,a b/,vendor/")
			}
			name += pick("a,b,c,AGENTS,README,+,x y") + pick("1.go,2.go,_test.go,.md,.png,.log,3,d/")
			project[name] = strings.Repeat("x", random.IntN(2000))
			if random.IntN(30) == 0 {
				inHand = append(inHand, name)
			}
		}
		opts := tree.Options{
			Room: 60 * random.IntN(6), MaxDepth: random.IntN(6), MaxLines: random.IntN(20),
			MaxFolders: random.IntN(5), MaxFiles: random.IntN(6), Paths: inHand,
		}
		fsys := project.FS()
		got, whole := build(t, fsys, opts), build(t, fsys, tree.Options{})
		requireTrueMap(t, got, whole, opts)
		if opts.Room > 0 {
			require.LessOrEqual(t, tokens.CL100K().Count(got.String()), opts.Room*7/6)
		}
		require.Equal(t, whole.String(), build(t, fsys, tree.Options{Room: 5000, Paths: inHand}).String())
	}
}

func TestNoNameForgesALine(t *testing.T) {
	project := files{
		"a\nb": "", "+3": "", "+page.svelte": "", "x y": "", "l\u2028m": "", `"q"`: "", "é日本": "", "src:": "",
		"no\u00a0break": "", "a: b/c": "", "d/:/e": "", "f g/": "",
	}
	assert.Equal(t, `./: "\"q\"" "+3" +page.svelte "a\nb" "l\u2028m" "no\u00a0break" "src:" "x y" é日本 "f g/"
"a: b/": c
"d/:/": e
`, build(t, project.FS(), tree.Options{}).String())
}

func FuzzNamesAreReadBackAsTheyAre(f *testing.F) {
	f.Add("a: b", "+1")
	f.Add("a b", ":c")
	f.Add("\"", "x\n./: y")
	f.Fuzz(func(t *testing.T, folder, file string) {
		name := folder + "/" + file
		if !fs.ValidPath(name) || strings.Contains(strings.ToLower(name), ".git") || len(name) > 200 {
			t.Skip()
		}
		fsys := fstest.MapFS{name: {}}
		for _, opts := range []tree.Options{{}, {Room: 5000}} {
			got := build(t, fsys, opts)
			require.Equal(t, []string{name}, got.Files())
			requireTrueMap(t, got, got, opts)
		}
	})
}

func TestMaskedNamesAreCountedAsShown(t *testing.T) {
	project := files{"pw/pw.go": ""}
	for _, word := range words(300) {
		project["src/"+word+"_pw.go"] = ""
	}
	mask := strings.NewReplacer("pw", "§§secret(A_RATHER_LONG_NAME)").Replace
	got := build(t, project.FS(), tree.Options{Room: 600, Mask: mask})
	assert.NotContains(t, got.String()+strings.Join(got.Paths(), ""), "pw")
	assert.InDelta(t, 550, tokens.CL100K().Count(got.String()), 150)
}

func TestLinksAreNotFollowed(t *testing.T) {
	outside := files{"private": ""}.Dir(t)
	dir := files{"loop": "-> .", "out": "-> " + outside}.Dir(t)
	assert.Equal(t, "./: loop out\n", build(t, os.DirFS(dir), tree.Options{}).String())
}

func TestUnreadableFolderCostsItselfOnly(t *testing.T) {
	foldertest.SkipIfRoot(t)
	dir := files{"locked/": "", "open/a": ""}.Dir(t)
	require.NoError(t, os.Chmod(filepath.Join(dir, "locked"), 0))
	got := build(t, os.DirFS(dir), tree.Options{})
	assert.Equal(t, "./: locked/\nopen/: a\n", got.String())
	assert.Contains(t, got.Diagnostics(), diags.Skip(diag.Unreadable, "locked", 0, "permission denied"))
}

func TestFailures(t *testing.T) {
	_, err := tree.Build(t.Context(), os.DirFS(filepath.Join(t.TempDir(), "none")), tree.Options{})
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = tree.Build(t.Context(), fstest.MapFS{}, tree.Options{MaxLines: -1})
	require.ErrorContains(t, err, "negative")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = tree.Build(ended, fstest.MapFS{}, tree.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

// endlessFS has the same entries in every folder.
type endlessFS struct {
	fs.FS
	entries []fs.DirEntry
}

func (e endlessFS) ReadDir(string) ([]fs.DirEntry, error) { return e.entries, nil }

func TestWalkStopsAtTwoMillionEntries(t *testing.T) {
	project := files{"a/": "", "b/": ""}
	for i := range 1022 {
		project[strconv.Itoa(i)] = ""
	}
	entries, err := project.FS().ReadDir(".")
	require.NoError(t, err)
	got := build(t, endlessFS{entries: entries}, tree.Options{Room: 100})
	assert.Contains(t, got.Diagnostics()[0].Cause, "the walk stopped at 2,000,000 entries")
	assert.Contains(t, got.Paths(), "a/")
}

func TestARealTreeFillsTheRoomAtFewTokensAName(t *testing.T) {
	got := build(t, os.DirFS(foldertest.GoRoot(t)), tree.Options{Room: 1200})
	count := tokens.CL100K().Count(got.String())
	assert.InDelta(t, 1200, count, 120)
	assert.LessOrEqual(t, float64(count)/float64(len(got.Paths())), 4.5)
	assert.Subset(t, got.Paths(), []string{"src/runtime/", "src/net/http/", "src/cmd/compile/", "test/"})
}

func Example() {
	folder := fstest.MapFS{
		".gitignore":    {Data: []byte("*.log\n")},
		"api/auth.go":   {},
		"api/routes.go": {},
		"api/server.go": {},
		"debug.log":     {},
		"web/src/a.ts":  {},
	}
	t, err := tree.Build(context.Background(), folder, tree.Options{MaxDepth: 2, MaxFiles: 2})
	if err != nil {
		panic(err)
	}
	fmt.Print(t)
	// Output:
	// ./: .gitignore
	// api/: auth.go routes.go +1
	// web/: src/
}
