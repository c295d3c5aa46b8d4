package project_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/situate-dev/situate/project"
)

func ExampleUpdate() {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home) //nolint:errcheck // an example's folder
	dir := filepath.Join(home, project.NormalizeID("My Shop"))
	if err := project.Create(ctx, dir, project.AgentZero); err != nil {
		panic(err)
	}

	changed, err := project.Update(ctx, dir,
		project.SetHeader(project.HeaderUpdate{Goal: new("Open by spring")}),
		project.SetSecret("STRIPE_KEY", "made-up-value"),
		project.SetRule("tests", "Run the tests before each commit."),
	)
	fmt.Println(changed, err)
	// Output: [.a0proj/secrets.env .a0proj/situate.json tests.promptinclude.md] <nil>
}
