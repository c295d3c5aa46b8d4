// Package foldertest makes folders for tests.
package foldertest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// Files maps slash paths to contents. A path that ends in a slash is a folder,
// and a content that starts with "-> " makes a link.
type Files map[string]string

// FS returns the files in memory.
func (files Files) FS() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range files {
		file := &fstest.MapFile{Data: []byte(content)}
		if strings.HasSuffix(name, "/") {
			file.Mode = os.ModeDir
		} else if target, ok := strings.CutPrefix(content, "-> "); ok {
			file.Data, file.Mode = []byte(target), os.ModeSymlink
		}
		fsys[strings.TrimSuffix(name, "/")] = file
	}
	return fsys
}

// Dir returns a new temporary folder named "project" that holds the files.
func (files Files) Dir(tb testing.TB) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "project")
	require.NoError(tb, os.Mkdir(dir, 0o755))
	files.Write(tb, dir)
	return dir
}

// Write puts the files in dir, overwriting in place those that exist.
func (files Files) Write(tb testing.TB, dir string) {
	tb.Helper()
	for name, file := range files.FS() {
		path := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		switch file.Mode {
		case os.ModeDir:
			require.NoError(tb, os.MkdirAll(path, 0o755))
		case os.ModeSymlink:
			require.NoError(tb, os.Symlink(string(file.Data), path))
		default:
			require.NoError(tb, os.WriteFile(path, file.Data, 0o644))
		}
	}
}

// Read returns every regular file below dir.
func Read(tb testing.TB, dir string) Files {
	tb.Helper()
	files := Files{}
	require.NoError(tb, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// Git runs git in dir, without the machine's settings, and returns its output.
func Git(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	// From 2.47, a commit leaves a process behind that writes in .git while the test reads it.
	settings := []string{"-c", "core.excludesFile=", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(tb.Context(), "git", append(settings, args...)...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_COMMITTER_DATE=2024-05-06T07:08:09+02:00",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	var problems strings.Builder
	cmd.Stderr = &problems
	out, err := cmd.Output()
	require.NoError(tb, err, problems.String())
	return string(out)
}

// SkipIfRoot skips a test of permissions, which do not bind root.
func SkipIfRoot(tb testing.TB) {
	tb.Helper()
	if os.Geteuid() <= 0 {
		tb.Skip("needs a user whom file permissions bind")
	}
}

// GoRoot returns the folder of the Go distribution, which tests use as real text.
func GoRoot(tb testing.TB) string {
	tb.Helper()
	root, err := exec.CommandContext(tb.Context(), "go", "env", "GOROOT").Output()
	require.NoError(tb, err)
	return strings.TrimSpace(string(root))
}

// Archive returns the files of a txtar archive. Test data is kept so because git
// would obey a .gitignore among real files.
func Archive(tb testing.TB, name string) Files {
	tb.Helper()
	archive, err := txtar.ParseFile(name)
	require.NoError(tb, err)
	files := Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// Below returns the files inside dir, by their paths from there.
func (files Files) Below(dir string) Files {
	below := Files{}
	for name, content := range files {
		if inside, ok := strings.CutPrefix(name, dir+"/"); ok {
			below[inside] = content
		}
	}
	return below
}

// Commit commits all of dir on the branch main, making the repository if need be. It returns dir.
func Commit(tb testing.TB, dir, message string) string {
	tb.Helper()
	Git(tb, dir, "init", "-q", "-b", "main")
	Git(tb, dir, "add", "-A")
	Git(tb, dir, "commit", "-q", "--allow-empty", "-m", message)
	return dir
}
