package registry

import (
	"fmt"
	"os"
	"syscall"
)

// birth returns what a folder keeps when it is renamed and no later one has, or "".
// It is the file's index: Windows hands a creation time on to the next of that name.
func birth(dir string) string {
	folder, err := os.Open(dir)
	if err != nil {
		return ""
	}
	defer func() { _ = folder.Close() }()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(folder.Fd()), &info) != nil {
		return ""
	}
	return fmt.Sprint(info.FileIndexHigh, info.FileIndexLow)
}
