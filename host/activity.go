package host

import (
	"context"

	"github.com/situate-dev/situate/host/activity"
	"github.com/situate-dev/situate/host/internal/store"
)

// Actor is who makes a change. It has these fields:
//
//	Kind ActorKind
//	Name string // optional, such as a member's alias
type Actor = store.Actor

// ActorKind is "user", "agent", "client" or "system": what sort of party an [Actor] is.
type ActorKind = store.ActorKind

// The kinds of actor.
const (
	User   = store.User
	Agent  = store.Agent  // a model; it can approve nothing
	Client = store.Client // a program acting for the user
	System = store.System
)

// WithActor returns a context whose changes are made, and recorded, as actor.
func WithActor(ctx context.Context, actor Actor) context.Context { return store.WithActor(ctx, actor) }

// Activity returns the projects' timelines.
func (h *Host) Activity() *activity.Log { return h.activity }
