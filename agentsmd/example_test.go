package agentsmd_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/situate-dev/situate/agentsmd"
)

func ExampleChain() {
	fsys := fstest.MapFS{
		"AGENTS.md":                {Data: []byte("Follow @docs/style.md.")},
		"docs/style.md":            {Data: []byte("Keep functions short.")},
		"api/CLAUDE.md":            {Data: []byte("Never break a route.")},
		"web/AGENTS.md":            {Data: []byte("Use the design tokens.")},
		".cursor/rules/go.mdc":     {Data: []byte("---\nglobs: *.go\n---\nWrap errors.")},
		".cursor/rules/deploy.mdc": {Data: []byte("---\ndescription: Use when: deploying\n---\nTag first.")},
	}
	found, err := agentsmd.Chain(context.Background(), fsys, agentsmd.Options{Paths: []string{"api/server.go"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range found.Files() {
		fmt.Printf("%s: %s\n", file.Path, file.Text)
	}
	for _, offer := range found.Stable.Offered {
		fmt.Printf("on request, %s: %s\n", offer.Path, offer.Description)
	}
	// Output:
	// AGENTS.md: Follow @docs/style.md.
	// docs/style.md: Keep functions short.
	// api/CLAUDE.md: Never break a route.
	// .cursor/rules/go.mdc: Wrap errors.
	// on request, .cursor/rules/deploy.mdc: Use when: deploying
}
