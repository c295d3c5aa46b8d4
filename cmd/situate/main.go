// Situate shows and edits what an LLM agent is told about a project folder.
//
// Run "situate help" for the commands. Results go to standard output and
// diagnostics to standard error. The exit status is 0 on success, 1 on failure
// and 2 on wrong usage.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
)

func main() {
	putOffCollecting()
	os.Exit(run(context.Background(), os.Args[1:], console{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}

// putOffCollecting lets the heap reach 64 MB before garbage is first collected. Most
// commands end sooner, so the work would be wasted. After that it may grow fivefold.
func putOffCollecting() {
	debug.SetGCPercent(1600)
	garbage := new([64]byte)
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, 400)
}
