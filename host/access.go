package host

import (
	"context"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host/access"
	"github.com/situate-dev/situate/host/internal/store"
)

// SectionFolders names the stable section that lists a project's read-only folders.
const SectionFolders = "read-only-folders"

// Access decides what a chat's tools may read and write, and keeps each project's
// read-only folders.
func (h *Host) Access() *access.Store { return h.access }

func (h *Host) addFolders(ctx context.Context, p store.Project, request *projectctx.Request) error {
	text, err := h.access.SectionText(ctx, p.Key)
	addSection(request, projectctx.Section{Name: SectionFolders, Text: text, Stable: true})
	return err
}
