//go:build unix

package atomicfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOwnerIsKept(t *testing.T) {
	dir := folder(t, map[string]string{"a": "1"})
	if err := os.Chown(filepath.Join(dir, "a"), 1234, 1234); err != nil {
		t.Skip("only root can give a file away:", err)
	}
	_, err := Edit(t.Context(), dir, put("a", "2"))
	require.NoError(t, err)
	info, err := os.Stat(filepath.Join(dir, "a"))
	require.NoError(t, err)
	assert.EqualValues(t, 1234, info.Sys().(*syscall.Stat_t).Uid)
}

func TestFIFOIsRefusedWithoutAHang(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "a"), 0o600))
	_, err := Edit(t.Context(), dir, put("a", "1"))
	require.ErrorIs(t, err, errNotFile)
	_, err = Edit(t.Context(), filepath.Join(dir, "a"), put("a", "1"))
	require.ErrorIs(t, err, errNotFolder)
}
