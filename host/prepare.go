package host

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host/internal/folderid"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/internal/trust"
	"github.com/situate-dev/situate/scope"
	"github.com/situate-dev/situate/secrets"
)

// preparedRequest is all that a turn takes from the database. Only remasked ever changes.
type preparedRequest struct {
	generation store.Generation
	project    store.Project
	chatID     string // "" for no chat
	request    projectctx.Request
	folders    []checkedFolder
	size       int // roughly, in bytes

	remasked atomic.Pointer[secrets.Vault] // the last that the project's memory was masked after
}

// checkedFolder is a folder of the request, as it was when found to be in place.
type checkedFolder struct {
	dir  string
	info fs.FileInfo
}

func (h *Host) isCurrent(ready *preparedRequest) bool {
	for _, folder := range ready.folders {
		if info, err := os.Lstat(folder.dir); err != nil || !info.IsDir() || !os.SameFile(info, folder.info) {
			return false
		}
	}
	return h.store.IsCurrent(ready.generation)
}

func (h *Host) checkFolders(ready *preparedRequest) error {
	for _, dir := range []string{ready.request.Dir, ready.request.WorkDir} {
		if dir == "" {
			continue
		}
		info, err := os.Lstat(dir)
		if err != nil || !h.store.InPlace(dir) {
			return fmt.Errorf("the working %w: %s", ErrMissingFolder, dir)
		}
		ready.folders = append(ready.folders, checkedFolder{dir, info})
	}
	return nil
}

// chatFinder returns a chat and its project.
type chatFinder func(*store.Tx) (store.Chat, store.Project, error)

// preparedChat returns the request of a chat's turns. It runs no query while nothing has changed.
func (h *Host) preparedChat(ctx context.Context, id string) (*preparedRequest, error) {
	last := h.prepared.Keep(id)
	if last != nil && h.isCurrent(last) {
		return last, nil
	}
	findChat := func(tx *store.Tx) (store.Chat, store.Project, error) { return h.chats.Get(ctx, tx, id) }
	fresh, err := h.prepare(ctx, findChat)
	if err != nil {
		return nil, err
	}
	if last != nil && last.project.Key == fresh.project.Key {
		fresh.remasked.Store(last.remasked.Load()) // most writes change no secret
	}
	h.prepared.Put(id, fresh)
	return fresh, nil
}

// prepareProject prepares the request that a new chat in a project would have.
func (h *Host) prepareProject(ctx context.Context, key store.ProjectKey) (*preparedRequest, error) {
	return h.prepare(ctx, func(tx *store.Tx) (store.Chat, store.Project, error) {
		p, err := h.store.Project(ctx, tx, key)
		chat := store.Chat{Project: key, WorkDir: p.WorkDir}
		if err != nil || p.Dir != "" {
			return chat, p, err
		}
		choices, err := h.choices(ctx, tx, p) // the default profile may have a folder
		if err == nil {
			chat.Profile = choices.Profile("")
		}
		return chat, p, err
	})
}

// prepareRef is prepareProject for the project that ref names.
func (h *Host) prepareRef(ctx context.Context, ref string) (*preparedRequest, error) {
	key, err := h.store.Key(ctx, ref)
	if err != nil {
		return nil, err
	}
	return h.prepareProject(ctx, key)
}

// prepare reads in one transaction, so that a switch cannot mix two projects in a turn.
func (h *Host) prepare(ctx context.Context, find chatFinder) (*preparedRequest, error) {
	generation, err := h.store.Generation(ctx)
	if err != nil {
		return nil, err
	}
	ready := &preparedRequest{generation: generation}
	err = h.store.Read(ctx, func(tx *store.Tx) error {
		chat, p, err := find(tx)
		if err != nil {
			return err
		}
		ready.project, ready.chatID = p, chat.ID
		ready.request, err = h.chatRequest(ctx, tx, chat, p)
		return err
	})
	if err != nil {
		return nil, err
	}
	ready.size = 4*len(ready.request.SecretsFile.Bytes()) + 64*len(ready.request.Trust.Hashes)
	for _, section := range ready.request.Sections {
		ready.size += len(section.Text)
	}
	return ready, h.checkFolders(ready)
}

// chatRequest is the request of a chat's turns, before the options of any one.
func (h *Host) chatRequest(
	ctx context.Context, q store.Querier, chat store.Chat, p store.Project,
) (projectctx.Request, error) {
	request, err := h.scopeRequest(ctx, q, p)
	if err != nil {
		return request, err
	}
	request.Profile, request.Preset = chat.Profile, chat.Preset

	candidates, err := store.WorkingFolders(ctx, q, chat, p)
	if err != nil {
		return request, err
	}
	candidates.ProfileCollections = request.Host.ProfileCollections
	request.Host = candidates
	if dir, from := candidates.WorkingFolder(chat.Profile); from != scope.Project {
		request.WorkDir = dir
	}
	request.Climb = h.climbFor(request.Dir, request.WorkDir)

	if err := h.addKnowledgeGrants(ctx, p, &request); err != nil {
		return request, err
	}
	folders, err := h.foldersSection(ctx, p)
	if err != nil {
		return request, err
	}
	members, err := teamSection(ctx, q, chat)
	request.Sections = []projectctx.Section{folders, members}
	return request, err
}

// scopeRequest is the part of a request that decides a project's scope.
func (h *Host) scopeRequest(ctx context.Context, q store.Querier, p store.Project) (projectctx.Request, error) {
	request, err := h.secretsRequest(ctx, q, p)
	if err != nil {
		return request, err
	}
	if request.Trust, err = trust.Of(ctx, q, p.Key); err != nil {
		return request, err
	}
	// A project needs approval to make a profile with grants its default.
	grants, err := h.knowledge.Grants(ctx, "")
	request.Host.ProfileCollections = grants.Profiles
	return request, err
}

// secretsRequest is the part of a request that decides a project's vault.
func (h *Host) secretsRequest(ctx context.Context, q store.Querier, p store.Project) (projectctx.Request, error) {
	if h.store.IsMissing(p) {
		return projectctx.Request{}, missingFolder(p)
	}
	kept, err := store.KeptSecrets(ctx, q, p.Key)
	request := projectctx.Request{Dir: p.Dir, GlobalDir: h.store.Home(), ID: p.UID}
	request.SecretsFile, request.SecretsOwner, request.Climb = kept, p.UID, h.climbFor(p.Dir)
	return request, err
}

// climbFor keeps the home's folders from taking the rules and secrets of a repository
// that holds the home, such as Agent Zero's own checkout.
func (h *Host) climbFor(dirs ...string) projectctx.Climb {
	for _, dir := range dirs {
		isInHome := dir != "" && !filepath.IsAbs(h.store.ToStored(dir))
		if isInHome && folderid.SharesRepository(dir, h.store.Home()) {
			return projectctx.ClimbForIgnoreRules
		}
	}
	return projectctx.ClimbToTop
}
