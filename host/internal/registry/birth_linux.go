package registry

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// birth returns what a folder keeps when it is renamed and no later one has, or "".
// An inode's number alone is soon used again.
func birth(dir string) string {
	var x unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_INO|unix.STATX_BTIME, &x) == nil {
		return fmt.Sprint(x.Ino, x.Btime.Sec, x.Btime.Nsec)
	}
	var s unix.Stat_t // some sandboxes have no statx
	if unix.Lstat(dir, &s) == nil {
		return fmt.Sprint(s.Ino)
	}
	return ""
}
