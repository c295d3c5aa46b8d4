//go:build unix

package atomicfile

import (
	"context"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// lock locks the folder itself, so there is no lock file to leave behind.
func lock(ctx context.Context, dir string) (io.Closer, error) {
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, err := held.TryLockContext(ctx, lockRetry)
	return held, err
}

// keepOwner stops a write by root from taking a file away from its user. Anyone
// else can keep at most the group.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
