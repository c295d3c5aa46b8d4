package host

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/situate-dev/situate/agentsmd"
	"github.com/situate-dev/situate/host/internal/registry"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/internal/text"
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

	Missing   bool   `json:"missing,omitempty"`   // Dir is gone, a link or another folder; see [Host.AttachProject]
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
	kept, err := h.keptSecretsOf(ctx, rows)
	if err != nil {
		return nil, err
	}
	global, globalErr := h.vault(ctx, h.store, store.Project{})
	list := make([]Project, len(rows))
	describe := func(p *Project, row store.Project) {
		*p = Project{
			ID: row.ID, UID: row.UID, Alias: row.Alias, Default: row.Key == store.DefaultProject, Title: row.ID,
			Dir: row.Dir, Owned: registry.Owns(row), WorkDir: row.WorkDir, LogDir: filepath.Join(row.SideDir, "logs"), ScratchDir: row.ScratchDir(),
			Missing: h.store.IsMissing(row), CreatedAt: row.CreatedAt, AccessedAt: row.AccessedAt,
		}
		err := globalErr
		if err == nil {
			err = h.readFolder(ctx, p, row, secrets.Parse(kept[row.Key]), global)
		}
		if err != nil {
			p.Problem = global.Mask(err.Error())
		}
	}
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(len(rows), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(rows)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				describe(&list[i], rows[i])
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return list, nil
}

// keptSecretsOf returns the host-kept secrets of one project, or of all, in one query.
func (h *Host) keptSecretsOf(ctx context.Context, rows []store.Project) (map[store.ProjectKey][]byte, error) {
	first, last := store.NoProject, store.ProjectKey(math.MaxInt64)
	if len(rows) == 1 {
		first, last = rows[0].Key, rows[0].Key
	}
	kept := map[store.ProjectKey][]byte{}
	_, err := store.All(ctx, h.store, func(row store.Scanner) (key store.ProjectKey, err error) {
		var env []byte
		err = row.Scan(&key, &env)
		kept[key] = env
		return key, err
	}, `SELECT project, env FROM kept_secrets WHERE project BETWEEN ? AND ?`, first, last)
	return kept, err
}

func (h *Host) readFolder(ctx context.Context, p *Project, row store.Project, kept *secrets.File, vault *secrets.Vault) error {
	if p.Missing {
		row.Dir = ""
	}
	loaded, err := loadProject(ctx, row)
	if err != nil {
		return err
	}
	if credentials := loaded.Layer.Credentials(); loaded.Secrets != nil || len(kept.Bytes())+len(credentials) > 0 {
		own, _ := secrets.Stack(secrets.FileSource("", loaded.Secrets), secrets.FileSource("", kept), secrets.MaskOnlySource("", credentials...))
		vault = own.Remembering(vault)
	}
	vault = h.remember(row.Key, vault)
	p.Title, p.Description, p.Color, p.Kind = vault.Mask(loaded.Title), vault.Mask(loaded.Description), vault.Mask(loaded.Color), loaded.Kind
	if len(loaded.Layouts) > 0 {
		p.Layout = loaded.Layouts[0]
	}
	if row.Dir != "" {
		p.Truncated, err = h.isTruncated(ctx, row.Dir)
	}
	return err
}

// isTruncated reads the root's instruction files only if one is large enough to be cut.
func (h *Host) isTruncated(ctx context.Context, dir string) (bool, error) {
	given := h.opts.Builder.Instructions
	names := slices.Concat(given.Names, given.Additions, agentsmd.DefaultNames(), agentsmd.DefaultAdditions())
	entries, err := os.ReadDir(dir)
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, entry.Name()) }) {
			return false
		}
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		return err == nil && info.Size() > text.MaxChars
	}) {
		return false, err
	}
	found, err := agentsmd.Chain(ctx, os.DirFS(dir), agentsmd.Options{Names: given.Names, Additions: given.Additions})
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(found.Stable.Root, func(f agentsmd.File) bool { return f.FirstOmitted > 0 }), nil
}
