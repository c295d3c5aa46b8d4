package memory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/situate-dev/situate/host/internal/search"
	"github.com/situate-dev/situate/host/internal/store"
)

const (
	maxTextBytes   = 64 << 10
	maxSourceBytes = 1 << 10
)

// view is what one call of a handle may touch, under the switches and secrets of
// that moment.
type view struct {
	shared, own []search.Shelf
	on, ownOn   bool
	mask        func(string) string
	now         time.Time
}

func (h *Handle) view(ctx context.Context, q store.Querier) (v view, err error) {
	if _, err = h.store.db.ProjectOrNone(ctx, q, h.project); err != nil {
		return v, err
	}
	if v.on, v.ownOn, err = switches(ctx, q, h.agent); err != nil {
		return v, err
	}
	_, err = store.All(ctx, q, func(row store.Scanner) (shelf search.Shelf, err error) {
		var own bool
		if err = row.Scan(&shelf, &own); own {
			v.own = append(v.own, shelf)
		} else {
			v.shared = append(v.shared, shelf)
		}
		return shelf, err
	}, `SELECT id, name != '' FROM search_shelves WHERE project IN (0, ?) AND kind = ? AND name IN ('', ?)`,
		h.project, search.Memory, h.agent)
	if err != nil {
		return v, err
	}
	v.now = h.store.db.Now()
	v.mask, err = h.store.db.Masker(ctx, h.project)
	return v, err
}

func (v view) visible() []search.Shelf {
	switch {
	case !v.on:
		return nil
	case !v.ownOn:
		return v.shared
	}
	return slices.Concat(v.shared, v.own)
}

type shelvedFact struct {
	Fact
	shelf search.Shelf
	place search.Place
}

func public(list []shelvedFact) []Fact {
	facts := make([]Fact, len(list))
	for i, f := range list {
		facts[i] = f.Fact
	}
	return facts
}

// facts returns those of ids that are on the shelves, in order and masked. Every
// fact that leaves the package passes through here.
func (v view) facts(ctx context.Context, q store.Querier, shelves []search.Shelf, ids []int64) ([]shelvedFact, error) {
	return store.All(ctx, q, func(row store.Scanner) (f shelvedFact, err error) {
		f.place.Kind = search.Memory
		var created int64
		err = row.Scan(&f.ID, &f.Text, &f.Source, &created, &f.shelf, &f.place.Project, &f.place.Name)
		f.Text, f.Source, f.Level, f.CreatedAt = v.mask(f.Text), v.mask(f.Source), levelOf(f.place), time.UnixMilli(created).UTC()
		return f, err
	}, `SELECT t.id, body, source, created_at, shelf, project, name FROM json_each(?) AS wanted
		CROSS JOIN search_texts AS t ON t.id = wanted.value
		CROSS JOIN memory_facts AS f ON f.id = t.id
		CROSS JOIN search_shelves AS s ON s.id = shelf
		WHERE +shelf IN (SELECT value FROM json_each(?)) ORDER BY wanted.key`, search.List(ids), search.List(shelves))
}

func (v view) fact(ctx context.Context, q store.Querier, shelves []search.Shelf, id int64) (shelvedFact, error) {
	found, err := v.facts(ctx, q, shelves, []int64{id})
	if err != nil {
		return shelvedFact{}, err
	}
	if len(found) == 0 {
		return shelvedFact{}, fmt.Errorf("%w %d", ErrUnknownFact, id)
	}
	return found[0], nil
}

func (f Fact) check() error {
	switch {
	case strings.TrimSpace(f.Text) == "":
		return errors.New("the text is empty")
	case len(f.Text) > maxTextBytes:
		return fmt.Errorf("the text has %d bytes, and the limit is %d", len(f.Text), maxTextBytes)
	case len(f.Source) > maxSourceBytes:
		return fmt.Errorf("the source has %d bytes, and the limit is %d", len(f.Source), maxSourceBytes)
	}
	return nil
}

// clean masks twice, since mending the text may complete a secret, or break one.
func (v view) clean(text string) string {
	masked := v.mask(text)
	if mended := strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(masked, "\x00", "\uFFFD"), "\uFFFD")); mended != masked {
		return v.mask(mended)
	}
	return masked
}

// add stores the facts whose text place lacks, and returns how many that were. It
// updates each element to the fact as stored, unless an earlier one has its text.
func (v view) add(ctx context.Context, tx *store.Tx, place search.Place, facts []Fact) (int, error) {
	switch {
	case !v.on:
		return 0, ErrOff
	case !v.ownOn && levelOf(place) == Agent:
		return 0, fmt.Errorf("this agent's own %w", ErrOff)
	}
	shelf, err := place.Make(ctx, tx)
	if err != nil {
		return 0, err
	}
	known, err := tx.PrepareContext(ctx, `SELECT id, source, created_at FROM memory_facts WHERE digest = ?`)
	if err != nil {
		return 0, err
	}
	defer func() { _ = known.Close() }()
	digestOf := func(f *Fact) []byte {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", shelf, f.Text))
		return sum[:16]
	}
	var fresh []*Fact
	var texts []search.Text
	seen := map[string]bool{}
	for i := range facts {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		f := &facts[i]
		f.Text, f.Level = v.clean(f.Text), levelOf(place)
		created := cmp.Or(f.CreatedAt, v.now).UnixMilli()
		err := known.QueryRowContext(context.WithoutCancel(ctx), digestOf(f)).Scan(&f.ID, &f.Source, &created)
		if errors.Is(err, sql.ErrNoRows) && !seen[f.Text] {
			seen[f.Text] = true
			fresh, texts = append(fresh, f), append(texts, search.Text{ID: f.ID, Body: f.Text})
		} else if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return 0, err
		}
		f.Source, f.CreatedAt = v.clean(f.Source), time.UnixMilli(created).UTC()
	}
	if err := shelf.Add(ctx, tx, texts); err != nil {
		return 0, err
	}
	return len(fresh), search.ExecEach(ctx, tx, `INSERT INTO memory_facts VALUES (?, ?, ?, ?)`, len(fresh), func(i int) []any {
		f := fresh[i]
		f.ID = texts[i].ID
		return []any{f.ID, digestOf(f), f.Source, f.CreatedAt.UnixMilli()}
	})
}
