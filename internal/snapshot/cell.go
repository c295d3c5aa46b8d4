package snapshot

import (
	"context"
	"reflect"
	"sync"
)

// dependency is a source or a cell.
type dependency interface {
	// update makes it current and returns the revision of its last change.
	update(ctx context.Context, s *Snapshot) (changed uint64, err error)
}

// Cell is a remembered result and the list of what was looked at to get it.
type Cell[T any] struct {
	// First, so that reflect.DeepEqual tells two cells apart without reading on.
	compute func(context.Context, *View) (T, error)

	mu               sync.Mutex
	value            T
	deps             []dependency
	checked, changed uint64
}

// NewCell returns the cell known by key, making it if there is none. Keys of
// different types never collide.
//
// The key must hold everything that compute depends on apart from its view.
// The first compute given for a key is kept and called again after a change, so
// it must use its own arguments and not those of its caller. If it then returns
// a deeply equal value, the old one stays and whatever used it is not redone.
func NewCell[K comparable, T any](v *View, key K, compute func(context.Context, *View) (T, error)) *Cell[T] {
	return remembered(v.snapshot, key, func() *Cell[T] { return &Cell[T]{compute: compute} })
}

// Memo returns the value of the cell that [NewCell] gives.
func Memo[K comparable, T any](ctx context.Context, v *View, key K, compute func(context.Context, *View) (T, error)) (T, error) {
	return NewCell(v, key, compute).Get(ctx, v)
}

// MemoLatest is [Memo] for a key in two parts. It keeps only the cell of the
// latest variant, so variants that come and go do not pile up.
func MemoLatest[K, Variant comparable, T any](ctx context.Context, v *View, key K, variant Variant, compute func(context.Context, *View) (T, error)) (T, error) {
	return Derive(v, key, variant, func(Variant) *Cell[T] { return &Cell[T]{compute: compute} }).Get(ctx, v)
}

// Get returns the current value and records that v depends on it. Errors are
// not remembered.
func (c *Cell[T]) Get(ctx context.Context, v *View) (T, error) {
	v.deps = append(v.deps, c)
	return c.Peek(ctx, v)
}

// Peek is Get without the record, so several goroutines may share v. A later
// Get must follow if the value is used.
func (c *Cell[T]) Peek(ctx context.Context, v *View) (T, error) {
	if _, err := c.update(ctx, v.snapshot); err != nil {
		var zero T
		return zero, err
	}
	return c.value, nil
}

func (c *Cell[T]) update(ctx context.Context, s *Snapshot) (uint64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if Version(c.checked) >= s.version {
		return c.changed, nil
	}
	if c.checked == 0 || c.outdated(ctx, s) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		view := &View{snapshot: s}
		value, err := c.compute(ctx, view)
		if ctx.Err() != nil {
			return 0, ctx.Err() // the value may be partial
		}
		if err != nil {
			return 0, err
		}
		if c.checked == 0 || !reflect.DeepEqual(value, c.value) {
			c.value, c.changed = value, s.revision
		}
		c.deps = view.deps
	}
	c.checked = s.revision
	return c.changed, nil
}

// outdated goes in the order of first use, so it never reads a file that an
// earlier change has put out of reach.
func (c *Cell[T]) outdated(ctx context.Context, s *Snapshot) bool {
	for _, dep := range c.deps {
		if changed, err := dep.update(ctx, s); err != nil || changed > c.checked {
			return true
		}
	}
	return false
}

// Derive returns derive(input), remembering the last answer for key. It records
// nothing, so several goroutines may share v.
func Derive[K, In comparable, Out any](v *View, key K, input In, derive func(In) Out) Out {
	output, _ := TryDerive(v, key, input, func(input In) (Out, error) { return derive(input), nil })
	return output
}

// TryDerive is [Derive] for a function that can fail. Errors are not remembered.
func TryDerive[K, In comparable, Out any](v *View, key K, input In, derive func(In) (Out, error)) (Out, error) {
	type slot struct {
		sync.Mutex
		filled bool
		input  In
		output Out
	}
	last := remembered(v.snapshot, key, func() *slot { return new(slot) })
	last.Lock()
	defer last.Unlock()
	if !last.filled || last.input != input {
		output, err := derive(input)
		if err != nil {
			return output, err
		}
		last.filled, last.output = true, output
	}
	last.input = input // equal strings compare fastest when they are the same
	return last.output, nil
}

func remembered[K comparable, T any](s *Snapshot, key K, create func() *T) *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.memos[key]; ok {
		return known.(*T)
	}
	created := create()
	s.memos[key] = created
	s.weight.Add(1)
	return created
}
