//go:build !unix

package knowledge

import (
	"io/fs"
	"os"
)

func stampOf(osPath string, follow bool) (s stamp, isLink bool) {
	stat := os.Lstat
	if follow {
		stat = os.Stat
	}
	info, err := stat(osPath)
	if err != nil {
		return stamp{}, false
	}
	modified := info.ModTime().UnixNano() // there is no ctime
	return stamp{size: info.Size(), modified: modified, changed: modified}, info.Mode()&fs.ModeSymlink != 0
}
