// Package disktest makes and inspects real folders and git repositories for tests.
package disktest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/internal/foldertest"
)

// Files is content by slash path.
type Files map[string]string

// Folder returns a new folder that holds files.
func Folder(tb testing.TB, files Files) string {
	tb.Helper()
	dir := tb.TempDir()
	Write(tb, dir, files)
	return dir
}

// Write adds or replaces files.
func Write(tb testing.TB, dir string, files Files) {
	tb.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(tb, os.WriteFile(name, []byte(content), 0o666))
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

// Link makes a symbolic link, or skips the test.
func Link(tb testing.TB, dir, name, target string) {
	tb.Helper()
	name = filepath.Join(dir, name)
	require.NoError(tb, os.MkdirAll(filepath.Dir(name), 0o777))
	if err := os.Symlink(target, name); err != nil {
		tb.Skip("cannot make a link:", err)
	}
}

// Git is [foldertest.Git] with its output trimmed.
func Git(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	return strings.TrimSpace(foldertest.Git(tb, dir, args...))
}

// Commit commits all of dir on the branch main, making the repository if need be.
func Commit(tb testing.TB, dir, message string) string {
	tb.Helper()
	Git(tb, dir, "init", "-q", "-b", "main")
	Git(tb, dir, "add", "-A")
	Git(tb, dir, "commit", "-q", "--allow-empty", "-m", message)
	return dir
}
