//go:build linux || darwin

package snapshot

import (
	"io/fs"
	"os"
	"syscall"
)

// readFlags keep a FIFO that took a file's place from blocking the open.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

func stampOf(info fs.FileInfo) stamp {
	if raw, ok := info.Sys().(*syscall.Stat_t); ok {
		return stampOfStat(raw)
	}
	return stamp{}
}

func stampOfStat(raw *syscall.Stat_t) stamp {
	kind := Other
	switch raw.Mode & syscall.S_IFMT {
	case syscall.S_IFREG:
		kind = Regular
	case syscall.S_IFDIR:
		kind = Folder
	case syscall.S_IFLNK:
		kind = Link
	}
	modified, changed := timesOf(raw)
	return stamp{
		device: uint64(raw.Dev), mode: uint32(raw.Mode), //nolint:unconvert // narrower on darwin
		inode: raw.Ino, size: raw.Size, modified: modified, changed: changed,
		user: raw.Uid, group: raw.Gid, kind: kind,
	}
}

// statPath follows links.
func statPath(osPath string) stamp {
	var raw syscall.Stat_t
	if syscall.Stat(osPath, &raw) != nil {
		return stamp{}
	}
	return stampOfStat(&raw)
}

func lstatPath(osPath string) stamp {
	var raw syscall.Stat_t
	if syscall.Lstat(osPath, &raw) != nil {
		return stamp{}
	}
	return stampOfStat(&raw)
}
