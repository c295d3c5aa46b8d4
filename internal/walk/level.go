package walk

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/situate-dev/situate/internal/diag"
	"github.com/situate-dev/situate/internal/parallel"
	"github.com/situate-dev/situate/internal/snapshot"
)

// Visit is what a walk keeps of one folder.
type Visit interface {
	// Entries is the length of the folder's listing.
	Entries() int
}

// Meter stops a walk when it has listed too many entries. Folders count in the
// order in which they are asked for, so it always stops at the same one.
type Meter struct {
	// Limit is the number of entries; zero means [snapshot.MaxEntries].
	Limit int
	seen  int
	// Stopped is set once a folder was refused.
	Stopped bool
}

func (m *Meter) left() int {
	if m.Limit == 0 {
		return snapshot.MaxEntries - m.seen
	}
	return m.Limit - m.seen
}

// Diagnostics says so if the walk was stopped.
func (m *Meter) Diagnostics() []diag.Diagnostic {
	if !m.Stopped {
		return nil
	}
	return []diag.Diagnostic{diag.Skip(diag.Limit, ".", 0, "the walk stopped at 2,000,000 entries; ignore the large folders")}
}

// Level returns the values of cells, computed in parallel. It returns fewer if
// the meter stops the walk.
func Level[T Visit](ctx context.Context, v *snapshot.View, m *Meter, cells []*snapshot.Cell[T]) ([]T, error) {
	enough := errors.New("enough")
	var left atomic.Int64
	left.Store(int64(m.left()))
	err := parallel.Each(ctx, len(cells), func(i int) error {
		if left.Load() <= 0 {
			return enough
		}
		visit, err := cells[i].Peek(ctx, v)
		if err == nil {
			left.Add(-int64(visit.Entries()))
		}
		return err
	})
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	visits := make([]T, 0, len(cells))
	for _, cell := range cells {
		if m.Stopped = m.left() <= 0; m.Stopped {
			break
		}
		visit, err := cell.Get(ctx, v)
		if err != nil {
			return nil, err
		}
		m.seen += visit.Entries()
		visits = append(visits, visit)
	}
	return visits, nil
}
