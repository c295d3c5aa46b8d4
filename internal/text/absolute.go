package text

import (
	"path/filepath"
	"strings"
)

// IsAbsolute reports whether name is absolute on any system, since the agent's
// sandbox need not be like its host.
func IsAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || HasDrive(name) || filepath.IsAbs(name)
}

// HasDrive reports whether name starts at the top of a Windows drive.
func HasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z' &&
		(len(name) == 2 || name[2] == '/' || name[2] == '\\')
}
