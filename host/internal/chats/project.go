package chats

import (
	"context"
	"path/filepath"

	"github.com/situate-dev/situate/host/internal/store"
)

// Reconcile gives another profile to those chats of p whose own is no longer
// available there.
func (c *Chats) Reconcile(ctx context.Context, tx *store.Tx, p store.Project) error {
	return c.changeAll(ctx, tx, p.Key, p, "chat.profile_set", func(chat *store.Chat, ladder Ladder) {
		if chat.Profile != "" {
			chat.Profile = ladder.Profile(chat.Profile)
		}
	})
}

// Detach takes every chat out of a project that is being deleted.
func (c *Chats) Detach(ctx context.Context, tx *store.Tx, p store.Project) error {
	return c.changeAll(ctx, tx, p.Key, store.Project{}, "chat.joined", func(chat *store.Chat, ladder Ladder) {
		c.move(chat, p, store.Project{}, ladder)
	})
}

// Follow moves the working folders that lay in old.Dir, those of its chats and
// its default, to the same places in the folder that the project has now.
func (c *Chats) Follow(ctx context.Context, tx *store.Tx, old store.Project) error {
	p, err := c.Store.Project(ctx, tx, old.Key)
	if err != nil {
		return err
	}
	follow := func(dir string) string {
		switch {
		case !below(dir, old.Dir):
			return dir
		case p.Dir == "":
			return ""
		}
		return filepath.Join(p.Dir, dir[len(old.Dir):])
	}
	_, err = tx.ExecContext(ctx, `UPDATE projects SET work_dir = ? WHERE key = ?`, c.Store.ToStored(follow(p.WorkDir)), p.Key)
	if err != nil {
		return err
	}
	return c.changeAll(ctx, tx, p.Key, p, "chat.work_dir_set", func(chat *store.Chat, _ Ladder) {
		chat.WorkDir = follow(chat.WorkDir)
	})
}

// changeAll saves those chats of one project that fn changes, and no others. fn
// gets the ladder of the project in.
func (c *Chats) changeAll(ctx context.Context, tx *store.Tx, key store.ProjectKey, in store.Project, event string, fn func(*store.Chat, Ladder)) error {
	all, err := c.List(ctx, tx, key, "", -1)
	if err != nil || len(all) == 0 {
		return err
	}
	ladder, err := c.Ladder(ctx, tx, in)
	if err != nil {
		return err
	}
	for _, before := range all {
		chat := before
		fn(&chat, ladder)
		if chat != before {
			if _, err := c.save(ctx, tx, chat, store.Event{Name: event}); err != nil {
				return err
			}
		}
	}
	return nil
}
