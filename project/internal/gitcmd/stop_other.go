//go:build !unix

package gitcmd

import "os/exec"

// stopWholeGroup keeps the default: git is killed, and its helpers end when
// their pipes close.
func stopWholeGroup(*exec.Cmd) {}
