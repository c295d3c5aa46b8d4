package host

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/host/internal/registry"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/secrets"
)

// Project is an entry of the registry, with what its folder says now, masked.
type Project struct {
	ID      string `json:"id"`
	UID     string `json:"uid"`             // made by the host and never reused, such as p_3f9a1c0d7e21
	Alias   string `json:"alias,omitempty"` // the folder's apx_id, if no other project had it first
	Default bool   `json:"default,omitempty"`

	Title       string         `json:"title"`
	Description string         `json:"description,omitempty"`
	Color       string         `json:"color,omitempty"`
	Kind        project.Kind   `json:"kind,omitempty"`
	Layout      project.Layout `json:"layout,omitempty"` // "" for a plain folder

	Dir        string `json:"dir,omitempty"`      // "" only for the default project
	Owned      bool   `json:"owned,omitempty"`    // the host made Dir, so deleting moves it to the trash
	WorkDir    string `json:"work_dir,omitempty"` // where new chats work; "" means Dir
	LogDir     string `json:"log_dir"`            // on the host's side, closed to agents
	ScratchDir string `json:"scratch_dir"`        // on the host's side, open to the project's agents

	Missing   bool   `json:"missing,omitempty"`   // Dir is not on disk now; see [Host.AttachProject]
	Truncated bool   `json:"truncated,omitempty"` // its AGENTS.md is so long that agents get only the head and tail
	Problem   string `json:"problem,omitempty"`   // why Dir could not be read

	CreatedAt  time.Time `json:"created_at,omitzero"`
	AccessedAt time.Time `json:"accessed_at,omitzero"` // when a chat last started in it or switched to it
}

// Projects lists every project by ID. The default one is always there, and so is
// each that another program, such as Agent Zero, made under the home's projects/.
func (h *Host) Projects(ctx context.Context) ([]Project, error) {
	rows, err := h.registry.List(ctx)
	if err != nil {
		return nil, err
	}
	return h.describeAll(ctx, rows)
}

// Project returns the project that ref names.
func (h *Host) Project(ctx context.Context, ref string) (Project, error) {
	row, err := h.store.Find(ctx, ref)
	if err != nil {
		return Project{}, err
	}
	return h.describe(ctx, row)
}

func (h *Host) describe(ctx context.Context, row store.Project) (Project, error) {
	list, err := h.describeAll(ctx, []store.Project{row})
	if err != nil {
		return Project{}, err
	}
	return list[0], nil
}

// describeAll reads the folders itself: through the builder, one listing would
// push every chat's folder out of the cache.
func (h *Host) describeAll(ctx context.Context, rows []store.Project) ([]Project, error) {
	global, globalErr := h.vault(ctx, h.store, store.Project{})
	list := make([]Project, len(rows))
	for i, row := range rows {
		p := &list[i]
		*p = Project{
			ID: row.ID, UID: row.UID, Alias: row.Alias, Default: row.Key == store.DefaultProject, Title: cmp.Or(row.Title, row.ID),
			Dir: row.Dir, Owned: row.Owned, WorkDir: row.WorkDir, LogDir: filepath.Join(row.SideDir, "logs"), ScratchDir: row.ScratchDir(),
			Missing: isMissing(row), CreatedAt: row.CreatedAt, AccessedAt: row.AccessedAt,
		}
		if row.Dir == "" || p.Missing {
			continue
		}
		err := globalErr
		if err == nil {
			err = h.readFolder(ctx, p, row, global)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			p.Problem = err.Error()
		}
	}
	return list, nil
}

func isMissing(p store.Project) bool { return p.Dir != "" && !registry.IsFolder(p.Dir) }

func (h *Host) readFolder(ctx context.Context, p *Project, row store.Project, global *secrets.Vault) error {
	kept, err := keptSecrets(ctx, h.store, row.Key)
	if err != nil {
		return err
	}
	folder := os.DirFS(row.Dir)
	loaded, err := project.Load(ctx, folder, project.Options{Name: cmp.Or(row.Title, filepath.Base(row.Dir))})
	if err != nil {
		return err
	}
	own, _ := secrets.Stack(secrets.FileSource("", loaded.Secrets), secrets.FileSource("", kept), secrets.MaskOnlySource("", loaded.Layer.Credentials()...))
	mask := own.Remembering(global).Mask
	p.Title, p.Description, p.Color, p.Kind = mask(loaded.Title), mask(loaded.Description), mask(loaded.Color), loaded.Kind
	if len(loaded.Layouts) > 0 {
		p.Layout = loaded.Layouts[0]
	}
	names := h.opts.Builder.Instructions
	found, err := agentsmd.Chain(ctx, folder, agentsmd.Options{Names: names.Names, Additions: names.Additions})
	if err != nil {
		return err
	}
	p.Truncated = slices.ContainsFunc(found.Stable.Diagnostics, func(d Diagnostic) bool {
		return d.Code == diag.Cut && slices.ContainsFunc(found.Stable.Root, func(f agentsmd.File) bool { return f.Path == d.Path })
	})
	return nil
}
