package walk

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/situate-dev/situate/internal/ignore"
	"github.com/situate-dev/situate/internal/parallel"
	"github.com/situate-dev/situate/internal/snapshot"
)

// Sieve is one part of a folder's listing, and the rules to sift it with.
type Sieve struct {
	*snapshot.Part
	ctx    context.Context
	folder *Folder
	steps  ignore.Steps
}

// Hides reports whether an entry is ignored.
func (s *Sieve) Hides(name string, kind snapshot.Kind) bool {
	_, hidden := s.folder.rules.Hides(s.folder.Path, name, kind == snapshot.Folder, &s.steps)
	return hidden
}

// Stopped reports whether the sifting should end, as its result will be dropped.
func (s *Sieve) Stopped() bool { return s.steps >= maxSteps || s.ctx.Err() != nil }

// Sift returns what sift makes of each part of the folder's listing, and adds
// the work to f. If that is too much, it sets f.Err and returns no parts. The
// parts of a large folder are remembered one by one, under a key that must hold
// all else that sift depends on.
func Sift[K comparable, T any](ctx context.Context, v *snapshot.View, f *Folder, key K, sift func(*Sieve) T) ([]T, error) {
	type partKey struct {
		key   K
		path  string
		rules *ignore.Rules
		index int
	}
	type sifted struct {
		result T
		steps  ignore.Steps
	}
	siftPart := func(part *snapshot.Part) (sifted, error) {
		sieve := Sieve{Part: part, ctx: ctx, folder: f}
		result := sift(&sieve)
		if sieve.steps >= maxSteps {
			return sifted{}, ErrTooCostly
		}
		return sifted{result, sieve.steps}, ctx.Err()
	}
	var (
		parts   = f.Listing.Parts()
		results = make([]T, len(parts))
		err     error
	)
	if len(parts) == 1 {
		var only sifted
		only, err = siftPart(&parts[0])
		results[0], f.cost.Steps = only.result, only.steps
	} else {
		var steps atomic.Int64
		err = parallel.Each(ctx, len(parts), func(i int) error {
			found, err := snapshot.TryDerive(v, partKey{key, f.Path, f.rules, i}, parts[i], func(part snapshot.Part) (sifted, error) { return siftPart(&part) })
			if results[i] = found.result; steps.Add(int64(found.steps)) >= maxSteps {
				return ErrTooCostly
			}
			return err
		})
		f.cost.Steps = ignore.Steps(steps.Load())
	}
	if errors.Is(err, ErrTooCostly) {
		f.fail(err)
		f.cost.Steps = maxSteps
		return nil, nil
	}
	return results, err
}
