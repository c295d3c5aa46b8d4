package host

import (
	"context"
	"slices"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host/internal/recall"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/knowledge"
	"github.com/situate-dev/situate/host/memory"
)

// SectionRecall names the volatile section with what memory and knowledge hold on
// a turn's Message.
const SectionRecall = "recall"

// Memory returns the memory of the host's projects and agents.
func (h *Host) Memory() *memory.Store { return h.memory }

// Knowledge returns the knowledge collections and their grants.
func (h *Host) Knowledge() *knowledge.Store { return h.knowledge }

func (h *Host) addKnowledgeGrants(ctx context.Context, p store.Project, request *projectctx.Request) error {
	grants, err := h.knowledge.Grants(ctx, p.UID)
	request.Host.ProjectCollections = grants.Project
	return err
}

// RecallTools returns ready-made tools for a chat's model: remember, search_memory and
// search_knowledge. Each call acts in the chat's project and profile of that moment, as
// an [Agent]. They reveal no secret and return masked text, so they are safe to
// register as they are, or through [projectctx.Conversation.Guard].
func (h *Host) RecallTools(chatID string) []projectctx.Tool {
	return recall.Tools(func(ctx context.Context) (recall.Sources, error) {
		ready, err := h.preparedChat(ctx, chatID)
		if err != nil {
			return recall.Sources{}, err
		}
		return h.recallSources(ctx, ready, ready.request)
	})
}

// addRecall adds the section with what is known on the user's message.
func (h *Host) addRecall(
	ctx context.Context, ready *preparedRequest, request *projectctx.Request, opts *TurnOptions,
) error {
	if slices.Contains(opts.Omit, SectionRecall) {
		addSection(request, projectctx.Section{Name: SectionRecall})
		return nil
	}
	if opts.Message == "" {
		return nil
	}
	sources, err := h.recallSources(ctx, ready, *request)
	if err != nil {
		return err
	}
	wanted := recall.TurnRequest{Message: opts.Message, Counter: h.opts.Builder.Counter, Budget: opts.RecallTokens}
	text, problems, err := sources.Section(ctx, wanted)
	addSection(request, projectctx.Section{Name: SectionRecall, Text: text, Reference: true, Transient: true})
	request.Diagnostics = slices.Concat(request.Diagnostics, problems)
	return err
}

// recallSources opens memory and knowledge as the profile that request resolves to.
func (h *Host) recallSources(
	ctx context.Context, ready *preparedRequest, request projectctx.Request,
) (recall.Sources, error) {
	p, chatID := ready.project, ready.chatID
	turn, err := h.build(ctx, p, request)
	if err != nil {
		return recall.Sources{}, err
	}
	// The scope's names are masked, and a profile may be called what a password is.
	active, _ := turn.Scope().Profile()
	sources := recall.Sources{Agent: active.ID}
	if sources.Agent == turn.Secrets().Mask(request.Profile) {
		sources.Agent = request.Profile
	}
	sources.Memory, err = h.memory.Open(ctx, memory.Scope{Project: p.UID, Agent: sources.Agent, Chat: chatID})
	if err != nil {
		return recall.Sources{}, err
	}
	sources.Knowledge, err = h.knowledge.Open(ctx, knowledge.Scope{Project: p.UID, Profile: sources.Agent})
	sources.Chat = chatID
	return sources, err
}

// remask takes the project's secrets out of its memory, which must happen before any of
// them is changed or removed. No call fails for it: memory is also masked when it is
// read, and the next call tries again.
func (h *Host) remask(ctx context.Context, p store.Project) bool {
	_, err := h.memory.Remask(ctx, p.UID)
	return err == nil
}

// remaskAfterTurn is remask, at the cost of one comparison while the vault stays the same.
func (h *Host) remaskAfterTurn(ctx context.Context, ready *preparedRequest, turn *projectctx.Turn) {
	if vault := turn.Secrets(); ready.remasked.Load() != vault && h.remask(ctx, ready.project) {
		ready.remasked.Store(vault)
	}
}
