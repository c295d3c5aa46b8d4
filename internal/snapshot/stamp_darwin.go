package snapshot

import "syscall"

func timesOf(raw *syscall.Stat_t) (modified, changed int64) {
	return raw.Mtimespec.Nano(), raw.Ctimespec.Nano()
}
