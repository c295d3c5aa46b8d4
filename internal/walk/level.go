package walk

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/situate-dev/situate/internal/parallel"
	"github.com/situate-dev/situate/internal/snapshot"
)

// Visit is what a walk keeps of one folder.
type Visit interface {
	Spent() Cost
}

// Level returns the values of cells, computed in parallel. It returns fewer if
// the meter stops the walk.
func Level[T Visit](ctx context.Context, v *snapshot.View, m *Meter, cells []*snapshot.Cell[T]) ([]T, error) {
	var (
		enough = errors.New("enough")
		full   atomic.Bool
		mu     sync.Mutex
		ahead  = m.spent
	)
	full.Store(ahead.excess() != "")
	err := parallel.Each(ctx, len(cells), func(i int) error {
		if full.Load() {
			return enough
		}
		visit, err := cells[i].Peek(ctx, v)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if ahead.add(visit.Spent()); ahead.excess() != "" {
			full.Store(true)
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	visits := make([]T, 0, len(cells))
	for _, cell := range cells {
		if m.stopped = m.spent.excess() != ""; m.stopped {
			break
		}
		visit, err := cell.Get(ctx, v)
		if err != nil {
			return nil, err
		}
		m.spent.add(visit.Spent())
		visits = append(visits, visit)
	}
	return visits, nil
}
