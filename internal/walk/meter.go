package walk

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/situate-dev/situate/diag"
	"github.com/situate-dev/situate/internal/diags"
	"github.com/situate-dev/situate/internal/ignore"
	"github.com/situate-dev/situate/internal/limit"
	"github.com/situate-dev/situate/internal/parallel"
	"github.com/situate-dev/situate/internal/snapshot"
)

// The limits on one walk, beside [snapshot.MaxEntries].
const (
	// MaxPath is the longest path that is followed. Git's own limit is the same.
	MaxPath  = 4096
	maxBytes = 64 << 20
	maxSteps = 4e9
)

// The errors for those limits.
var (
	ErrTooDeep   = fmt.Errorf("its path is longer than %s bytes", limit.Number(MaxPath))
	ErrTooCostly = errors.New("the ignore rules on the way are too large or too slow to match")
)

// walkCost is what some folders took to walk. The same folders always cost the same.
type walkCost struct {
	entries int
	bytes   int // of ignore rules and paths that are held
	steps   ignore.Steps
}

func (c *walkCost) add(other walkCost) {
	c.entries += other.entries
	c.bytes += other.bytes
	c.steps += other.steps
}

// rounded drops what is small beside the cost of listing a folder at all. So one
// new file seldom changes a folder's cost, and the walk need not be added up again.
func (c walkCost) rounded(subfolders int) walkCost {
	const fewEntries, fewSteps = 64, 1 << 15
	c.entries = max(c.entries-c.entries%fewEntries, subfolders)
	if c.steps < maxSteps {
		c.steps -= c.steps % fewSteps
	}
	return c
}

// excess names the limit that c has reached, if any.
func (c walkCost) excess() string {
	switch {
	case c.entries >= snapshot.MaxEntries:
		return "at " + limit.Number(snapshot.MaxEntries) + " entries; ignore the large folders"
	case c.bytes >= maxBytes:
		return "at " + limit.Size(maxBytes) + " of ignore rules and paths"
	case c.steps >= maxSteps:
		return "because the ignore rules are too slow to match"
	}
	return ""
}

// Meter stops work that has cost too much. Folders count in the order in which
// they are asked for, so it always stops at the same one.
type Meter struct {
	spent   walkCost
	stopped bool            // a folder was refused
	counted map[string]bool // the folders whose ignore files Why has counted
}

// Diagnostics says so if the work was stopped.
func (m *Meter) Diagnostics() []diag.Diagnostic {
	if !m.stopped {
		return nil
	}
	return []diag.Diagnostic{diags.Skip(diag.Limit, ".", 0, "the walk stopped "+m.spent.excess())}
}

// countRules adds the ignore files of a folder, once.
func (m *Meter) countRules(dir string, bytes int) {
	if bytes == 0 || m.counted[dir] {
		return
	}
	if m.counted == nil {
		m.counted = map[string]bool{}
	}
	m.counted[dir] = true
	m.spent.bytes += bytes
}

// Metered is a cell's value that took work in a folder. A type that embeds
// [Folder] is one.
type Metered interface{ spent() walkCost }

func (f *Folder) spent() walkCost { return f.cost }

// Get returns the values of cells, computed in parallel. It returns only the
// first of them if the meter stops the work.
func Get[T Metered](ctx context.Context, v *snapshot.View, m *Meter, cells []*snapshot.Cell[T]) ([]T, error) {
	if err := computeAhead(ctx, v, m.spent, cells); err != nil {
		return nil, err
	}
	values := make([]T, 0, len(cells))
	for _, cell := range cells {
		if m.stopped = m.spent.excess() != ""; m.stopped {
			break
		}
		value, err := cell.Get(ctx, v)
		if err != nil {
			return nil, err
		}
		m.spent.add(value.spent())
		values = append(values, value)
	}
	return values, nil
}

// computeAhead brings cells up to date on all cores, until about where a meter
// that has spent so much would stop.
func computeAhead[T Metered](ctx context.Context, v *snapshot.View, spent walkCost, cells []*snapshot.Cell[T]) error {
	if spent.excess() != "" {
		return nil
	}
	return PrepareUntil(ctx, v, cells, func(value T) bool {
		spent.add(value.spent())
		return spent.excess() != ""
	})
}

// PrepareUntil is [Prepare], but starts no more cells once isEnough is true of a value.
// It calls that for one value at a time, in no fixed order.
func PrepareUntil[T any](
	ctx context.Context, v *snapshot.View, cells []*snapshot.Cell[T], isEnough func(T) bool,
) error {
	enough := errors.New("enough")
	var mu sync.Mutex
	err := parallel.Each(ctx, len(cells), func(i int) error {
		value, err := cells[i].Peek(ctx, v)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if isEnough(value) {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// Prepare computes cells on all cores, and records nothing. It is for cells about
// folders that a walk has paid for already.
func Prepare[T any](ctx context.Context, v *snapshot.View, cells []*snapshot.Cell[T]) error {
	return parallel.Each(ctx, len(cells), func(i int) error {
		_, err := cells[i].Peek(ctx, v)
		return err
	})
}

// All returns the values of cells, one by one. After [Prepare] a change reaches few
// of them, and waking other cores would cost more than it saves.
func All[T any](ctx context.Context, v *snapshot.View, cells []*snapshot.Cell[T]) (values []T, err error) {
	values = make([]T, len(cells))
	for i := 0; i < len(cells) && err == nil; i++ {
		values[i], err = cells[i].Get(ctx, v)
	}
	return values, err
}
