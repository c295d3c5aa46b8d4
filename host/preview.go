package host

import (
	"cmp"
	"context"
	"os"

	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/tree"
)

// PreviewTree returns the file tree of a project's folder as its turns would have
// it after [Host.SaveSettings] with these settings, even if the tree is turned
// off. It saves nothing.
func (h *Host) PreviewTree(ctx context.Context, ref string, settings project.FileStructureUpdate) (*tree.Tree, error) {
	row, err := h.store.Find(ctx, ref)
	if err != nil {
		return nil, err
	} else if row.Dir == "" {
		return nil, noFolder(row)
	}
	vault, err := h.vault(ctx, h.store, row)
	if err != nil {
		return nil, err
	}
	loaded, err := loadProject(ctx, row)
	if err != nil {
		return nil, err
	}
	enclosing, err := tree.FindEnclosing(ctx, row.Dir)
	if err != nil {
		return nil, err
	}
	saved := loaded.FileStructure
	unmask := unmasker{vault: vault}
	ignore := unmask.edited("ignore patterns", settings.Ignore, saved.Ignore)
	if unmask.err != nil {
		return nil, unmask.err
	}
	return tree.Build(ctx, os.DirFS(row.Dir), tree.Options{
		MaxDepth: *cmp.Or(settings.MaxDepth, &saved.MaxDepth), MaxLines: *cmp.Or(settings.MaxLines, &saved.MaxLines),
		MaxFolders: *cmp.Or(settings.MaxFolders, &saved.MaxFolders), MaxFiles: *cmp.Or(settings.MaxFiles, &saved.MaxFiles),
		Ignore: *cmp.Or(ignore, &saved.Ignore), Matcher: h.opts.Builder.Matcher, Enclosing: enclosing, Mask: vault.Mask,
	})
}

// Why returns the ignore rule that keeps a path out of the tree of
// [Host.ProjectTurn], and whether there is one.
func (h *Host) Why(ctx context.Context, ref, path string) (rule tree.Rule, hidden bool, err error) {
	row, err := h.store.Find(ctx, ref)
	if err != nil {
		return rule, false, err
	}
	ready, err := h.prepareProject(ctx, row.Key)
	if err != nil {
		return rule, false, err
	}
	return h.builder.Why(ctx, ready.request, path)
}
