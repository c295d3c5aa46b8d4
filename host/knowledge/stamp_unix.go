//go:build unix

package knowledge

import "golang.org/x/sys/unix"

func stampOf(osPath string, follow bool) (s stamp, isLink bool) {
	stat := unix.Lstat
	if follow {
		stat = unix.Stat
	}
	var info unix.Stat_t
	if stat(osPath, &info) != nil {
		return stamp{}, false
	}
	s = stamp{inode: info.Ino, size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano()}
	return s, info.Mode&unix.S_IFMT == unix.S_IFLNK
}
