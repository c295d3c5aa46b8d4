package host

import (
	"cmp"
	"context"
	"strings"

	"github.com/situate-dev/situate/host/internal/store"
	"github.com/situate-dev/situate/host/internal/trust"
	"github.com/situate-dev/situate/project"
	"github.com/situate-dev/situate/scope"
)

// editWithSecrets is EditProject for changes to the folder's secrets. They alter the
// hash of each setting that names one, which must then neither lose its approval
// nor pass for one that the user wrote.
func (h *Host) editWithSecrets(ctx context.Context, ref string, changes []project.Change) error {
	return h.write(ctx, ref, func(tx *store.Tx, p store.Project) error {
		before, err := h.privileged(ctx, tx, p)
		if err != nil {
			return err
		}
		changed, err := h.applyApproving(ctx, tx, p, changes)
		if err != nil || len(changed) == 0 {
			return err
		}
		after, err := h.privileged(ctx, tx, p)
		return cmp.Or(err, keepApprovals(ctx, tx, p.Key, before, after), h.chats.Reconcile(ctx, tx, p),
			tx.Record(ctx, store.Event{Project: p.Key, Name: "project.edited", Detail: strings.Join(changed, ", ")}))
	})
}

// keepApprovals leaves a pending setting pending, even if it reads differently now,
// since new secrets change what is masked. An approved one must read as it did.
func keepApprovals(ctx context.Context, tx *store.Tx, key store.ProjectKey, before, after []scope.Privileged) error {
	type place struct {
		kind                scope.Kind
		name, profile, path string
	}
	earlier := map[place]scope.Privileged{}
	for _, s := range before {
		earlier[place{s.Kind, s.Name, s.Profile, s.Path}] = s
	}
	var approve, withdraw []string
	for _, s := range after {
		switch old, existed := earlier[place{s.Kind, s.Name, s.Profile, s.Path}]; {
		case !existed || old.Approved == s.Approved:
		case !old.Approved:
			withdraw = append(withdraw, s.Hash)
		case old.Value == s.Value && store.ActorFrom(ctx).Kind != Agent:
			approve = append(approve, s.Hash)
		}
	}
	if err := trust.Withdraw(ctx, tx, key, after, withdraw); err != nil || len(approve) == 0 {
		return err
	}
	return trust.Approve(ctx, tx, key, after, approve)
}
