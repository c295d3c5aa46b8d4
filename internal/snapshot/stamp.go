package snapshot

import "time"

// stamp is what stat says of a file. The zero stamp stands for no file.
type stamp struct {
	device, inode     uint64
	size              int64
	modified, changed int64 // mtime and ctime in nanoseconds
	mode, user, group uint32
	kind              Kind
}

// identity keeps what a write leaves alone.
func (s stamp) identity() stamp {
	s.size, s.modified, s.changed = 0, 0, 0
	return s
}

func (s stamp) sameFile(other stamp) bool { return s.identity() == other.identity() }

// A second write within one tick of the file system's clock leaves the same
// stamp. Clocks that give fractions of a second tick every 16 ms at worst; FAT's
// ticks every two seconds.
const (
	fineTick   = 50 * time.Millisecond
	coarseTick = 3 * time.Second
)

// tooRecent reports whether a write after readAt could leave s as it is.
func (s stamp) tooRecent(readAt time.Time) bool {
	if s.kind != Folder && s.kind != Absent && s.changed == 0 {
		return true // without a ctime, a writer can put the mtime back
	}
	last := s.changed
	if last == 0 {
		last = s.modified
	}
	tick := fineTick
	if last%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return readAt.UnixNano()-last < int64(tick)
}
