package host

import (
	"context"
	"slices"
	"strings"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host/internal/chats"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/scope"
)

// costly are the sections that a turn built only for its scope or vault can skip.
var costly = []string{
	projectctx.SectionTree, projectctx.SectionIncludes, projectctx.SectionGlobal,
	projectctx.SectionAgentsMD, projectctx.SectionRules, projectctx.SectionPathRules,
}

// ladder is a project's scope with no chat's choices in it.
type ladder struct {
	scope *scope.Resolved
	with  func(profile string) (*scope.Resolved, error)
}

func (h *Host) ladder(ctx context.Context, q store.Querier, p store.Project) (chats.Ladder, error) {
	return h.ladderOf(ctx, q, p)
}

func (h *Host) ladderOf(ctx context.Context, q store.Querier, p store.Project) (l ladder, err error) {
	request, err := h.projectRequest(ctx, q, p)
	if err != nil {
		return l, err
	}
	request.Omit = costly
	l.with = func(profile string) (*scope.Resolved, error) {
		request.Profile = profile
		turn, err := h.build(ctx, p, request)
		if err != nil {
			return nil, err
		}
		return turn.Scope(), nil
	}
	l.scope, err = l.with("")
	return l, err
}

func (l ladder) Profile(wanted string) string {
	if wanted != "" && l.scope.CanDelegate(wanted) {
		return wanted
	}
	fallback, _ := l.scope.Profile()
	return fallback.ID
}

func (l ladder) HasPreset(profile, preset string) (bool, error) {
	resolved, err := l.with(profile)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(resolved.Presets(), func(p scope.Preset) bool { return strings.EqualFold(p.Name, preset) }), nil
}
