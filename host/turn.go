package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/internal/trust"
)

// TurnOptions are what a turn needs beyond what the host stores. All are optional.
type TurnOptions struct {
	// Message is the user's. What memory and knowledge hold on it is added to the
	// volatile part, within RecallTokens; 0 means 1,500.
	Message      string
	RecallTokens int

	// Profile and Preset take the place of the chat's for this turn, as when it
	// delegates.
	Profile, Preset string

	// These are as in [projectctx.Request].
	Paths     []string
	ShownAs   string
	MaxTokens int
	Omit      []string
	Sections  []projectctx.Section
}

// Turn builds the turn of a chat from its project, profile, preset and working
// folder, with the project's approvals, grants and secrets. It has every change
// that any process finished before the call. While nothing changes, it runs no
// query and returns the same *Turn; a Message costs a search.
func (h *Host) Turn(ctx context.Context, chatID string, opts TurnOptions) (*projectctx.Turn, error) {
	turn, err := h.chatTurn(ctx, chatID, &opts)
	if errors.Is(err, ErrMissingFolder) || errors.Is(err, ErrUnknownProject) {
		// The project may be half way through being deleted, by a live process or a killed one.
		if err := h.registry.Settle(ctx); err != nil {
			return nil, err
		}
		return h.chatTurn(ctx, chatID, &opts)
	}
	return turn, err
}

func (h *Host) chatTurn(ctx context.Context, chatID string, opts *TurnOptions) (*projectctx.Turn, error) {
	ready := h.prepared.get(chatID)
	if ready == nil || !h.store.IsCurrent(ready.generation) {
		var err error
		ready, err = h.prepare(ctx, func(tx *store.Tx) (store.Chat, store.Project, error) { return h.chats.Get(ctx, tx, chatID) })
		if err != nil {
			return nil, err
		}
		h.prepared.put(chatID, ready)
	}
	return h.turn(ctx, ready, opts)
}

// ProjectTurn builds the turn that a new chat in a project would get.
func (h *Host) ProjectTurn(ctx context.Context, ref string, opts TurnOptions) (*projectctx.Turn, error) {
	p, err := h.store.Find(ctx, ref)
	if err != nil {
		return nil, err
	}
	ready, err := h.prepareProject(ctx, p.Key)
	if err != nil {
		return nil, err
	}
	return h.turn(ctx, ready, &opts)
}

func (h *Host) turn(ctx context.Context, ready *prepared, opts *TurnOptions) (*projectctx.Turn, error) {
	request := ready.request
	request.Profile, request.Preset = cmp.Or(opts.Profile, request.Profile), cmp.Or(opts.Preset, request.Preset)
	request.Paths, request.ShownAs, request.MaxTokens, request.Omit = opts.Paths, opts.ShownAs, opts.MaxTokens, opts.Omit
	if len(opts.Sections) > 0 {
		request.Sections = slices.Concat(request.Sections, opts.Sections)
	}
	if opts.Message != "" && !slices.Contains(opts.Omit, SectionRecall) {
		found, err := h.recallSection(ctx, ready.project, request, opts)
		if err != nil {
			return nil, err
		}
		addSection(&request, found)
	}
	return h.build(ctx, ready.project, request)
}

// addSection never writes to the array of Sections, which other turns may share.
func addSection(request *projectctx.Request, section projectctx.Section) {
	if section.Text != "" {
		request.Sections = append(slices.Clip(request.Sections), section)
	}
}

func (h *Host) build(ctx context.Context, p store.Project, request projectctx.Request) (*projectctx.Turn, error) {
	turn, err := h.builder.Build(ctx, request)
	if err != nil && ctx.Err() == nil && isMissing(p) {
		return nil, missingFolder(p)
	}
	return turn, err
}

func missingFolder(p store.Project) error {
	return fmt.Errorf("%s: %w: %s", p.ID, ErrMissingFolder, p.Dir)
}

func noFolder(p store.Project) error {
	return fmt.Errorf("%w: project %q has no folder", ErrInvalid, p.ID)
}

// prepared is all that a turn takes from the database. It is immutable.
type prepared struct {
	generation store.Generation
	project    store.Project
	request    projectctx.Request
}

func (h *Host) prepareProject(ctx context.Context, key store.ProjectKey) (*prepared, error) {
	return h.prepare(ctx, func(tx *store.Tx) (store.Chat, store.Project, error) {
		p, err := h.store.Project(ctx, tx, key)
		return store.Chat{Project: key, WorkDir: p.WorkDir}, p, err
	})
}

// prepare reads one snapshot, so that a switch cannot mix two projects in a turn.
func (h *Host) prepare(ctx context.Context, find func(*store.Tx) (store.Chat, store.Project, error)) (*prepared, error) {
	generation, err := h.store.Generation(ctx)
	if err != nil {
		return nil, err
	}
	ready := &prepared{generation: generation}
	return ready, h.store.Read(ctx, func(tx *store.Tx) error {
		chat, p, err := find(tx)
		if err != nil {
			return err
		}
		request, err := h.projectRequest(ctx, tx, p)
		if err != nil {
			return err
		}
		request.Profile, request.Preset, request.WorkDir = chat.Profile, chat.Preset, chat.WorkDir
		request.Host.ChatFolder, request.Host.ProjectFolder = chat.WorkDir, p.Dir
		err = cmp.Or(h.addKnowledgeGrants(ctx, p, &request), h.addFolders(ctx, p, &request), h.addTeam(ctx, tx, chat, &request))
		ready.project, ready.request = p, request
		return err
	})
}

// projectRequest is the part of a request that decides a project's scope.
func (h *Host) projectRequest(ctx context.Context, q store.Querier, p store.Project) (projectctx.Request, error) {
	request, err := h.secretsRequest(ctx, q, p)
	if err == nil {
		request.Trust, err = trust.Of(ctx, q, p.Key)
	}
	return request, err
}

// secretsRequest is the part of a request that decides a project's vault.
func (h *Host) secretsRequest(ctx context.Context, q store.Querier, p store.Project) (projectctx.Request, error) {
	kept, err := keptSecrets(ctx, q, p.Key)
	return projectctx.Request{Dir: p.Dir, GlobalDir: h.store.Home(), ID: p.UID, Secrets: kept.Values(), SecretsOwner: p.UID}, err
}
