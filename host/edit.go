package host

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/internal/trust"
	"github.com/situate-dev/situate/project"
)

// EditProject applies changes to a project's folder as [project.Update] does, and
// returns the paths that changed. Changes to secrets go where [Host.SetSecret] puts
// them. The project's chats whose profile it hides get another.
//
// Privileged settings that it adds or alters are approved, unless the actor is an
// [Agent]. A pending one stays pending if it is left as it was, or only merged into.
// Once it has written the folder, it finishes even if ctx ends.
func (h *Host) EditProject(ctx context.Context, ref string, changes ...project.Change) (changed []string, err error) {
	return h.edit(ctx, ref, store.Event{}, changes...)
}

// edit records event, or for the zero Event what changed.
func (h *Host) edit(ctx context.Context, ref string, event store.Event, changes ...project.Change) ([]string, error) {
	var did applied
	err := h.write(ctx, ref, func(tx *store.Tx, p store.Project) (err error) {
		if did, err = h.apply(ctx, tx, p, changes); err != nil || did.nothing() {
			return err
		}
		ctx := context.WithoutCancel(ctx) // the folder cannot be rolled back
		if event.Name == "" {
			event = did.event()
		}
		event.Project = p.Key
		if len(did.files) > 0 {
			if err := h.chats.Reconcile(ctx, tx, p); err != nil {
				return err
			}
		}
		return tx.Record(ctx, event)
	})
	return did.files, err
}

// applied is what an edit changed.
type applied struct {
	files       []string
	keptSecrets bool
}

func (a applied) nothing() bool { return len(a.files) == 0 && !a.keptSecrets }

func (a applied) event() store.Event {
	what := a.files
	if a.keptSecrets {
		what = append(slices.Clip(what), "secrets")
	}
	return store.Event{Name: "project.edited", Detail: strings.Join(what, ", ")}
}

// apply runs inside a write, so that no other edit through a host, an agent's
// least of all, can fall between its two looks at the folder.
func (h *Host) apply(ctx context.Context, tx *store.Tx, p store.Project, changes []project.Change) (did applied, err error) {
	if len(changes) == 0 {
		return did, nil
	}
	unfit := noFolder(p)
	reachable := p
	if h.store.IsMissing(p) { // the secrets that the host keeps can still be changed
		unfit, reachable.Dir = missingFolder(p), ""
	}
	before, err := h.ladderOf(ctx, tx, reachable)
	if err != nil {
		return did, err
	}
	did, err = h.update(ctx, tx, p, reachable.Dir, changes)
	if reachable.Dir == "" && (errors.Is(err, project.ErrNotInitialized) || errors.Is(err, project.ErrUnsupported)) {
		err = unfit
	}
	if err != nil || len(did.files) == 0 {
		return did, err
	}
	ctx = context.WithoutCancel(ctx)
	after, err := h.privileged(ctx, tx, p)
	if err != nil {
		return did, err
	}
	return did, trust.Wrote(ctx, tx, p.Key, before.scope.Privileged(), after, did.files, did.keptSecrets)
}

// update writes to dir, and to the database if that keeps the project's secrets.
func (h *Host) update(ctx context.Context, tx *store.Tx, p store.Project, dir string, changes []project.Change) (did applied, err error) {
	old, kept, err := h.ownSecrets(ctx, tx, p)
	if err != nil {
		return did, err
	}
	if !kept {
		did.files, err = project.Update(ctx, dir, changes...)
		return did, err
	}
	edited, files, err := project.UpdateWithSecrets(ctx, dir, old, changes...)
	if did.files = files; err != nil || slices.Equal(edited.Bytes(), old.Bytes()) {
		return did, err
	}
	did.keptSecrets = true
	_, err = tx.ExecContext(context.WithoutCancel(ctx), `REPLACE INTO kept_secrets VALUES (?, ifnull(?, x''))`, p.Key, edited.Bytes())
	return did, err
}
