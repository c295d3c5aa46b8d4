// Package parallel runs work on other goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do(0) to do(n-1), starting them in order, and returns when the
// calls have ended. It starts no more after one fails or ctx ends, and then
// returns one of the errors.
func Each(ctx context.Context, n int, do func(i int) error) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		crashed atomic.Pointer[caughtPanic]
		workers sync.WaitGroup
	)
	loop := func() {
		for failure.Load() == nil && crashed.Load() == nil && ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			if err := do(i); err != nil {
				first := err
				failure.CompareAndSwap(nil, &first)
			}
		}
	}
	work := func() {
		if caught := catchPanic(loop); caught != nil {
			crashed.CompareAndSwap(nil, caught)
		}
	}
	if n > 1 {
		for range min(n, runtime.GOMAXPROCS(0)) - 1 {
			workers.Go(work)
		}
	}
	work()
	workers.Wait()
	crashed.Load().resume()
	if err := failure.Load(); err != nil {
		return *err
	}
	return ctx.Err()
}

// EachChunk is [Each] for a list in chunks of at most size. It gives do a chunk and
// the place in the list where that starts.
func EachChunk[T any](ctx context.Context, list []T, size int, do func(start int, chunk []T) error) error {
	chunks := (len(list) + size - 1) / size
	return Each(ctx, chunks, func(i int) error {
		start := i * size
		end := min(start+size, len(list))
		return do(start, list[start:end])
	})
}
