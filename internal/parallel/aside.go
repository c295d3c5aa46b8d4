package parallel

import (
	"context"
	"fmt"
	"runtime/debug"
)

// Aside returns what do returns, or ctx's error as soon as ctx ends, leaving do
// to finish alone. While it waits, a panic in do is the caller's to recover.
func Aside[T any](ctx context.Context, do func() (T, error)) (T, error) {
	if ctx.Done() == nil {
		return do()
	}
	var (
		value    T
		err      error
		finished = make(chan *crash, 1)
	)
	go func() { finished <- guarded(func() { value, err = do() }) }()
	select {
	case crashed := <-finished:
		crashed.resume()
		return value, err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}

// crash is a panic on its way to the goroutine that asked for the work, where a
// server can recover it. Host code runs on ours: a file system, a matcher.
type crash struct{ report string }

func guarded(do func()) (crashed *crash) {
	defer func() {
		if cause := recover(); cause != nil {
			crashed = &crash{fmt.Sprintf("%v\n\n%s", cause, debug.Stack())}
		}
	}()
	do()
	return nil
}

func (c *crash) resume() {
	if c != nil {
		panic(c.report)
	}
}
