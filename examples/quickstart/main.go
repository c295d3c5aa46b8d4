// Quickstart prints the system prompt for the current folder, as an agent
// working on the paths given as arguments would get it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	projectctx "github.com/situate-dev/situate/context"
)

func main() {
	b, err := projectctx.NewBuilder(projectctx.Options{}) // one per process
	if err != nil {
		log.Fatal(err)
	}
	turn, err := b.Build(context.Background(), projectctx.Request{Dir: ".", Paths: os.Args[1:]})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(turn.Text())
	for _, d := range turn.Diagnostics() {
		fmt.Fprintln(os.Stderr, d)
	}
	if err := b.Close(); err != nil {
		log.Fatal(err)
	}
}
