package registry

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// birth returns what a folder keeps when it is renamed and no later one has, or "".
func birth(dir string) string {
	var s unix.Stat_t
	if unix.Lstat(dir, &s) != nil {
		return ""
	}
	return fmt.Sprint(s.Ino, s.Btim.Sec, s.Btim.Nsec)
}
