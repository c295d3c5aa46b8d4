package memory_test

import (
	"context"
	"fmt"
	"os"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/host/memory"
	"github.com/situate-dev/situate/project"
)

// The agents of a project share a fact that no other project finds. Error
// handling is left out.
func Example() {
	ctx := context.Background()
	home, _ := os.MkdirTemp("", "home")
	defer func() { _ = os.RemoveAll(home) }()
	h, _ := host.Open(ctx, home, host.Options{})
	defer func() { _ = h.Close() }()
	_, _ = h.CreateProject(ctx, "shop", project.AgentZero)
	_ = h.SetSecret(ctx, "shop", "DEPLOY_KEY", "correct-horse")

	developer, _ := h.Memory().Open(ctx, memory.Scope{Project: "shop", Agent: "developer"})
	_, _ = developer.Remember(ctx, memory.Note{Text: "Releases go out on Tuesdays, with correct-horse."})

	for _, id := range []string{"shop", "default"} {
		writer, _ := h.Memory().Open(ctx, memory.Scope{Project: id, Agent: "writer"})
		found, _ := writer.Search(ctx, "When do we release?", 5)
		for _, fact := range found.Facts {
			fmt.Println(id+":", fact.Text)
		}
	}
	// Output:
	// shop: Releases go out on Tuesdays, with §§secret(DEPLOY_KEY).
}
