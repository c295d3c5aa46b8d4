package host

import (
	"context"

	projectctx "github.com/situate-dev/situate/context"
	"github.com/situate-dev/situate/host/heartbeat"
	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/team"
)

// SectionTeam names the stable section that holds a project's roster.
const SectionTeam = "team"

// Team returns the projects' rosters.
func (h *Host) Team() *team.Store { return h.team }

// Heartbeats returns the scheduled work of the teams' members.
func (h *Host) Heartbeats() *heartbeat.Store { return h.heartbeats }

func (h *Host) addTeam(ctx context.Context, q store.Querier, chat store.Chat, request *projectctx.Request) error {
	text, err := h.team.SectionText(ctx, q, chat)
	addSection(request, projectctx.Section{Name: SectionTeam, Text: text, Stable: true})
	return err
}
