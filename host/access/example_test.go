package access_test

import (
	"context"
	"fmt"
	"os"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/host/access"
	"github.com/situate-dev/situate/project"
)

func Example() {
	ctx := context.Background()
	home, _ := os.MkdirTemp("", "home")
	defer func() { _ = os.RemoveAll(home) }()
	h, _ := host.Open(ctx, home, host.Options{})
	defer func() { _ = h.Close() }()
	_, _ = h.CreateProject(ctx, "shop", project.APC)
	chat, _ := h.NewChat(ctx, host.ChatOptions{Project: "shop"})

	for _, r := range []access.Request{
		{Op: access.Write, Path: "src/main.go"},
		{Op: access.Write, Path: ".git/hooks/pre-commit"},
		{Op: access.Run, Command: "mkdir -p src && cd src && cat ../.env"},
	} {
		r.Chat = chat.ID
		d, _ := h.Access().Check(ctx, r)
		fmt.Println(d.Verdict, d.Rule)
	}
	// Output:
	// allow own-folder
	// ask metadata
	// deny secrets-file
}
