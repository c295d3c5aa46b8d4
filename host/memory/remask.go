package memory

import (
	"context"
	"fmt"
	"slices"

	"github.com/situate-dev/situate/host/internal/search"
	"github.com/situate-dev/situate/host/internal/store"
)

// Remask takes the values that have become secrets since they were remembered out
// of the database, and returns how many facts held one. Without it they are masked
// when read, for as long as they are secrets. It covers a project's facts and its
// agents', or for "" those outside any project.
func (s *Store) Remask(ctx context.Context, ref string) (changed int, err error) {
	key, err := s.db.KeyOrNone(ctx, ref)
	if err != nil {
		return 0, err
	}
	err = s.db.WriteQuietly(ctx, func(tx *store.Tx) error {
		mask, err := s.db.Masker(ctx, key)
		if err != nil {
			return err
		}
		exposed, err := exposedFacts(ctx, tx, key, mask)
		if err != nil || len(exposed) == 0 {
			return err
		}
		for place, found := range exposed {
			ids := make([]int64, len(found))
			for i, f := range found {
				ids[i] = f.ID
			}
			if err := found[0].shelf.Remove(ctx, tx, ids...); err != nil {
				return err
			}
			if _, err := (view{on: true, ownOn: true, mask: mask}).add(ctx, tx, place, public(found)); err != nil {
				return err
			}
			changed += len(found)
		}
		return tx.Record(ctx, store.Event{Project: key, Name: "memory.masked", Detail: fmt.Sprintf("%d facts", changed)})
	})
	if err != nil || changed == 0 {
		return 0, err
	}
	return changed, search.Scrub(ctx, s.db)
}

// exposedFacts returns, as they are stored, the facts that mask would change.
func exposedFacts(ctx context.Context, tx *store.Tx, project store.ProjectKey, mask func(string) string) (map[search.Place][]shelvedFact, error) {
	shelves, err := search.Shelves(ctx, tx, project, search.Memory)
	if err != nil {
		return nil, err
	}
	ids, err := allIDs(ctx, tx, shelves)
	if err != nil {
		return nil, err
	}
	exposed, asStored := map[search.Place][]shelvedFact{}, view{mask: func(text string) string { return text }}
	for batch := range slices.Chunk(ids, exportBatch) {
		facts, err := asStored.facts(ctx, tx, shelves, batch)
		if err != nil {
			return nil, err
		}
		for _, f := range facts {
			if mask(f.Text) != f.Text || mask(f.Source) != f.Source {
				exposed[f.place] = append(exposed[f.place], f)
			}
		}
	}
	return exposed, nil
}
