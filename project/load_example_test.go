package project_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/situate-dev/situate/project"
)

func ExampleLoad() {
	folder := fstest.MapFS{
		".apc/project.json":    {Data: []byte(`{"name": "Shop", "description": "Sells tea."}`)},
		".a0proj/project.json": {Data: []byte(`{"title": "Tea shop"} // wins field by field`)},
		".apc/mcps.json":       {Data: []byte(`{"mcpServers": {"stock": {"args": ["-v"]}}}`)},
	}
	p, err := project.Load(context.Background(), folder, project.Options{Name: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Layouts, p.Title, "-", p.Description)
	fmt.Println(p.Diagnostics[0])
	// Output:
	// [.a0proj .apc] Tea shop - Sells tea.
	// warning: .apc/mcps.json:1: a server needs a command or a url [malformed]
}
