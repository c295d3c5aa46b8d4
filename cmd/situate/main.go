// Situate shows and edits what an LLM agent is told about a project folder.
//
// Run "situate help" for the commands. Results go to standard output and
// diagnostics to standard error. The exit status is 0 on success, 1 on failure
// and 2 on wrong usage.
package main

import (
	"context"
	"os"
	"runtime/debug"
)

func main() {
	// A command ends in milliseconds, so collecting its first megabytes is wasted.
	debug.SetGCPercent(400)
	os.Exit(run(context.Background(), os.Args[1:], console{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}
