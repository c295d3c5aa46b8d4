package team_test

import (
	"context"
	"fmt"
	"os"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/host/team"
)

func Example() {
	ctx := context.Background()
	home, _ := os.MkdirTemp("", "home")
	defer func() { _ = os.RemoveAll(home) }()
	h, _ := host.Open(ctx, home, host.Options{})
	defer func() { _ = h.Close() }()
	_ = h.Team().Add(ctx, "default", team.Member{Alias: "Maya", Coordinator: true})
	chat, _ := h.NewChat(ctx, host.ChatOptions{Project: "default"})

	maya := team.Caller{Chat: chat.ID, Alias: "Maya", Tools: []string{"read"}, Providers: []string{"local"}}
	_, err := h.Team().Call(ctx, maya, team.AddTool, []byte(`{"alias": "Tom", "tools": ["shell"]}`))
	fmt.Println(err)
	result, _ := h.Team().Call(ctx, maya, team.AddTool, []byte(`{"alias": "Tom"}`))
	fmt.Println(result)
	// Output:
	// not allowed: you cannot give the tool "shell", which you lack
	// Added @Tom: provider local; tools read
}
