//go:build unix

package gitcmd

import (
	"os/exec"
	"syscall"
)

// stopWholeGroup makes a cancelled context end git's helpers too, which would
// otherwise go on writing. A session of its own also keeps git from a terminal.
func stopWholeGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
