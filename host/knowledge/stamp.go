package knowledge

import (
	"context"
	"fmt"
	"time"
)

// A second write within one tick of the file system's clock leaves the same
// times. A clock that gives only whole seconds may tick every two.
const (
	fineTick   = 25 * time.Millisecond
	coarseTick = 3 * time.Second
)

// stamp is what stat says of a file. The zero stamp says nothing.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed int64 // in nanoseconds
}

func (s stamp) String() string {
	return fmt.Sprintf("%x %x %x %x", s.inode, s.size, s.modified, s.changed)
}

// settled returns the moment from which any write must change the stamp.
func (s stamp) settled() time.Time {
	if s.changed%int64(time.Second) == 0 {
		return time.Unix(0, s.changed).Add(coarseTick)
	}
	return time.Unix(0, s.changed).Add(fineTick)
}

// proof returns the stamp to keep for a file that was read after readAt, or "" if
// the file could change and keep it.
func (s stamp) proof(readAt time.Time) string {
	if s == (stamp{}) || readAt.Before(s.settled()) {
		return ""
	}
	return s.String()
}

// awaitSettled waits out a tick if any file has only just been written, so that
// reading it once is enough.
func awaitSettled(ctx context.Context, files []changedFile) {
	var wait time.Duration
	for _, f := range files {
		if left := time.Until(f.stamp.settled()); left <= fineTick {
			wait = max(wait, left)
		}
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}
