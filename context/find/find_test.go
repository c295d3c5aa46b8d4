package find_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/context/find"
	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/foldertest"
)

var shop = foldertest.Files{
	"README.md":             "# Shop\n\nAn online shop.\n\n## Deploying\n\nRun the release script.\n",
	"go.mod":                "module shop\n",
	"api/server.go":         "package api\n\nfunc (s *Server) Listen() {}\n\nfunc (s *Server) handleLogin() {}\n",
	"api/upload.go":         "package api\n\n// Uploads give up after a timeout.\nfunc retryUpload() {}\n",
	"api/upload_test.go":    "package api\n\nfunc TestRetryUpload() { retryUpload() }\n",
	"web/cart/index.ts":     "export const useCart = () => {\n}\nexport function applyCoupon(code) {\n}\n",
	"web/checkout/index.ts": "import { applyCoupon } from '../cart'\napplyCoupon(a)\napplyCoupon(b)\n",
	"jobs/report.py":        "import jobs.money\n\ndef monthly():\n    pass\n",
	"jobs/money.py":         "def round_cents(amount):\n    pass\n",
	"vendor/lib/upload.go":  "package lib\n\nfunc retryUpload() {}\n",
}

func search(t *testing.T, fsys fs.FS, query string, opts find.Options) *find.Result {
	t.Helper()
	found, err := find.Files(t.Context(), fsys, query, opts)
	require.NoError(t, err)
	return found
}

func pathsOf(found *find.Result) []string {
	var paths []string
	for _, match := range found.Matches {
		paths = append(paths, match.Path)
	}
	return paths
}

func TestTheBestMatch(t *testing.T) {
	const trace = "Traceback (most recent call last):\n" +
		"  File \"C:\\srv\\jobs\\report.py\", line 3\n  File \"C:\\srv\\jobs\\money.py\", line 2\nValueError"
	for query, want := range map[string]find.Match{
		"retrying uploads never stops":         {Path: "api/upload.go", Line: 4, Name: "retryUpload"},
		"handling a login panics":              {Path: "api/server.go", Line: 5, Name: "handleLogin"},
		"`applyCoupon` takes it twice":         {Path: "web/cart/index.ts", Line: 3, Name: "applyCoupon"},
		"rounding cents":                       {Path: "jobs/money.py", Line: 1, Name: "round_cents"},
		"how do we deploy?":                    {Path: "README.md", Line: 5, Name: "Deploying"},
		"look at checkout/index.ts":            {Path: "web/checkout/index.ts"},
		"@api/upload_test.go is flaky":         {Path: "api/upload_test.go", Line: 3, Name: "TestRetryUpload"},
		"why does TestRetryUpload fail?":       {Path: "api/upload_test.go", Line: 3, Name: "TestRetryUpload"},
		"CI is red\n--- FAIL: TestRetryUpload": {Path: "api/upload_test.go", Line: 3, Name: "TestRetryUpload"},
		trace:                                  {Path: "jobs/money.py", Line: 1, Name: "round_cents"},
		"listen: api/server.go:6":              {Path: "api/server.go", Line: 5, Name: "handleLogin"},
		"web/cart/index.ts(4,1): error":        {Path: "web/cart/index.ts", Line: 3, Name: "applyCoupon"},
		"修复handleLogin函数的错误":                   {Path: "api/server.go", Line: 5, Name: "handleLogin"},
		"the login is broken":                  {Path: "api/server.go", Line: 5, Name: "handleLogin"},
		"<!-- upload retry upload -->\ncart":   {Path: "web/cart/index.ts", Line: 1, Name: "useCart"},
	} {
		found := search(t, shop.FS(), query, find.Options{})
		if assert.NotEmpty(t, found.Matches, query) {
			assert.Equal(t, want, found.Matches[0], query)
		}
		assert.True(t, found.OnTopic, query)
	}
}

func TestAFileThatTheMessageNamesAsPeopleDo(t *testing.T) {
	files := foldertest.Files{
		"README.md": "Hi", "docs/README.md": "Hi", "CHANGELOG.md": "Hi", "LICENSE": "Hi", "ops/Dockerfile": "FROM a",
		"SECURITY.md": "Hi", "security.go": "func Check() {}", "bin/update": "a", "ui/Cart.tsx": "a",
		"update.go": "func UpdateReadme() {}\nfunc UpdateDockerfile() {}\nfunc UpdateChangelog() {}\n" +
			"func UpdateLicense() {}\nfunc UpdateCart() {}\n",
	}
	for query, want := range map[string]string{
		"update the README": "README.md", "update the readme.": "README.md", "update readme.md": "README.md",
		"update the CHANGELOG": "CHANGELOG.md", "update the LICENSE": "LICENSE", "update cart.tsx": "ui/Cart.tsx",
		"update the Dockerfile": "ops/Dockerfile", "update the dockerfile": "ops/Dockerfile",
		"Hi!\n\nThanks.\nPlease update the README": "README.md",

		"check security": "security.go", "update the cart\nas the README says": "update.go",
	} {
		assert.Equal(t, want, pathsOf(search(t, files.FS(), query, find.Options{}))[0], query)
	}
}

func TestAPathAsItIsWritten(t *testing.T) {
	files := foldertest.Files{"fix.go": "func FixPage() {}\nfunc FixRelease() {}\nfunc FixClient() {}\nfunc Get() {}\n"}
	wanted := map[string]string{
		"fix pages/[id]/[page].tsx":       "pages/[id]/[page].tsx",
		"fix routes/(shop)/+page.svelte.": "routes/(shop)/+page.svelte",
		"fix page.svelte":                 "routes/(shop)/page.svelte",
		"fix script/release":              "script/release",
		"fix ./configure":                 "configure",
		"fix “api/client.go”":             "api/client.go",
		"fix 看一下api/client.go，有问题":        "api/client.go",
		`fix C:\work\pkg\api\client.go`:   "pkg/api/client.go",
		"fix Meeting notes 2024.md":       "notes/Meeting notes 2024.md",
		"fix notes 2024.md":               "notes/notes 2024.md",
		"fix 旅行.md":                       "notes/旅行.md",
		"fix 0042_add_index":              "0042_add_index.sql",
		"fix GET /install":                "fix.go",
		"fix /usr/lib/other/client.go":    "fix.go",
	}
	for _, path := range append(slices.Collect(maps.Values(wanted)), "INSTALL", "pages/[page].tsx", "notes/行.md") {
		files[path] += "\n"
	}
	for query, want := range wanted {
		assert.Equal(t, want, pathsOf(search(t, files.FS(), query, find.Options{}))[0], query)
	}
}

// Whatever a file is called, and whatever follows, its whole path names it.
func FuzzAPathNamesItsFile(f *testing.F) {
	for _, stem := range []string{"a", "[id]", "two words", "é", "-", "a.b", "@x+$", "(a)/b", "İ"} {
		f.Add(stem, ":12 fails")
	}
	f.Add("a", "\xff/ ./ .. \\ <!-- x")
	f.Fuzz(func(t *testing.T, stem, rest string) {
		path := "src/x" + stem + "x.go"
		if !fs.ValidPath(path) || strings.ContainsAny(stem, "\\<") || len(path)+len(rest) > 200 {
			t.Skip("not a path that a message could hold")
		}
		files := foldertest.Files{path: "", "src/fix.c": "void fix(void) {}\n"}
		if len(search(t, files.FS(), "src", find.Options{}).Matches) < 2 {
			t.Skip("a file that is never shown")
		}
		found := search(t, files.FS(), "fix "+path+" "+rest, find.Options{})
		assert.Contains(t, pathsOf(found), path)
		assert.True(t, found.OnTopic)
		if !strings.Contains(stem+rest, "fix.c") {
			assert.Equal(t, path, found.Matches[0].Path)
		}
	})
}

func TestANameThatSourceDefinesTooDoesNotPutATestFirst(t *testing.T) {
	files := maps.Clone(shop)
	files["api/fake_test.go"] = "func retryUpload() {}\n"
	assert.Equal(t, "api/upload.go", pathsOf(search(t, files.FS(), "fix retryUpload", find.Options{}))[0])
}

func TestTheDefinitionThatIsSpelledAlikeIsNamed(t *testing.T) {
	files := foldertest.Files{"expr.py": "def as_coeff_mul():\n    pass\ndef as_coeff_Mul():\n    pass\n"}
	for line, name := range map[int]string{1: "as_coeff_mul", 3: "as_coeff_Mul"} {
		want := []find.Match{{Path: "expr.py", Line: line, Name: name}}
		assert.Equal(t, want, search(t, files.FS(), name, find.Options{}).Matches)
	}
}

func TestALinePastWhatWasReadHasNoDefinition(t *testing.T) {
	files := foldertest.Files{"big.go": "func early() {}\n" + strings.Repeat("\n", 600<<10) + "func late() {}\n"}
	assert.Equal(t, []find.Match{{Path: "big.go"}}, search(t, files.FS(), "big.go:614402", find.Options{}).Matches)
}

func TestWordsInANameAreASubject(t *testing.T) {
	files := foldertest.Files{"handbook.md": "# Parental leave\n", "pr/checks/list.go": "package checks\n"}
	for _, query := range []string{"parental leave", "why is gh pr checks slow?"} {
		assert.True(t, search(t, files.FS(), query, find.Options{}).OnTopic, query)
	}
}

func TestAMessageThatIsNotAboutTheFiles(t *testing.T) {
	files := maps.Clone(shop)
	files["api/errors.go"] = "func OpenPR() {}\nfunc Update() {}\ntype Details struct{}\n"
	files["add_test.go"] = "func Remove() {}\nfunc Fail() {}\nfunc CommitMessage() {}\n"
	for _, message := range []string{
		"", "thanks, go on", "Looks good. Run the tests again!", "Who will release the next Star Wars film?", "👍",
		"looks good to me, open a PR", "that gives the same error", "can you give me more details?", "yes, update it",
		"can you also add tests?", "it still fails", "remove that", "write a commit message",
	} {
		assert.False(t, search(t, files.FS(), message, find.Options{}).OnTopic, message)
	}
	assert.Empty(t, search(t, shop.FS(), "zyzzyva", find.Options{}).Matches)
}

func TestProseInAnyScriptAndEncoding(t *testing.T) {
	notes := foldertest.Files{
		"2024/a.md":  "\ufeff# Réunion budget\r\n\r\nLe café coûte trop cher.\r\n",
		"2024/b.md":  "# 旅行\n\n数据库的备份在周一。\n",
		"2024/c.txt": "\xff\xfeh\x00o\x00l\x00i\x00d\x00a\x00y\x00",
		"2024/d.md":  "Nothing here.\n",
		"2024/e.md":  "# Old\r\r## Garden\rRoses.\r",
		"2024/g.md":  "~~~sh\n# okapi\n~~~\n\nZebra\n=====\n",
		"2024/h.md":  "# Lieferung f\xfcr alle\n",
		"2024/i.md":  "3月4日讨论预算。\n",
		"2024/f.txt": strings.Repeat("tulips ", 2000) + "\x00",
	}
	for query, want := range map[string]find.Match{
		"reunion about cafe": {Path: "2024/a.md", Line: 1, Name: "Réunion budget"},
		"数据库备份":              {Path: "2024/b.md"},
		"holidays":           {Path: "2024/c.txt"},
		"garden":             {Path: "2024/e.md", Line: 3, Name: "Garden"},
		"okapi":              {Path: "2024/g.md"},
		"zebra":              {Path: "2024/g.md", Line: 5, Name: "Zebra"},
		"Lieferung":          {Path: "2024/h.md", Line: 1, Name: "Lieferung f\ufffdr alle"},
		"预算":                 {Path: "2024/i.md"},
		"tulip":              {Path: "2024/f.txt"},
	} {
		assert.Equal(t, []find.Match{want}, search(t, notes.FS(), query, find.Options{}).Matches, query)
	}
}

func TestFrontMatterHasNoHeadings(t *testing.T) {
	const page = "---\n# okapi\ntitle: Zoo\n\nlayout: walrus\n---\n\n## Zebra\n"
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		site := foldertest.Files{"a.md": strings.ReplaceAll(page, "\n", lineEnd), "b.md": "Nothing here.\n"}
		for query, want := range map[string]find.Match{
			"okapi":  {Path: "a.md"},
			"walrus": {Path: "a.md"},
			"zebra":  {Path: "a.md", Line: 8, Name: "Zebra"},
		} {
			got := search(t, site.FS(), query, find.Options{}).Matches
			assert.Equal(t, []find.Match{want}, got, "%s, with lines that end in %q", query, lineEnd)
		}
	}
}

// spyingFS notes the names that are opened.
type spyingFS struct {
	fs.FS
	opened sync.Map
}

func (s *spyingFS) Open(name string) (fs.File, error) {
	s.opened.Store(name, true)
	return s.FS.Open(name)
}

func TestItSeesOnlyWhatTheMapMaySee(t *testing.T) {
	dir := foldertest.Files{
		"project/.gitignore": "built.go\n", "project/seen.go": "walrus", "project/built.go": "walrus",
		"project/skipped/a.go": "walrus", "project/.env": "walrus", "project/walrus.pem": "walrus",
		"project/.ssh/config": "walrus", "project/.git/config": "walrus", "project/logo.png": "walrus",
		"project/program": "\x7fELF\x00walrus", "outside/walrus.go": "walrus",
	}.Dir(t)
	for link, target := range map[string]string{"walrus.go": "../outside/walrus.go", "linked": "../outside"} {
		if err := os.Symlink(target, filepath.Join(dir, "project", link)); err != nil {
			t.Skip("needs links")
		}
	}
	spy := &spyingFS{FS: os.DirFS(filepath.Join(dir, "project"))}
	assert.Equal(t, []string{"seen.go"}, pathsOf(search(t, spy, "walrus", find.Options{Ignore: "skipped/"})))
	for _, name := range []string{".env", "walrus.pem", ".ssh/config", "logo.png", "built.go", "walrus.go", "linked"} {
		_, opened := spy.opened.Load(name)
		assert.False(t, opened, name)
	}
}

func TestWhatPeopleDoNotWriteIsFoundByItsPathAlone(t *testing.T) {
	files := foldertest.Files{}
	for _, path := range []string{"vendor/tusk.go", "testdata/tusk.txt", "tusk.pb.go", "tusk.lock"} {
		files[path] = "walrus"
	}
	assert.Empty(t, search(t, files.FS(), "walrus", find.Options{}).Matches)
	assert.Len(t, search(t, files.FS(), "tusk", find.Options{}).Matches, len(files))
}

func TestAnUnreadableFileIsFoundByItsPath(t *testing.T) {
	foldertest.SkipIfRoot(t)
	dir := foldertest.Files{"walrus.go": "text"}.Dir(t)
	require.NoError(t, os.Chmod(filepath.Join(dir, "walrus.go"), 0))
	found := search(t, os.DirFS(dir), "walrus", find.Options{})
	assert.Equal(t, []string{"walrus.go"}, pathsOf(found))
	require.Len(t, found.Diagnostics, 1)
	assert.Equal(t, diag.Unreadable, found.Diagnostics[0].Code)
}

func TestALongerListStartsAsAShorterOne(t *testing.T) {
	files := foldertest.Files{}
	for i := range 150 {
		files[fmt.Sprintf("d%d/f%d.go", i%7, i)] = strings.Repeat("walrus ", 1+i%9) + strings.Repeat("other ", i)
	}
	long := pathsOf(search(t, files.FS(), "walrus", find.Options{Limit: 1000}))
	assert.Len(t, long, 150)
	for _, limit := range []int{1, 10, 60} {
		assert.Equal(t, long[:limit], pathsOf(search(t, files.FS(), "walrus", find.Options{Limit: limit})))
	}
	_, err := find.Files(t.Context(), files.FS(), "walrus", find.Options{Limit: -1})
	require.ErrorContains(t, err, "negative")
}

func TestPastTheLimitTheLeastLikelyFilesAreFoundByPath(t *testing.T) {
	files := foldertest.Files{"deep/er/tusk.go": "func sharpen() {}", "deep/er/other.go": "walrus", "top.go": "walrus"}
	filler := strings.Repeat(" ", 200<<10)
	fsys := files.FS()
	for i := range 300 {
		fsys[fmt.Sprintf("bulk/%d.go", i)] = foldertest.Files{"f": filler}.FS()["f"]
	}
	found := search(t, fsys, "walrus", find.Options{})
	assert.Equal(t, []string{"top.go"}, pathsOf(found))
	require.Len(t, found.Diagnostics, 1)
	assert.Contains(t, found.Diagnostics[0].Cause, "48 MiB of text")

	want := []find.Match{{Path: "deep/er/tusk.go", Line: 1, Name: "sharpen"}}
	assert.Equal(t, want, search(t, fsys, "sharpen the tusk", find.Options{}).Matches, "its path fits, so it is read")
}

func TestPastTheLimitOnFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 20,000 files")
	}
	files := foldertest.Files{"top.go": "walrus", "z/last/other.go": "walrus"}
	for i := range 20_000 {
		files[fmt.Sprintf("bulk/%d.go", i)] = ""
	}
	found := search(t, files.FS(), "walrus", find.Options{})
	assert.Equal(t, []string{"top.go"}, pathsOf(found))
	require.Len(t, found.Diagnostics, 1)
	assert.Contains(t, found.Diagnostics[0].Cause, "20,000 files")
}

// stuckFS never finishes opening a source file.
type stuckFS struct {
	fs.FS
	reached func()
	release chan struct{}
}

func (s stuckFS) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".go") {
		s.reached()
		<-s.release
	}
	return s.FS.Open(name)
}

func TestCancellingDoesNotWaitForARead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stuck := stuckFS{shop.FS(), cancel, make(chan struct{})}
	defer close(stuck.release)
	_, err := find.Files(ctx, stuck, "upload", find.Options{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestAHugeQueryKeepsItsStartAndItsEnd(t *testing.T) {
	query := "rounding cents\n" + strings.Repeat("noise ", 1<<20) + "at api/server.go:5"
	paths := pathsOf(search(t, shop.FS(), query, find.Options{}))
	assert.True(t, slices.Contains(paths, "jobs/money.py") && slices.Contains(paths, "api/server.go"), paths)
}

func ExampleFiles() {
	found, err := find.Files(context.Background(), shop.FS(), "the login handler panics", find.Options{Limit: 1})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%+v\n", found.Matches)
	// Output: [{Path:api/server.go Line:5 Name:handleLogin}]
}
