package memory_test

import (
	"context"
	"fmt"
	"os"

	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/memory"
)

func Example() {
	ctx := context.Background()
	home, _ := os.MkdirTemp("", "home")
	defer func() { _ = os.RemoveAll(home) }()
	db, _ := store.Open(ctx, home, store.Options{})
	defer func() { _ = db.Close() }()
	memories := memory.New(db, nil)

	developer, _ := memories.Open(ctx, memory.Scope{Project: "default", Agent: "developer"})
	_, _ = developer.Remember(ctx, memory.Note{Text: "Releases go out on Tuesdays."})

	for _, scope := range []memory.Scope{{Project: "default", Agent: "writer"}, {Agent: "developer"}} {
		m, _ := memories.Open(ctx, scope)
		found, _ := m.Search(ctx, "When do we release?", 5)
		fmt.Printf("%+v finds %d\n", scope, len(found.Facts))
	}
	// Output:
	// {Project:default Agent:writer} finds 1
	// {Project: Agent:developer} finds 0
}
